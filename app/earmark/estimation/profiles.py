"""From a history to what the FM knows of its user."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from earmark.arrays import Floats, Ints, Tensors, totals
from earmark.estimation.terms import HABITS, NEIGHBOURS

NEIGHBOUR_GAINS = np.array([[20], [200], [20]], np.float32)
"""For the first three NEIGHBOURS, closeness is summed, multiplied, and put through log(1 + x)."""
MOST_NEIGHBOURS = 1000
"""A user keeps only this many, so that a conversation holds kilobytes."""
HALF_LIFE = 4
"""As one of the latest, an item counts half when this many have followed it."""


class Profile(NamedTuple):
    """A history, before any calibration weight is applied."""

    history: Ints
    repeats: Floats
    """(REPEATS, history)"""
    whole: Floats
    """Its taste, then its content."""
    latest: Floats
    """The same, of its latest items."""
    habits: Floats
    """(HABITS,) as departures from the usual."""
    near: Ints
    """The items often liked together with it."""
    ties: Floats
    """(NEIGHBOURS, near)"""


class Profiler:
    def __init__(self, tensors: Tensors, sources: Floats, fame: Floats) -> None:
        """`sources` has each item's vector, its content, and a column per habit after the first."""
        self._tensors, self._sources, self._fame = tensors, sources, fame

    def profile(self, history: Ints, weights: Floats) -> Profile:
        whole, latest, habits = self.pooled(history, weights)
        # Habits are held within those that calibration saw.
        least, usual, most = self._tensors["habits"]
        habits = np.minimum(np.maximum(habits, least), most) - usual
        if not len(history):
            habits[1:] = 0
        repeats = np.array([np.ones(len(history), np.float32), np.log(weights)])
        neighbourhood = self._neighbourhood(history, habits.item(0))
        return Profile(history, repeats, whole, latest, habits, *neighbourhood)

    def pooled(self, history: Ints, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """A history's vector, its latest items' and its habits, NaN for what it does not show."""
        anonymous, count, pull = self._tensors["anonymous"], len(history), pulls(weights)
        cut, end = len(anonymous), 1 - len(HABITS)
        shares = np.array([pull, pull * _recency(count), np.ones(count, np.float32)])
        sums = shares @ self._sources.take(history, axis=0)
        total, recent, _ = shares.sum(axis=1).tolist() if count else (1, 1, 0)
        whole, latest = sums[0, :end], sums[1, :end] / math.sqrt(recent)
        whole[:cut] = anonymous + whole[:cut] / math.sqrt(total)
        whole[cut:] /= math.sqrt(whole[cut:] @ whole[cut:]) or 1
        (_, _, late, fresh), (fame, rarity, _, _) = sums[1:, end:].tolist()
        habits = np.full(len(HABITS), np.nan, np.float32)
        habits[0] = math.log1p(count)
        if count:
            habits[1:] = fame / count, rarity / count, late / recent, fresh / recent
        return whole, latest, habits

    def _neighbourhood(self, history: Ints, length: float) -> tuple[Ints, Floats]:
        neighbours, closeness = self._tensors["neighbours"], self._tensors["closeness"]
        known = history.compress(history < len(neighbours))
        items = neighbours.take(known, axis=0).ravel().astype(np.intp)
        close, recency = closeness.take(known, axis=0), _recency(len(known))
        # Each item is summed at one of its places in `items`, which takes no sort and no scan.
        places = np.empty(len(neighbours), np.intp)
        places[items] = np.arange(len(items))
        places = places.take(items)
        total = totals(places, close.ravel())
        recent = totals(places, (close * recency[:, None]).ravel())
        kept = (total > 0).nonzero()[0]
        if len(kept) > MOST_NEIGHBOURS:
            kept = kept.take(total.take(kept).argpartition(-MOST_NEIGHBOURS)[-MOST_NEIGHBOURS:])
        items, ties = items.take(kept), np.empty((len(NEIGHBOURS), len(kept)), np.float32)
        ties[:2] = total.take(kept) / math.sqrt(len(known) or 1)
        ties[2] = recent.take(kept) / math.sqrt(recency.sum() or 1)
        np.log(1 + NEIGHBOUR_GAINS * ties[:3], out=ties[:3])  # Far quicker than log1p.
        ties[3], ties[4] = ties[0] * self._fame.take(items), ties[0] * length
        return items, ties


def pulls(weights: Floats) -> Floats:
    """How much each history item counts. One liking gives 1; repeats add less and less."""
    return np.log2(1 + weights, dtype=np.float32)


@lru_cache(256)
def _recency(count: int) -> Floats:
    """How much each item of a history counts as one of its latest. Callers share the array."""
    ages = np.minimum(np.arange(count - 1, -1, -1, dtype=np.float32), 40 * HALF_LIFE)
    return np.exp2(ages / -HALF_LIFE)
