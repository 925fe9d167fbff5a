"""From counts of conversations to the dashboard's rates, means and 95% intervals."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from earmark.simulation.metrics import mean_interval, wilson
from earmark.store.reports import Ending

FEWEST_FOR_A_MEAN = 30
"""On fewer successes than this, the normal approximation gives an interval that is too narrow."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Tally:
    """Some conversations. Those still active are counted, but enter no rate."""

    def __init__(self, endings: Sequence[Ending]) -> None:
        self.outcomes: Counter[str] = Counter()
        self.won: Counter[int] = Counter()
        self.left: Counter[int] = Counter()
        for _, outcome, actions, count in endings:
            self.outcomes[outcome] += count
            if outcome == "accepted":
                self.won[actions] += count
            elif outcome in ("quit", "abandoned"):
                self.left[actions] += count
        self.finished = self.outcomes.total() - self.outcomes["active"]

    @property
    def success(self) -> Estimate | None:
        won = self.won.total()
        return Estimate(won / self.finished, *wilson(won, self.finished)) if self.finished else None

    @property
    def turns(self) -> Estimate | None:
        """The mean number of system actions in a success."""
        if self.won.total() < FEWEST_FOR_A_MEAN:
            return None
        return Estimate(*mean_interval(np.repeat(list(self.won), list(self.won.values()))))

    def figures(self, longest: int) -> dict[str, Any]:
        """JSON values. Position `t - 1` of a list is about turn `t`, up to `longest`."""
        span = range(1, longest + 1)
        won = [self.won[turn] for turn in span]
        turns = sum(turn * count for turn, count in self.won.items())
        return {
            "conversations": self.outcomes.total(),
            "finished": self.finished,
            "outcomes": dict(self.outcomes),
            "success": _plain(self.success),
            "turns": _plain(self.turns) or ({"value": turns / sum(won)} if self.won else None),
            "won_by_turn": won,
            "left_by_turn": [self.left[turn] for turn in span],
            "success_by_turn": [count / max(self.finished, 1) for count in accumulate(won)],
        }


def overview(endings: Sequence[Ending], served: Sequence[str]) -> dict[str, Any]:
    """The figures of all the conversations, and of each model against the first served."""
    whole = Tally(endings)
    longest = max([*whole.won, *whole.left], default=0)
    seen = {ending.model for ending in endings}
    names = [name for name in served if name in seen] + sorted(seen.difference(served))
    tallies = [Tally([ending for ending in endings if ending.model == name]) for name in names]
    arms = [
        {
            "model": name,
            **tally.figures(longest),
            "success_gap": _plain(gap(tally.success, tallies[0].success)) if at else None,
            "turns_gap": _plain(gap(tally.turns, tallies[0].turns)) if at else None,
        }
        for at, (name, tally) in enumerate(zip(names, tallies, strict=True))
    ]
    return {**whole.figures(longest), "arms": arms}


def gap(first: Estimate | None, second: Estimate | None) -> Estimate | None:
    """The first less the second, for independent samples: for shares, Newcombe's interval."""
    if first is None or second is None:
        return None
    value = first.value - second.value
    return Estimate(
        value,
        value - math.hypot(first.value - first.low, second.high - second.value),
        value + math.hypot(first.high - first.value, second.value - second.low),
    )


def _plain(estimate: Estimate | None) -> dict[str, float] | None:
    return None if estimate is None else estimate._asdict()
