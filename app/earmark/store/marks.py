"""How far training read the database. A bundle keeps this in its `origin`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, func, select

from earmark.store.tables import changes, identity, interactions


class Marks(NamedTuple):
    """A bundle holds each table's rows up to these numbers, and a server adds the later ones."""

    changes: int = 0
    interactions: int = 0


def take_origin(connection: Connection) -> dict[str, Any]:
    """Per table, a number such that every row up to it is committed, and their latest time."""
    if connection.dialect.name == "postgresql":
        # A sequence's numbers can commit out of order, so wait for the inserts in flight.
        connection.exec_driver_sql("LOCK TABLE interactions IN SHARE MODE")
    last = {t: connection.scalar(select(func.max(t.c.id))) or 0 for t in (changes, interactions)}
    connection.rollback()
    origin = {"database": connection.scalar(select(identity.c.id))}
    for table, number in last.items():
        latest = select(func.max(table.c.created_at)).where(table.c.id <= number)
        origin[table.name] = {"id": number, "time": connection.scalar(latest) or 0}
    return origin


def read_marks(connection: Connection, origin: Mapping[str, Any]) -> Marks:
    """What an origin means to this database.

    One restored from an older backup gives out the same numbers again, but at later times.
    """
    if origin.get("database") != connection.scalar(select(identity.c.id)):
        return Marks()

    def mark(table: Table) -> int:
        read = origin[table.name]
        held = select(table.c.id).where(
            table.c.id <= read["id"], table.c.created_at <= read["time"]
        )
        return connection.scalar(held.order_by(table.c.id.desc()).limit(1)) or 0

    return Marks(mark(changes), mark(interactions))
