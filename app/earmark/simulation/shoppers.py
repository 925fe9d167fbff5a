"""The simulated users of query tightening. The slides name five models; the rules are ours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from earmark.action.suggestions import Survey
from earmark.action.tightening import SIZE_EDGES
from earmark.arrays import Floats, Ints
from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions

UserModel: TypeAlias = Literal["GUM", "WillUM", "ModwillUM", "UnwillUM", "AllUM"]
Response: TypeAlias = Literal["accept", "reject", "modify", "leave"]

KINDS: tuple[UserModel, ...] = ("GUM", "WillUM", "ModwillUM", "UnwillUM")
POPULATION: UserModel = "AllUM"
"""Each session's user is one of the four kinds, with equal chances."""
USER_MODELS = (*KINDS, POPULATION)

ACCEPTANCE = {"WillUM": 1.0, "ModwillUM": 0.5, "UnwillUM": 0.0}
"""The chance of accepting a suggestion. The generic user accepts the facet they had in mind."""
LEAVING = 0.02
"""The chance that a suggestion which is not accepted ends the session."""
MODIFYING = 0.5
"""The chance of modifying the query rather than asking for its results, unless they are few."""
MOST_PAGES = 3
MOST_STAGES = 20


@dataclass(frozen=True, eq=False)
class Shopper:
    """One person who wants one item.

    All their luck is drawn beforehand, so that their sessions under different policies pair up.
    """

    user_id: str | None
    target: int
    wishes: tuple[int, ...]
    """The item's attributes, in the order in which they come to mind."""
    pages: int
    """How many pages of results they read before they modify the query."""
    kind: UserModel
    """Who they are under AllUM."""
    dice: Floats
    """(MOST_STAGES, 3) uniform draws, a row for each suggestion."""

    def next_wish(self, said: Sequence[int]) -> int | None:
        return next((wish for wish in self.wishes if wish not in said), None)

    def respond(
        self, model: UserModel, catalog: Catalog, query: Survey, wish: int | None, seen: int
    ) -> tuple[Response, list[int]]:
        """The response to a suggestion after `seen` others, and the options picked."""
        kind = self.kind if model == POPULATION else model
        accepts, leaves, modifies = self.dice[seen].tolist()
        held = [[one for one in menu.options if one in self.wishes] for menu in query.menus]
        if kind == "GUM":
            facet = None if wish is None else catalog.facet_of[wish]
            for picks in held:
                if picks and catalog.facet_of[picks[0]] == facet:
                    return "accept", picks
        elif accepts < ACCEPTANCE[kind]:
            return "accept", next(filter(None, held), [])
        if leaves < LEAVING:
            return "leave", []
        few = len(query.results) < SIZE_EDGES[0]
        return "modify" if wish is not None and not few and modifies < MODIFYING else "reject", []


def draw_shoppers(
    catalog: Catalog, rows: Interactions, count: int, random: np.random.Generator
) -> Iterator[Shopper]:
    """A shopper per row or, without rows, an anonymous one per item, in rounds up to `count`."""
    rows = rows.take(~catalog.hidden[rows.item_rows])
    targets: Ints = rows.item_rows if len(rows) else np.flatnonzero(~catalog.hidden)
    if not len(targets):
        return
    for row in np.resize(random.permutation(len(targets)), count).tolist():
        target = targets.item(row)
        yield Shopper(
            user_id=rows.users.ids[rows.user_rows[row]] if len(rows) else None,
            target=target,
            wishes=tuple(random.permutation(catalog.held_by(target)).tolist()),
            pages=int(random.integers(MOST_PAGES)) + 1,
            kind=KINDS[random.integers(len(KINDS))],
            dice=random.random((MOST_STAGES, 3)),
        )
