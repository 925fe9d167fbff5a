"""The ordered log of what every replica must learn of: catalogue edits, erasures and reloads."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import orjson
from sqlalchemy import Connection, func, insert, select

from earmark.catalog.catalog import Catalog
from earmark.catalog.edits import Delete, Edit, Hide, Put, edited
from earmark.errors import RequestError
from earmark.store.tables import changes

_EDITS: dict[str, type[Edit]] = {"put": Put, "hide": Hide, "delete": Delete}
_HEAD = select(func.coalesce(func.max(changes.c.id), 0))


class News(NamedTuple):
    """A stretch of the log."""

    head: int
    """The number of its last entry."""
    edits: list[tuple[int, Edit]]
    reload: int
    """The number of its last reload, or zero."""


def read_head(connection: Connection) -> int:
    head: int = connection.execute(_HEAD).scalar_one()
    return head


def read_news(connection: Connection, after: int = 0) -> News:
    head, edits, reload = after, [], 0
    query = select(changes.c.id, changes.c.kind, changes.c.edit).where(changes.c.id > after)
    for head, kind, edit in connection.execute(query.order_by(changes.c.id)):
        if kind in _EDITS:
            edits.append((head, _EDITS[kind](**orjson.loads(edit))))
        elif kind == "reload":
            reload = head
    return News(head, edits, reload)


def append_edits(connection: Connection, edits: Sequence[Edit], after: int) -> int | None:
    """The last one's number; None, with nothing written, if another edit has come since `after`."""
    _lock(connection)
    if read_news(connection, after).edits:
        return None
    for edit in edits:
        kind = next(name for name, one in _EDITS.items() if isinstance(edit, one))
        number = append(connection, kind, edit=orjson.dumps(edit).decode())
    return number


def append(connection: Connection, kind: str, **columns: str) -> int:
    """Add an entry, and return its number."""
    _lock(connection)
    number = read_head(connection) + 1
    row = {"id": number, "kind": kind, "created_at": time.time(), **columns}
    connection.execute(insert(changes), row)
    return number


def fitting(catalog: Catalog, edits: Sequence[Edit], warn: Callable[[str], None]) -> Catalog:
    """The catalogue after the edits, less any that it cannot take.

    An edit fitted the bundles served when it was made, but a later one may have other columns.
    """
    try:
        return edited(catalog, edits) if edits else catalog
    except RequestError as error:
        if len(edits) == 1:
            warn(f"Left out a live edit of item {edits[0].item_id!r}: {error}")
            return catalog
    middle = len(edits) // 2
    return fitting(fitting(catalog, edits[:middle], warn), edits[middle:], warn)


def _lock(connection: Connection) -> None:
    """Keep other writers of the log, but no reader, waiting until the commit."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("LOCK TABLE changes IN SHARE ROW EXCLUSIVE MODE")
