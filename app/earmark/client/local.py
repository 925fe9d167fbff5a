"""A recommender in this process, with no server and no database."""

from os import PathLike
from pathlib import Path
from typing import Self, Unpack

from earmark.bundles import read_bundle
from earmark.client.conversation import Conversation, OpeningFields, opening_of
from earmark.demo.bundle import demo_bundle
from earmark.dialogue.actions import Insight, Said
from earmark.dialogue.bundle import Bundle
from earmark.dialogue.engine import Engine, State
from earmark.dialogue.requests import Opening, Reply
from earmark.errors import RequestError


class Recommender:
    """One bundle, for any number of conversations. It stores nothing and never changes."""

    def __init__(self, bundle: Bundle) -> None:
        self._engine = bundle.engine()

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """The bundle that `earmark train` wrote to a folder."""
        return cls(read_bundle(Path(folder)))

    @classmethod
    def demo(cls) -> Self:
        """The built-in dish finder, which is trained on first use."""
        return cls.load(demo_bundle())

    @property
    def attribute_ids(self) -> list[str]:
        """Every `facet:value` of the catalogue."""
        return list(self._engine.catalog.attributes)

    def start(
        self, opening: Opening | None = None, /, **fields: Unpack[OpeningFields]
    ) -> Conversation:
        """Open a conversation. The keywords are the fields of `POST /sessions`."""
        opening = opening_of(opening, fields)
        if opening.model is not None:
            raise RequestError("`model` names one of a server's bundles. A Recommender has one.")
        return _LocalConversation(self._engine, self._engine.open(opening))


class _LocalConversation(Conversation):
    def __init__(self, engine: Engine, state: State) -> None:
        self._engine, self._state, self.latest = engine, state, state.said

    def reply(self, reply: Reply) -> Said:
        self._state = self._engine.turn(self._state, reply)
        self.latest = self._state.said
        return self.latest

    def insight(self) -> Insight:
        return self._engine.explain(self._state)
