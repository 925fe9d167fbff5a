"""The belief: the FM's prior times the likelihood of everything that the person has said.

It is worked out afresh at each turn, and only for the items that fit best. So a turn gets cheaper
as the conversation narrows, and a conversation keeps no array per item.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from earmark.arrays import Floats, Ints, Mask, largest, totals
from earmark.catalog.catalog import Catalog
from earmark.reflection.evidence import Evidence

ERROR_RATES = ((0.004, 0.75), (0.1, 0.25))
"""Kinds of people: how often an answer of theirs disagrees with the tags, and their share."""
UNPICKED = 0.05
"""The factor for each option that an item holds and the person left unpicked."""
POOL = 2048
"""Contradicted items join the belief, the least contradicted first, while it is no larger..."""
REACH = 2
"""... and they contradict at most this many answers more than the items in play."""

# An item's faults. The lowest bit is for holding an option that was met with "none of these",
# which sends it back but is no miss. A false pick is as rare as two wrong answers, and a false
# wish, which the person brought up, as four.
_DECLINED, _SLIP, _FALSE_PICK, _FALSE_WISH = 1, 2, 4, 8
_FLOOR = -60.0
"""The least log-weight, so that none rounds to zero."""


class Belief(NamedTuple):
    rows: Ints
    """The items that it covers, in the catalogue's order. The other arrays follow this one."""
    weights: Floats
    """The probability that each is the one wanted."""
    in_play: Mask
    """Those that fit what was said best: with a truthful person, those that fit all of it."""
    order: Ints
    """The places of the next list's items: consistent ones first, then by weight."""
    playing: int
    """How many are in play."""
    entropy: float
    """Of the weights, in bits."""
    doubt: float
    """The probability that the wanted item is not in play."""

    @property
    def list_mass(self) -> float:
        """The probability that it is in the next list."""
        return float(sum(self.weights.take(self.order).tolist()))


class Likelihood:
    """How likely each item makes the evidence."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._log_sizes = np.log(np.maximum(catalog.sizes, 1), dtype=np.float32)

    def belief(self, prior: Callable[[Ints], Floats], evidence: Evidence, k: int) -> Belief | None:
        """The posterior, over at least `k` items if there are so many; None if there is none.

        `prior` gives a new array of some items' log-probabilities.
        """
        faults, worst = self._faults(evidence)
        least = faults.item(faults.argmin())
        if least > worst:
            return None
        step = _DECLINED if evidence.declined else _SLIP
        reach = least + REACH * _SLIP
        while np.count_nonzero(pool := faults <= min(reach, worst)) > POOL and reach > least:
            reach -= step
        while np.count_nonzero(pool) < k and reach < worst:
            reach += step
            pool = faults <= min(reach, worst)
        rows = pool.nonzero()[0]
        faults = faults.take(rows).astype(np.intp)
        likelihoods, demotions = _fault_tables(worst)
        in_play = faults == least
        count, doubt = int(np.count_nonzero(in_play)), 0.0

        logits = prior(rows)
        if evidence.volunteered:
            # Someone who names one attribute names each of an item's n with probability 1 / n.
            logits -= len(evidence.volunteered) * self._log_sizes.take(rows)
        if evidence.unpicked:
            logits += math.log(UNPICKED) * self._unpicked(evidence, rows)
        if len(rows) > count:
            logits += likelihoods.take(faults)
        logits -= logits[logits.argmax()]
        np.maximum(logits, _FLOOR, out=logits)
        weights = np.exp(logits)
        total = float(weights.sum())
        weights /= total
        entropy = (math.log(total) - float(weights.dot(logits))) / math.log(2)
        if len(rows) > count:
            logits += demotions.take(faults)
            doubt = 1 - float(weights.dot(in_play.astype(np.float32)))
        return Belief(rows, weights, in_play, largest(logits, k), count, entropy, doubt)

    def _faults(self, evidence: Evidence) -> tuple[Ints, int]:
        """(items,) each item's faults, and the most possible. An ineligible item has more."""
        catalog = self._catalog
        claims = (
            (evidence.volunteered, _FALSE_WISH),
            (evidence.picked, _FALSE_PICK),
            (evidence.affirmed, _SLIP),
        )
        lacking_all = sum(len(groups) * weight for groups, weight in claims)
        worst = lacking_all + _SLIP * len(evidence.denied) + _DECLINED
        # Narrow integers keep these passes over the whole catalogue cheap.
        kind = np.min_scalar_type(2 * worst + 1)
        faults = (~evidence.eligible(catalog)).view(np.uint8).astype(kind, copy=False)
        faults *= worst + 1
        faults += lacking_all
        for groups, weight in claims:
            for group in groups:
                faults -= catalog.marks(group, weight)
        for attribute in evidence.denied:
            faults += catalog.marks((attribute,), _SLIP)
        for group in evidence.declined:
            faults |= catalog.marks(group, _DECLINED)
        return faults, worst

    def _unpicked(self, evidence: Evidence, rows: Ints) -> Floats:
        """How many unpicked options each of the items holds."""
        marked = np.zeros(len(self._catalog.attributes), np.float32)
        marked.put(evidence.unpicked, 1)
        if 4 * len(rows) > len(self._catalog):
            return (self._catalog.matrix @ marked).take(rows)
        places, attributes = self._catalog.holdings(rows)
        return totals(places, marked.take(attributes), len(rows))


@cache
def _fault_tables(worst: int) -> tuple[Floats, Floats]:
    """For each number of faults: its log-likelihood, and what sends it behind those with none.

    One slip makes the careless kind likelier, so a second one costs an item less than the first.
    """
    faults = np.arange(worst + 1)
    wrong = (faults + 1) // _SLIP
    kinds = [
        math.log(share) + wrong * math.log(rate) + (wrong[-1] - wrong) * math.log1p(-rate)
        for rate, share in ERROR_RATES
    ]
    demotions = np.minimum(faults, _SLIP) * 2 * _FLOOR
    return np.logaddexp.reduce(kinds).astype(np.float32), demotions.astype(np.float32)
