"""Making a live edit: check it against every served bundle, log it, and serve it."""

import asyncio

from earmark.api.editions import Edition, Served
from earmark.api.models import Models
from earmark.api.problems import Problem
from earmark.catalog.catalog import Catalog
from earmark.catalog.edits import Edit, Put, edited
from earmark.store.changes import append_edit
from earmark.store.database import Database

_ATTEMPTS = 50


class Editor:
    def __init__(self, database: Database, models: Models) -> None:
        self._database, self._models = database, models
        self._editing = asyncio.Lock()

    async def catalogs(self) -> list[Catalog]:
        """The catalogue of each served model, with every edit so far."""
        return [await self._models.catalog(name) for name in self._models.names]

    async def apply(self, edit: Edit) -> tuple[list[Catalog], list[Catalog]]:
        """The catalogues before and after. An edit that does not fit raises, and is not made."""
        async with self._editing:
            for _ in range(_ATTEMPTS):
                if result := await self._attempt(edit):
                    return result
        raise Problem(503, "Other replicas are editing the catalogue. Try again shortly.")

    async def _attempt(self, edit: Edit) -> tuple[list[Catalog], list[Catalog]] | None:
        log = self._models.log
        await log.catch_up()
        seen = log.head
        served = [await self._models.named(name) for name in self._models.names]
        before = [(await one.edition()).engine.catalog for one in served]
        if not isinstance(edit, Put):
            find_item(before, edit.item_id)
        # Building before the commit means that no turn in this process waits for it.
        editions = await asyncio.to_thread(_build, served, before, edit)
        number = await self._database.write(append_edit, edit, seen)
        if number is None:
            return None
        for one, edition in zip(served, editions, strict=True):
            edition.number = number
            one.adopt(edition)
        return before, [edition.engine.catalog for edition in editions]


def locate(catalogs: list[Catalog], item_id: str) -> tuple[Catalog, int] | None:
    """The first catalogue that has the item, and its row there."""
    for catalog in catalogs:
        row = catalog.items.row(item_id)
        if row is not None and row not in catalog.deleted:
            return catalog, row
    return None


def find_item(catalogs: list[Catalog], item_id: str) -> tuple[Catalog, int]:
    if (found := locate(catalogs, item_id)) is None:
        raise Problem(404, f"There is no item {item_id!r}.")
    return found


def _build(served: list[Served], catalogs: list[Catalog], edit: Edit) -> list[Edition]:
    return [
        Edition(one.bundle, edited(catalog, [edit]), 0)
        for one, catalog in zip(served, catalogs, strict=True)
    ]
