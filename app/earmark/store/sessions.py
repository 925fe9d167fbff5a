"""Reading and deleting stored conversations."""

from typing import NamedTuple

import orjson
from sqlalchemy import Connection, bindparam, delete, exists, select

from earmark.dialogue.actions import Said
from earmark.dialogue.engine import History
from earmark.dialogue.requests import REPLY, Opening, Reply
from earmark.store.tables import sessions, turns

OPEN = ("active", "exhausted")
"""The statuses from which a conversation can go on."""

EXPIRED_AT_ONCE = 200

_SESSION = select(
    *sessions.c["model", "bundle", "opening", "history", "summary"],
).where(sessions.c.key == bindparam("key"))
_TURNS = (
    select(turns.c.reply, turns.c.said)
    .where(turns.c.session == bindparam("key"))
    .order_by(turns.c.turn)
)


class StoredSession(NamedTuple):
    model: str
    bundle: str
    opening: Opening
    history: History | None
    log: list[tuple[Reply | None, Said]]
    """Each turn, with the reply that led to it."""
    summary: dict[str, list[str]] | None
    """What was confirmed and rejected, if the conversation was accepted or quit."""


def load_session(connection: Connection, key: str) -> StoredSession | None:
    # The turns come first, so that a conversation which has ended always has its summary.
    log = connection.execute(_TURNS, {"key": key}).all()
    row = connection.execute(_SESSION, {"key": key}).first()
    if row is None or not log:
        return None
    return StoredSession(
        row.model,
        row.bundle,
        Opening.model_validate_json(row.opening),
        row.history and History(*orjson.loads(row.history)),
        [(reply and REPLY.validate_json(reply), orjson.loads(said)) for reply, said in log],
        row.summary and orjson.loads(row.summary),
    )


def delete_session(connection: Connection, key: str) -> bool:
    """Whether there was such a session."""
    return connection.execute(delete(sessions).where(sessions.c.key == key)).rowcount > 0


def expire_sessions(connection: Connection, before: float) -> int:
    """Delete some of the sessions last used before that time, and say how many."""
    idle = sessions.c.updated_at < before
    some = select(sessions.c.key).where(sessions.c.created_at < before, idle).limit(EXPIRED_AT_ONCE)
    return connection.execute(delete(sessions).where(sessions.c.key.in_(some), idle)).rowcount


def needs_bundle(connection: Connection, bundle: str) -> bool:
    """Whether a conversation on that bundle can still go on."""
    query = select(exists().where(sessions.c.bundle == bundle, sessions.c.status.in_(OPEN)))
    return bool(connection.execute(query).scalar())
