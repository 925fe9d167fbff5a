"""The dashboard's queries. Sessions with `learn: false` are in none of them."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, case, func, literal_column, select

from earmark.store.tables import sessions, turns

IDLE_SECONDS = 30 * 60
"""A conversation that has waited this long for a reply counts as abandoned."""

LATEST_TEXTS = 5000
"""How many of the latest texts that were not understood are counted. Each costs a row's read."""

Outcome = Literal["accepted", "quit", "exhausted", "abandoned", "active"]


@dataclass(frozen=True)
class Scope:
    """What a report covers, as seen at the time `now`."""

    now: float
    since: float | None = None
    model: str | None = None

    def within(self, table: Table) -> list[ColumnElement[bool]]:
        conditions = []
        if self.since is not None:
            # The sum keeps SQLite from fetching nearly every row through the index on time.
            conditions.append(table.c.created_at + 0 >= self.since)
        if self.model is not None:
            conditions.append(table.c.model == self.model)
        return conditions

    @property
    def outcome(self) -> ColumnElement[str]:
        idle = (sessions.c.status == "active") & (sessions.c.updated_at < self.now - IDLE_SECONDS)
        return case((idle, "abandoned"), else_=sessions.c.status)


class Ending(NamedTuple):
    """How many conversations of one model stand at one outcome after so many system actions."""

    model: str
    outcome: Outcome
    actions: int
    conversations: int


def endings(connection: Connection, scope: Scope) -> list[Ending]:
    query = (
        select(sessions.c.model, scope.outcome.label("outcome"), sessions.c.actions, func.count())
        .where(sessions.c.learn, *scope.within(sessions))
        .group_by(sessions.c.model, literal_column("outcome"), sessions.c.actions)
    )
    return [Ending._make(row) for row in connection.execute(query)]


def exits(connection: Connection, scope: Scope, limit: int) -> list[dict[str, Any]]:
    """The actions at which most people quit or fell silent."""
    place = sessions.c.last_action.label("action"), sessions.c.last_subject.label("subject")
    query = (
        select(*place, func.count().label("people"))
        .where(sessions.c.learn, scope.outcome.in_(["quit", "abandoned"]), *scope.within(sessions))
        .group_by(*place)
        .order_by(func.count().desc(), *place)
    )
    return _rows(connection, query.limit(limit))


def skips(connection: Connection, scope: Scope, limit: int) -> list[dict[str, Any]]:
    """The questions that were skipped most often, and how many replies each had in all."""
    skipped = func.count().filter(turns.c.reply_type == "skip")
    query = (
        select(turns.c.subject, skipped.label("skipped"), func.count().label("replies"))
        .where(turns.c.subject.is_not(None), *scope.within(turns))
        .group_by(turns.c.subject)
        .having(skipped > 0)
        .order_by(skipped.desc(), turns.c.subject)
    )
    return _rows(connection, query.limit(limit))


def unread(connection: Connection, scope: Scope, limit: int) -> list[dict[str, Any]]:
    """The commonest words that were not understood, each with the latest conversation's key."""
    recent = (
        select(turns.c.unread, turns.c.session)
        .where(turns.c.unread.is_not(None), *scope.within(turns))
        .order_by(turns.c.created_at.desc())
        .limit(LATEST_TEXTS)
        .subquery()
    )
    text, latest = func.lower(recent.c.unread).label("text"), func.max(recent.c.session)
    query = (
        select(text, func.count().label("times"), latest.label("key"))
        .group_by(text)
        .order_by(func.count().desc(), latest.desc())
    )
    return _rows(connection, query.limit(limit))


def conversations(
    connection: Connection, scope: Scope, outcome: Outcome | None, before: str | None, limit: int
) -> list[dict[str, Any]]:
    """The newest conversations, or the newest of those whose key sorts before `before`."""
    query = _summaries(scope).order_by(sessions.c.key.desc())
    if outcome is not None:
        query = query.where(scope.outcome == outcome)
    if before is not None:
        query = query.where(sessions.c.key < before)
    return _rows(connection, query.limit(limit))


def conversation(connection: Connection, scope: Scope, key: str) -> dict[str, Any] | None:
    """One conversation, as `conversations` lists it."""
    return next(iter(_rows(connection, _summaries(scope).where(sessions.c.key == key))), None)


def _summaries(scope: Scope) -> Any:
    columns = sessions.c["key", "model", "actions", "created_at"]
    return select(*columns, scope.outcome.label("outcome")).where(
        sessions.c.learn, *scope.within(sessions)
    )


def _rows(connection: Connection, query: Any) -> list[dict[str, Any]]:
    return [dict(row) for row in connection.execute(query).mappings()]
