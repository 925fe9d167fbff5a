"""A belief, cut down to a size at which scoring questions is cheap."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from earmark.action.moves import Menu, Question
from earmark.arrays import Floats, Ints, Mask, totals
from earmark.catalog.catalog import Catalog
from earmark.reflection.belief import Belief

DRAWS = 256
"""A belief of over twice as many items is scored on this many evenly spaced draws by weight."""


class Candidate(NamedTuple):
    """A question, and what it is worth."""

    gain: float
    """The expected information in the answer, in bits."""
    make: Callable[[], Question | Menu]
    """A menu's options are worked out only if it is asked."""
    attribute: int | None = None
    """Of a yes/no question."""


class Sample(NamedTuple):
    in_play: Mask
    weights: Floats
    """With `in_play`: of each sampled item."""
    owners: Ints
    attributes: Ints
    """With `owners`: each attribute of each sampled item."""
    chances: Floats
    """(attributes,) the probability that the wanted item holds it."""
    counts: Ints
    """(attributes,) how many of the sampled items in play hold it."""
    playing: int
    """How many of the sampled items are in play."""


def sample_of(catalog: Catalog, belief: Belief) -> Sample:
    rows, weights, in_play, playing = belief.rows, belief.weights, belief.in_play, belief.playing
    if len(rows) > 2 * DRAWS:
        # An item of weight 1 / DRAWS or more is sure to be drawn, and keeps its own weight.
        ticks = weights.cumsum(dtype=np.float64)
        drawn = np.zeros(len(rows), np.bool_)
        drawn[ticks.searchsorted((np.arange(DRAWS) + 0.5) * (ticks[-1] / DRAWS))] = True
        places = drawn.nonzero()[0]
        rows, in_play = rows.take(places), in_play.take(places)
        weights = np.maximum(weights.take(places), 1 / DRAWS)
        weights /= weights.sum()
        playing = int(np.count_nonzero(in_play))

    owners, attributes = catalog.holdings(rows)
    size = len(catalog.attributes)
    chances = totals(attributes, weights.take(owners), size)
    counted = attributes if playing == len(rows) else attributes[in_play.take(owners)]
    counts = np.bincount(counted, minlength=size)
    return Sample(in_play, weights, owners, attributes, chances, counts, playing)


def bits(chance: float) -> float:
    """The entropy of a yes or no."""
    if not 0 < chance < 1:
        return 0.0
    return -chance * math.log2(chance) - (1 - chance) * math.log2(1 - chance)
