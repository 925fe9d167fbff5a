"""Making live edits: check each against every served bundle, log them, and serve them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from typing_extensions import TypedDict

from earmark.api.editions import Edition, rebuild
from earmark.api.models import Models
from earmark.api.problems import Problem
from earmark.catalog.catalog import Catalog
from earmark.catalog.edits import Delete, Edit, edited
from earmark.errors import RequestError
from earmark.store.batches import Batches
from earmark.store.changes import append_edits
from earmark.store.database import Database

MOST_IN_BATCH = 32
_ATTEMPTS = 50


class StoredItem(TypedDict):
    id: str
    name: str
    attributes: dict[str, list[str | float]]
    details: dict[str, str]
    hidden: bool


class Made(NamedTuple):
    is_new: bool
    item: StoredItem
    """As the edit left it or, if it is deleted, as it was."""


class Editor:
    """The edits that arrive during one rebuild of the engines share the next."""

    def __init__(self, database: Database, models: Models) -> None:
        self._database, self._models = database, models
        self._batches = Batches[Edit, Made](self._apply, MOST_IN_BATCH)

    async def catalogs(self) -> list[Catalog]:
        """The catalogue of each served model, with every edit so far."""
        return [await self._models.catalog(name) for name in self._models.names]

    async def apply(self, edit: Edit) -> Made:
        """An edit that does not fit raises, and is not made."""
        return await self._batches.submit(edit)

    async def _apply(self, edits: Sequence[Edit]) -> list[Made | Exception]:
        for _ in range(_ATTEMPTS):
            if outcomes := await self._attempt(edits):
                return outcomes
        raise Problem(503, "Other replicas are editing the catalogue. Try again shortly.")

    async def _attempt(self, edits: Sequence[Edit]) -> list[Made | Exception] | None:
        log = self._models.log
        await log.catch_up()
        seen = log.head
        served = [await self._models.named(name) for name in self._models.names]
        before = [await one.edition() for one in served]
        # Building before the commit means that no turn in this process waits for it.
        outcomes, editions = await rebuild(_build, before, edits)
        if made := [e for e, one in zip(edits, outcomes, strict=True) if isinstance(one, Made)]:
            number = await self._database.write(append_edits, made, seen)
            if number is None:
                return None
            for one, edition in zip(served, editions, strict=True):
                edition.number = number
                one.adopt(edition)
        return outcomes


def locate(catalogs: list[Catalog], item_id: str) -> tuple[Catalog, int] | None:
    """The first catalogue that has the item, and its row there."""
    for catalog in catalogs:
        row = catalog.items.row(item_id)
        if row is not None and row not in catalog.deleted:
            return catalog, row
    return None


def stored_item(catalogs: list[Catalog], item_id: str) -> StoredItem:
    if (found := locate(catalogs, item_id)) is None:
        raise Problem(404, f"There is no item {item_id!r}.")
    catalog, row = found
    attributes: dict[str, list[str | float]] = {}
    for column in sorted(catalog.held_by(row).tolist()):
        facet = catalog.facet(column).name
        number = catalog.numbers[facet].item(row) if facet in catalog.numbers else math.nan
        attributes.setdefault(facet, []).append(
            catalog.value(column) if math.isnan(number) else number
        )
    return {
        "id": item_id,
        "name": catalog.names[row],
        "attributes": attributes,
        "details": {name: texts[row] for name, texts in catalog.details.items() if texts[row]},
        "hidden": bool(catalog.hidden[row]),
    }


def _build(
    editions: list[Edition], edits: Sequence[Edit]
) -> tuple[list[Made | Exception], list[Edition]]:
    """Each edit's outcome, and the editions after those that fit; none if none does."""
    catalogs = original = [edition.engine.catalog for edition in editions]
    outcomes: list[Made | Exception] = []
    for edit in edits:
        try:
            after = [edited(catalog, [edit]) for catalog in catalogs]
            item = stored_item(catalogs if isinstance(edit, Delete) else after, edit.item_id)
        except (Problem, RequestError) as refusal:
            outcomes.append(refusal)
        else:
            outcomes.append(Made(locate(catalogs, edit.item_id) is None, item))
            catalogs = after
    if catalogs is original:
        return outcomes, []
    return outcomes, [old.over(new, 0) for old, new in zip(editions, catalogs, strict=True)]
