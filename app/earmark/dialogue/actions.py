"""What the system sends: actions and turns, as the dictionaries that travel over HTTP."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict  # Pydantic needs this one before Python 3.12.

Status = Literal["active", "accepted", "quit", "exhausted"]


class Attribute(TypedDict):
    id: str
    facet: str
    value: str


class Option(Attribute):
    count: int
    """How many of the items still in play hold it."""


class Item(TypedDict):
    id: str
    name: str
    matches: list[str]
    """The wanted attributes that it holds."""
    misses: list[str]
    """The wanted attributes that it lacks, and the refused ones that it holds."""
    details: NotRequired[dict[str, str]]
    """Text for display, such as `description`, `url` and `image`."""


class Ask(TypedDict):
    type: Literal["ask"]
    attribute: Attribute


class FacetOptions(TypedDict):
    facet: str
    options: list[Option]


class Choose(FacetOptions):
    type: Literal["choose"]


class Recommend(TypedDict):
    type: Literal["recommend"]
    items: list[Item]


class Tighten(TypedDict):
    type: Literal["tighten"]
    count: int
    facets: list[FacetOptions]


Action = Ask | Choose | Recommend | Tighten


class Said(TypedDict):
    """A turn, less the session that it belongs to."""

    turn: int
    turns_left: int
    status: Status
    message: str
    action: Action | None
    understood: NotRequired[dict[str, Any]]
    """After a text: the `replies` that it was taken as, and the parts `ignored`."""
    accepted: NotRequired[Item]
    """The item that ended the conversation."""


class Turn(Said):
    session_id: str


class Guess(TypedDict):
    id: str
    name: str
    probability: float


class Insight(TypedDict):
    """The system's thinking at one turn."""

    in_play: int
    """How many items fit everything said so far."""
    total: int
    likeliest: list[Guess]
    """Empty for a strategy that has no probabilities."""
    reason: str


def offered(action: Action) -> list[str]:
    """The ids of the attributes that an action puts to the person."""
    if action["type"] == "ask":
        return [action["attribute"]["id"]]
    if action["type"] == "choose":
        return [option["id"] for option in action["options"]]
    if action["type"] == "tighten":
        return [option["id"] for facet in action["facets"] for option in facet["options"]]
    return []
