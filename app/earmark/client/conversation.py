"""The interface that every conversation has: in process, over HTTP, and asynchronous."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypedDict, TypeVar

from pydantic import BaseModel, ValidationError

from earmark.dialogue.actions import Action, Insight, Item, Option, Said, Status
from earmark.dialogue.requests import Accept, Opening, Pick, Plain, Reply, Tell, Text
from earmark.errors import RequestError

Answer = TypeVar("Answer")
Body = TypeVar("Body", bound=BaseModel)

Ranges = Mapping[str, Mapping[str, float]]
"""Bounds by numeric column, such as `{"price": {"max": 20}}`."""


class OpeningFields(TypedDict, total=False):
    """The keywords of `start`, which `Opening` describes."""

    user_id: str | None
    attributes: list[str]
    text: str | None
    liked_items: list[str]
    require: list[str]
    exclude: list[str]
    exclude_items: list[str]
    ranges: Ranges
    max_turns: int
    k: int
    max_options: int
    model: str | None
    learn: bool


def checked(kind: type[Body], **fields: Any) -> Body:
    """A request's body. A bad field raises the same RequestError with or without a server."""
    try:
        return kind(**fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise RequestError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None


def opening_of(opening: Opening | None, fields: OpeningFields) -> Opening:
    """An opening, with any of its fields replaced."""
    if opening is not None and not isinstance(opening, Opening):
        raise RequestError("Give start its fields by name, such as start(text='something spicy').")
    if opening is not None and not fields:
        return opening
    given = opening.model_dump(exclude_unset=True) if opening else {}
    return checked(Opening, **{**given, **fields})


class BaseConversation(ABC, Generic[Answer]):
    """A conversation at its latest turn. Each reply returns the next turn, and moves on to it."""

    latest: Said
    """The latest turn, as it travels over HTTP."""

    @abstractmethod
    def reply(self, reply: Reply) -> Answer:
        """Answer the latest turn. After an error the conversation stands where it stood."""

    def yes(self) -> Answer:
        return self.reply(Plain(type="yes"))

    def no(self) -> Answer:
        return self.reply(Plain(type="no"))

    def skip(self) -> Answer:
        """Leave a question unanswered, which says nothing about the item."""
        return self.reply(Plain(type="skip"))

    def choose(self, attributes: Iterable[str]) -> Answer:
        """Pick options by id. No ids means "none of these"."""
        return self.reply(checked(Pick, attributes=attributes))

    def accept(self, item_id: str) -> Answer:
        return self.reply(checked(Accept, item_id=item_id))

    def reject(self) -> Answer:
        """Turn down the whole list."""
        return self.reply(Plain(type="reject"))

    def tell(
        self,
        want: Iterable[str] = (),
        avoid: Iterable[str] = (),
        ranges: Ranges | None = None,
        forget: Iterable[str] = (),
    ) -> Answer:
        """Volunteer attributes or bounds, or take attributes back, at any turn."""
        return self.reply(checked(Tell, want=want, avoid=avoid, ranges=ranges or {}, forget=forget))

    def say(self, text: str) -> Answer:
        """Reply in the person's own words, at any turn."""
        return self.reply(checked(Text, text=text))

    def undo(self) -> Answer:
        return self.reply(Plain(type="undo"))

    def quit(self) -> Answer:
        return self.reply(Plain(type="quit"))

    @property
    def turn(self) -> int:
        return self.latest["turn"]

    @property
    def turns_left(self) -> int:
        return self.latest["turns_left"]

    @property
    def status(self) -> Status:
        return self.latest["status"]

    @property
    def active(self) -> bool:
        return self.status == "active"

    @property
    def message(self) -> str:
        return self.latest["message"]

    @property
    def action(self) -> Action | None:
        """What awaits a reply. None once the conversation has ended."""
        return self.latest["action"]

    @property
    def options(self) -> list[Option]:
        """What `choose` can pick from at this turn."""
        action = self.action
        if action and action["type"] == "tighten":
            return [option for facet in action["facets"] for option in facet["options"]]
        return action["options"] if action and action["type"] == "choose" else []

    @property
    def items(self) -> list[Item]:
        """What `accept` can take at this turn."""
        action = self.action
        return action["items"] if action and action["type"] == "recommend" else []

    @property
    def accepted(self) -> Item | None:
        return self.latest.get("accepted")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} turn {self.turn}, {self.status}: {self.message!r}>"


class Conversation(BaseConversation[Said]):
    """What `Client.start` and `Recommender.start` both return."""

    @abstractmethod
    def insight(self) -> Insight:
        """What the system is thinking at this turn."""
