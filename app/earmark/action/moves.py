"""What a policy knows when it acts, and the moves that it can make, in row numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from earmark.arrays import Floats, Ints, Mask
from earmark.catalog.catalog import Catalog, Facet
from earmark.reflection.evidence import Evidence

Questions = Literal["auto", "binary", "enumerated"]
Outcome = Literal["yes", "no", "skip", "pick", "none", "reject", "tell"]


def shows_options(facet: Facet, questions: Questions) -> bool:
    """Whether a facet is asked about with a list of options, and not as yes or no."""
    return questions == "enumerated" or (questions == "auto" and len(facet.values) > 2)


class Exchange(NamedTuple):
    """One action's type, and how the person took it."""

    action: Literal["ask", "choose", "recommend", "tighten"]
    outcome: Outcome


class Context(NamedTuple):
    """All that a strategy may know of a conversation. It holds nothing of the wanted item."""

    user: int | None
    """The user's row in the training interactions, when they are there."""
    history: Ints
    """The distinct items that the user has liked, oldest first, up to the opening and in it."""
    history_weights: Floats
    k: int
    max_options: int
    max_turns: int
    evidence: Evidence
    trail: tuple[Exchange, ...] = ()

    @property
    def turns_left(self) -> int:
        """The actions still allowed, counting the one being chosen."""
        return self.max_turns - len(self.trail)


@dataclass(frozen=True, slots=True)
class Question:
    """Ask about one attribute."""

    attribute: int


@dataclass(frozen=True, slots=True)
class Menu:
    """Offer some attributes of one facet, each with its number of items in play."""

    options: Sequence[int]
    counts: Sequence[int]

    @classmethod
    def over(cls, catalog: Catalog, options: Sequence[int], in_play: Mask) -> "Menu":
        return cls(options, [int(in_play[catalog.holders(one)].sum()) for one in options])


@dataclass(frozen=True, slots=True)
class Listing:
    """Recommend items, best first."""

    items: Sequence[int]


@dataclass(frozen=True, slots=True)
class Tightening:
    """Say how many items fit, and suggest facets that would narrow them."""

    count: int
    menus: Sequence[Menu]


Move = Question | Menu | Listing | Tightening
