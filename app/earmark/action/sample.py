"""A belief, cut down to a size at which scoring questions is cheap."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from earmark.action.moves import Menu, Question
from earmark.arrays import Floats, Ints, Mask
from earmark.catalog.catalog import Catalog
from earmark.reflection.belief import Belief

DRAWS = 512
"""A larger belief is scored on this many evenly spaced draws by weight."""


class Candidate(NamedTuple):
    """A question, and what it is worth."""

    move: Question | Callable[[], Question | Menu]
    """A menu is made only if it is chosen."""
    gain: float
    """The expected information in the answer, in bits."""
    finish: float
    """The chance that the list after the answer holds the wanted item."""

    def made(self) -> Question | Menu:
        return self.move if isinstance(self.move, Question) else self.move()


class Sample(NamedTuple):
    places: Ints
    """Of the sampled items, in the belief."""
    weights: Floats
    owners: Ints
    attributes: Ints
    """With `owners`: each attribute of each sampled item."""
    chances: Floats
    """(attributes,) the probability that the wanted item holds it."""
    divides: Mask
    """(attributes,) some sampled items in play hold it, and some do not."""


def sample_of(catalog: Catalog, belief: Belief) -> Sample:
    places, weights, in_play = np.arange(len(belief.rows)), belief.weights, belief.in_play
    if len(places) > DRAWS:
        # An item of weight 1 / DRAWS or more is sure to be drawn, and keeps its own weight.
        ticks = (weights.cumsum(dtype=np.float64) * DRAWS + 0.5).astype(np.int32)
        drawn = np.empty(len(ticks), np.bool_)
        drawn[0] = ticks[0] > 0
        np.not_equal(ticks[1:], ticks[:-1], out=drawn[1:])
        drawn[belief.order] = True
        places = drawn.nonzero()[0]
        weights = np.maximum(weights.take(places), 1 / DRAWS)
        weights[places.searchsorted(belief.order)] = belief.weights.take(belief.order)
        weights /= weights.sum()
        in_play = in_play.take(places)

    owners, attributes = catalog.holdings(belief.rows.take(places))
    size = len(catalog.attributes)
    chances = np.bincount(attributes, weights.take(owners), size)
    playing = np.count_nonzero(in_play)
    counted = attributes if playing == len(places) else attributes[in_play.take(owners)]
    counts = np.bincount(counted, minlength=size)
    return Sample(places, weights, owners, attributes, chances, (counts > 0) & (counts < playing))


def bits(chance: float) -> float:
    """The entropy of a yes or no."""
    if not 0 < chance < 1:
        return 0.0
    return -chance * math.log2(chance) - (1 - chance) * math.log2(1 - chance)
