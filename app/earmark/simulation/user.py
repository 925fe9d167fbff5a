"""The simulated user of the benchmark protocol. It sees only what a client sees."""

import random
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

import numpy as np

from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.dialogue.actions import Action, Said, offered
from earmark.dialogue.requests import Accept, Opening, Pick, Plain, Reply
from earmark.simulation.metrics import ACTIONS, Result

YES, NO, SKIP = Plain(type="yes"), Plain(type="no"), Plain(type="skip")
REJECT, QUIT = Plain(type="reject"), Plain(type="quit")
ALL_OPTIONS = 1000


@dataclass(frozen=True)
class Temper:
    """How a simulated user departs from the truthful one."""

    noise: float = 0.0
    """The chance that an answer is flipped. Among options, one drawn at random is flipped."""
    skip: float = 0.0
    """The chance that a question is skipped."""
    patience: int | None = None
    """How many questions they skip before the next unwelcome one makes them leave."""


TRUTHFUL = Temper()

MIXED = (
    *[TRUTHFUL] * 10,
    *[Temper(noise=0.1)] * 4,
    Temper(skip=0.2),
    Temper(skip=0.5),
    Temper(skip=0.5, patience=3),
    Temper(skip=0.8, patience=2),
    Temper(skip=1.0, patience=2),
    Temper(skip=1.0),
)
"""A population: each conversation draws one of these."""


class SimulatedUser:
    """One person who wants one item, for one conversation."""

    def __init__(
        self,
        catalog: Catalog,
        user_id: str | None,
        target: int,
        seed: str,
        tempers: tuple[Temper, ...] = (TRUTHFUL,),
        max_options: int = ALL_OPTIONS,
        max_turns: int = ACTIONS,
    ) -> None:
        self.target = catalog.items.ids[target]
        self._random = random.Random(seed)
        held = sorted(catalog.attributes.ids[one] for one in catalog.held_by(target).tolist())
        self._held = set(held)
        self.opening = Opening(
            user_id=user_id,
            attributes=[self._random.choice(held)] if held else [],
            max_turns=max_turns,
            max_options=max_options,
            learn=False,
        )
        self.temper = self._random.choice(tempers)
        self._actions = self._questions = self._skips = 0
        self._rank: int | None = None

    def reply(self, said: Said) -> Reply:
        """The reply to an active turn."""
        action = said["action"]
        assert action is not None
        self._actions += 1
        if action["type"] != "recommend":
            return self._answer(action)
        for rank, item in enumerate(action["items"], 1):
            if item["id"] == self.target:
                self._rank = rank
                return Accept(item_id=self.target)
        return REJECT

    def twin(self) -> "SimulatedUser":
        """A user who goes on from here with the same luck, for trying another course."""
        twin = copy(self)
        twin._random = copy(self._random)
        return twin

    def result(self) -> Result:
        """How the conversation went, once it has ended."""
        return Result(self._actions, self._rank, self._questions)

    def _answer(self, action: Action) -> Reply:
        self._questions += 1
        skips, slips, place = (self._random.random() for _ in range(3))
        if skips < self.temper.skip:
            self._skips += 1
            patience = self.temper.patience
            return QUIT if patience is not None and self._skips > patience else SKIP
        shown = offered(action)
        flipped = shown[int(place * len(shown))] if slips < self.temper.noise else None
        picks = [one for one in shown if (one in self._held) != (one == flipped)]
        if action["type"] == "ask":
            return YES if picks else NO
        return Pick(attributes=picks)


def users_for(
    catalog: Catalog,
    rows: Interactions,
    tempers: tuple[Temper, ...] = (TRUTHFUL,),
    *,
    max_options: int = ALL_OPTIONS,
    max_turns: int = ACTIONS,
    limit: int | None = None,
    seed: int = 0,
) -> Iterator[SimulatedUser]:
    """One user per row or, with a `limit`, per row of a random sample.

    A row's user behaves the same in any sample and over any interface, so results pair up.
    """
    chosen = np.arange(len(rows))
    if limit is not None and limit < len(rows):
        chosen = np.sort(np.random.default_rng(seed).choice(chosen, limit, replace=False))
    for row in chosen.tolist():
        user_id, target = rows.users.ids[rows.user_rows[row]], rows.item_rows.item(row)
        yield SimulatedUser(
            catalog, user_id, target, f"{seed}:{row}", tempers, max_options, max_turns
        )
