"""A turn as the rows that store it, and the statements that store many turns at once."""

import time
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, Dialect

from earmark.dialogue.actions import Action, Said
from earmark.dialogue.engine import History
from earmark.dialogue.requests import Opening, Reply, Text
from earmark.store.line import Line

MAX_SUBJECT_LENGTH = 300
"""A subject is cut to this, because PostgreSQL limits the size of an index entry."""

Row = tuple[Any, ...]


class Session(NamedTuple):
    """What never changes about a conversation."""

    key: str
    model: str
    bundle: str
    learn: bool
    user_key: str | None
    user_id: str | None


class Step(NamedTuple):
    """One turn, in the order of the statements' columns."""

    said: bytes
    turn: Row
    opened: Row | None = None
    moved: Row | None = None
    liked: Row | None = None


class OvertakenError(Exception):
    """A step's session has been deleted, or is no longer at the turn before."""


_OPEN = """INSERT INTO sessions (key, model, learn, status, turn, actions, last_action,
    last_subject, created_at, updated_at, bundle, user_key, opening, history) VALUES {rows}"""
_MOVE = """UPDATE sessions SET turn = moved.column2, status = moved.column3,
    actions = moved.column4, last_action = moved.column5, last_subject = moved.column6,
    updated_at = moved.column7, summary = moved.column8
    FROM (VALUES {rows}) AS moved
    WHERE sessions.key = moved.column1 AND sessions.turn = moved.column2 - 1"""
_SAY = """INSERT INTO turns (session, turn, model, created_at, answered, subject, reply_type,
    unread, reply, said) VALUES {rows}"""
_LIKE = """INSERT INTO interactions (user_key, user_id, item_id, weight, source, created_at)
    VALUES {rows}"""


def opening_step(session: Session, opening: Opening, history: History | None, said: Said) -> Step:
    now, content = time.time(), orjson.dumps(said)
    unread = _unread(said, opening.text) if session.learn else None
    turn = (session.key, 1, session.model, now, None, None, None, unread, None, content.decode())
    opened = (
        *(session.key, session.model, session.learn, said["status"], 1),
        opening.max_turns - said["turns_left"],
        *_topic(said["action"]),
        *(now, now, session.bundle, session.user_key),
        opening.model_dump_json(exclude_unset=True),
        None if history is None else orjson.dumps(tuple(history)).decode(),
    )
    return Step(content, turn, opened=opened)


def reply_step(
    session: Session,
    before: Said,
    reply: Reply,
    said: Said,
    actions: int,
    summary: dict[str, list[str]] | None,
) -> Step:
    now, content = time.time(), orjson.dumps(said)
    report: Row = (None, None, None, None)
    liked = None
    if session.learn:
        understood = said["understood"]["replies"] if isinstance(reply, Text) else ()
        kind = understood[0]["type"] if understood else reply.type
        unread = _unread(said, reply.text) if isinstance(reply, Text) else None
        report = (*_topic(before["action"]), kind, unread)
        if said["status"] == "accepted":
            liked = (
                session.user_key,
                session.user_id,
                said["accepted"]["id"],
                1.0,
                "accepted",
                now,
            )
    turn = (
        *(session.key, said["turn"], session.model, now),
        *report,
        *(reply.model_dump_json(), content.decode()),
    )
    moved = (
        *(session.key, said["turn"], said["status"], actions),
        *_topic(said["action"] or before["action"]),
        now,
        None if summary is None else orjson.dumps(summary).decode(),
    )
    return Step(content, turn, moved=moved, liked=liked)


def write_steps(line: Line, steps: Sequence[Step]) -> None:
    """Store all the steps, or raise. Few statements, since each one hands the GIL over twice."""
    _execute(line, _OPEN, [step.opened for step in steps if step.opened])
    moves = [step.moved for step in steps if step.moved]
    if _execute(line, _MOVE, moves) != len(moves):
        raise OvertakenError
    _execute(line, _SAY, [step.turn for step in steps])
    _execute(line, _LIKE, [step.liked for step in steps if step.liked])


def write_likings(connection: Connection, rows: Sequence[Row]) -> None:
    """One statement for all: the driver's `executemany` hands the GIL over for every row."""
    connection.exec_driver_sql(*_bound(connection.dialect, _LIKE, rows))


def _execute(line: Line, statement: str, rows: Sequence[Row]) -> int:
    return line.execute(*_bound(line.dialect, statement, rows)).rowcount if rows else 0


def _bound(dialect: Dialect, statement: str, rows: Sequence[Row]) -> tuple[str, Row]:
    placeholder = "?" if dialect.paramstyle == "qmark" else "%s"
    return _filled(statement, placeholder, len(rows), len(rows[0])), tuple(chain(*rows))


@lru_cache(512)
def _filled(statement: str, placeholder: str, rows: int, columns: int) -> str:
    row = ",".join([placeholder] * columns)
    return statement.format(rows=",".join([f"({row})"] * rows))


def _topic(action: Action | None) -> tuple[str | None, str | None]:
    """An action's type, and the attribute or the facet that it is about."""
    if action is None:
        return None, None
    if action["type"] != "ask" and action["type"] != "choose":
        return action["type"], None
    subject = action["attribute"]["id"] if action["type"] == "ask" else action["facet"]
    return action["type"], subject[:MAX_SUBJECT_LENGTH].replace("\0", "")


def _unread(said: Said, text: str | None) -> str | None:
    """The words of a text that were not understood."""
    if "understood" not in said:
        return None
    understood = said["understood"]
    return ("; ".join(understood["ignored"]) if understood["replies"] else text) or None
