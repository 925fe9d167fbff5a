"""The engine states of recent conversations. Any entry may be stale: the write finds out."""

from collections import OrderedDict
from typing import NamedTuple

from earmark.dialogue.engine import State
from earmark.store.steps import Session

MOST_BYTES = 48 << 20


class Cached(NamedTuple):
    session: Session
    edition: int
    state: State
    size: int
    """A guess at its bytes."""


class StateCache:
    """Beyond its size, it drops the conversations that have been silent longest."""

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self._entries: OrderedDict[str, Cached] = OrderedDict()
        self._room = most_bytes

    def get(self, key: str) -> Cached | None:
        return self._entries.get(key)

    def put(self, session: Session, edition: int, state: State, said_bytes: int) -> None:
        self.drop(session.key)
        context = state.position.context
        evidence = context.evidence
        ids = len(evidence.asked) + len(evidence.rejected_items) + len(evidence.excluded_items)
        turns = len(context.trail) + 2
        size = 6 * said_bytes + 32 * (ids + len(context.history))
        size += min(1000 * len(context.history), 8000)  # The history's neighbours.
        size += turns * (1000 + 8 * turns)  # Each earlier position has its own trail.
        self._entries[session.key] = Cached(session, edition, state, size)
        self._room -= size
        while self._room < 0:
            self._room += self._entries.popitem(last=False)[1].size

    def drop(self, key: str) -> None:
        if old := self._entries.pop(key, None):
            self._room += old.size
