"""Conversations over a shared database: each turn is committed once, whichever process takes it."""

import time
from contextlib import suppress
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection

from earmark.api import metrics
from earmark.api.cache import StateCache
from earmark.api.editions import Edition
from earmark.api.models import Models
from earmark.api.problems import Problem
from earmark.catalog.catalog import Catalog
from earmark.dialogue.actions import Insight, Said
from earmark.dialogue.engine import State
from earmark.dialogue.requests import Opening, Reply, Text
from earmark.errors import BundleError, FinishedError, RequestError
from earmark.store.changes import read_head
from earmark.store.database import Database
from earmark.store.keys import new_session_id, session_key
from earmark.store.sessions import OPEN, StoredSession, delete_session, load_session
from earmark.store.steps import Session, Step, opening_step, reply_step
from earmark.store.users import read_history
from earmark.store.writer import Writer

MAX_REPLIES = 2000
"""`undo` and text that is not understood cost no turn, so this bounds a conversation."""

QUICK_REPLAY = 20
"""A longer conversation is replayed in a thread."""

_ATTEMPTS = 4


class _Resumed(NamedTuple):
    session: Session
    edition: Edition
    state: State


class Conversations:
    """Methods that give a Turn give it as JSON."""

    def __init__(self, database: Database, models: Models) -> None:
        self._database, self._models = database, models
        self._writer = Writer(database)
        self._cache = StateCache()

    async def open(self, opening: Opening) -> bytes:
        name = opening.model or self._models.assign(opening.user_id)
        session_id = new_session_id()
        key = session_key(session_id)
        step = None
        with suppress(RequestError):  # It may name what an edit on another replica has added.
            step = await self._open(key, name, opening, self._models.log.head)
        if step is None:
            await self._models.log.catch_up()
            step = await self._open(key, name, opening, None)
        if step is None:
            raise Problem(503, "The database is busy. Try again shortly.")
        metrics.OPENED.labels(name).inc()
        return _turn(session_id, step.said)

    async def reply(self, session_id: str, turn: int, reply: Reply) -> bytes:
        key = session_key(session_id)
        return _turn(
            session_id, await self._guess(key, turn, reply) or await self._reply(key, turn, reply)
        )

    async def view(self, session_id: str) -> bytes:
        key = session_key(session_id)
        stored = await self._load(key)
        said, summary = await self._repeat(key, stored, len(stored.log))
        history = [
            {
                "turn": asked["turn"],
                "message": asked["message"],
                "action": asked["action"],
                "reply": reply and reply.model_dump(),
            }
            for (_, asked), (reply, _) in zip(stored.log, stored.log[1:], strict=False)
        ]
        view: dict[str, Any] = {**said, "model": stored.model, **summary, "history": history}
        return _turn(session_id, orjson.dumps(view))

    async def insight(self, session_id: str) -> Insight:
        key = session_key(session_id)
        stored = await self._load(key)
        resumed = await self._resume_if_kept(key, stored)
        if resumed is None:
            raise FinishedError("The conversation has ended, and its bundle is no longer kept.")
        return await resumed.edition.run(
            metrics.EXPLAIN, resumed.edition.engine.explain, resumed.state
        )

    async def delete(self, session_id: str) -> None:
        key = session_key(session_id)
        self._cache.drop(key)
        if not await self._database.write(delete_session, key):
            raise _unknown()

    async def close(self) -> None:
        await self._writer.close()

    async def _open(self, key: str, name: str, opening: Opening, seen: int | None) -> Step | None:
        served = await self._models.named(name)
        session = self._session(key, name, served.bundle.hash, opening)
        history = None
        if session.user_key:
            with metrics.LOAD.time():
                history = await self._database.glance(read_history, session.user_key, served.marks)
        edition = await served.edition()
        state = await edition.run(
            metrics.DECIDE, edition.engine.open, opening, history, slow=bool(opening.text)
        )
        step = opening_step(session, opening, history, state.said)
        return step if await self._commit(session, edition, state, step, seen) else None

    async def _guess(self, key: str, turn: int, reply: Reply) -> bytes | None:
        """The usual way: trust the cache, and let the write show that it was right."""
        cached = self._cache.get(key)
        if cached is None or cached.state.said["turn"] != turn:
            return None
        if (served := self._models.in_memory(cached.session.bundle)) is None:
            return None
        seen = self._models.log.head
        edition = await served.edition()
        if edition.number != cached.edition:
            return None
        try:
            return await self._advance(cached.session, edition, cached.state, reply, seen)
        except (RequestError, FinishedError):
            return None  # Only the database can say whether the refusal stands.

    async def _reply(self, key: str, turn: int, reply: Reply) -> bytes:
        for _ in range(_ATTEMPTS):
            stored = await self._load(key)
            current = len(stored.log)
            if turn > current:
                raise Problem(
                    409, f"The conversation is at turn {current}, not {turn}.", turn=current
                )
            if turn < current:
                if stored.log[turn][0] != reply:
                    detail = f"Turn {turn} has had another reply. The current turn is {current}."
                    raise Problem(409, detail, turn=current)
                return orjson.dumps((await self._repeat(key, stored, turn + 1))[0])
            if (status := stored.log[-1][1]["status"]) not in OPEN:
                raise FinishedError(f"The conversation has ended: it is {status}.")
            # The load saw every edit made before this request came, so a later one need not stop
            # the write. If it did, a stream of edits could keep a turn from ever being taken.
            if said := await self._advance(*await self._resume(key, stored), reply, None):
                return said
        raise Problem(503, "The database is busy. Try again shortly.")

    async def _advance(
        self, session: Session, edition: Edition, before: State, reply: Reply, seen: int | None
    ) -> bytes | None:
        if before.said["turn"] > MAX_REPLIES and reply.type not in ("accept", "quit"):
            raise RequestError(
                f"A conversation takes at most {MAX_REPLIES:,} replies. Open another."
            )
        state = await edition.run(
            metrics.DECIDE, edition.engine.turn, before, reply, slow=isinstance(reply, Text)
        )
        said = state.said
        summary = None if said["status"] in OPEN else _summary(edition.engine.catalog, state)
        actions = state.position.context.max_turns - said["turns_left"]
        step = reply_step(session, before.said, reply, said, actions, summary)
        return step.said if await self._commit(session, edition, state, step, seen) else None

    async def _commit(
        self, session: Session, edition: Edition, state: State, step: Step, seen: int | None
    ) -> bool:
        began = time.perf_counter()
        written = await self._writer.commit(step, seen)
        metrics.COMMIT.observe(time.perf_counter() - began)
        if not written:
            return False
        status = state.said["status"]
        if status == "active":
            self._cache.put(session, edition.number, state, len(step.said))
            return True
        self._cache.drop(session.key)
        metrics.OUTCOMES.labels(session.model, status).inc()
        if status == "accepted":
            actions = state.position.context.max_turns - state.said["turns_left"]
            metrics.TURNS_TO_SUCCESS.labels(session.model).observe(actions)
        return True

    async def _load(self, key: str) -> StoredSession:
        def load(connection: Connection) -> tuple[StoredSession | None, int]:
            return load_session(connection, key), read_head(connection)

        with metrics.LOAD.time():
            stored, head = await self._database.read(load)
        if stored is None:
            self._cache.drop(key)
            raise _unknown()
        await self._models.log.catch_up(head)
        return stored

    async def _resume(self, key: str, stored: StoredSession) -> _Resumed:
        edition = await (await self._models.by_hash(stored.bundle)).edition()
        cached = self._cache.get(key)
        if cached and (cached.edition, cached.state.said["turn"]) == (
            edition.number,
            len(stored.log),
        ):
            return _Resumed(cached.session, edition, cached.state)
        slow = len(stored.log) > QUICK_REPLAY
        resume = edition.engine.resume
        state = await edition.run(
            metrics.REPLAY, resume, stored.opening, stored.history, stored.log, slow=slow
        )
        return _Resumed(
            self._session(key, stored.model, stored.bundle, stored.opening), edition, state
        )

    async def _resume_if_kept(self, key: str, stored: StoredSession) -> _Resumed | None:
        """None for a conversation that has ended and whose bundle has been dropped."""
        try:
            return await self._resume(key, stored)
        except BundleError:
            if stored.summary is None:
                raise
            return None

    async def _repeat(
        self, key: str, stored: StoredSession, turn: int
    ) -> tuple[Said, dict[str, list[str]]]:
        """A stored turn less any item hidden since, and the conversation's summary."""
        said = stored.log[turn - 1][1]
        if stored.summary is not None and turn == len(stored.log):
            return said, stored.summary
        resumed = await self._resume_if_kept(key, stored)
        if resumed is None:
            if said["action"] and said["action"]["type"] == "recommend":
                raise FinishedError("The conversation has ended, and its bundle is no longer kept.")
            return said, {}
        engine = resumed.edition.engine
        return engine.visible(resumed.state, said), _summary(engine.catalog, resumed.state)

    def _session(self, key: str, model: str, bundle: str, opening: Opening) -> Session:
        user_id = opening.user_id
        user_key = None if user_id is None else self._database.user_key(user_id)
        return Session(key, model, bundle, opening.learn, user_key, user_id)


def _summary(catalog: Catalog, state: State) -> dict[str, list[str]]:
    evidence, ids = state.position.context.evidence, catalog.attributes.ids
    declined = [one for group in evidence.declined for one in group]
    refused = dict.fromkeys([*evidence.denied, *declined, *evidence.avoided])
    return {
        "confirmed_attributes": [ids[one] for one in evidence.confirmed],
        "rejected_attributes": [ids[one] for one in refused],
        "rejected_items": [catalog.items.ids[row] for row in evidence.rejected_items],
    }


def _turn(session_id: str, said: bytes) -> bytes:
    return b'{"session_id":%b,%b' % (orjson.dumps(session_id), said[1:])


def _unknown() -> Problem:
    return Problem(404, "There is no such session. It may have expired or been deleted.")
