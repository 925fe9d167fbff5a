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
POOL = 512
"""Contradicted items join the belief, the least contradicted first, while it is no larger."""

# An item's faults. The lowest bit is for holding an option that was met with "none of these",
# which sends it back but is no miss. A false wish is as rare as two wrong answers.
_DECLINED, _SLIP, _FALSE_WISH = 1, 2, 4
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
        least = int(faults.min())
        if least > worst:
            return None
        reach = least
        size = count = int(np.count_nonzero(faults == least))
        step = _DECLINED if evidence.declined else _SLIP
        for wider in range(least + step, worst + 1, step):
            more = int(np.count_nonzero(faults <= wider))
            if size >= k and more > POOL:
                break
            reach, size = wider, more
        rows = (faults <= reach).nonzero()[0]
        faults = faults.take(rows)

        logits = prior(rows)
        if evidence.volunteered:
            # Someone who names one attribute names each of an item's n with probability 1 / n.
            logits -= len(evidence.volunteered) * self._log_sizes.take(rows)
        if evidence.unpicked:
            logits += math.log(UNPICKED) * self._unpicked(evidence, rows)
        if size > count:
            logits += fault_table(worst).take(faults)
        logits -= logits.max()
        np.maximum(logits, _FLOOR, out=logits)
        weights = np.exp(logits)
        weights /= weights.sum()
        if size > count:
            logits += np.minimum(faults, _SLIP) * np.float32(2 * _FLOOR)
        return Belief(rows, weights, faults == least, largest(logits, k), count)

    def _faults(self, evidence: Evidence) -> tuple[Ints, int]:
        """(items,) each item's faults, and the most possible. An ineligible item has more."""
        catalog = self._catalog
        wishes = evidence.volunteered + evidence.picked
        answers = len(evidence.affirmed) + len(evidence.denied)
        worst = _FALSE_WISH * len(wishes) + _SLIP * answers + _DECLINED
        # Narrow integers keep these passes over the whole catalogue cheap.
        faults = (~evidence.eligible(catalog)).astype(np.min_scalar_type(2 * worst + 1))
        faults *= (worst + 1) // _SLIP
        faults += _FALSE_WISH // _SLIP * len(wishes) + len(evidence.affirmed)
        for group in (*wishes, *wishes, *evidence.affirmed):
            faults -= catalog.holds_any(group).view(np.uint8)
        for attribute in evidence.denied:
            faults += catalog.holds(attribute).view(np.uint8)
        faults += faults
        for group in evidence.declined:
            faults |= catalog.holds_any(group).view(np.uint8)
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
def fault_table(worst: int) -> Floats:
    """The log-likelihood of each number of faults up to `worst`, over the kinds of people.

    One slip makes the careless kind likelier, so a second one costs an item less than the first.
    """
    wrong = (np.arange(worst + 1) + 1) // _SLIP
    kinds = [
        math.log(share) + wrong * math.log(rate) + (wrong[-1] - wrong) * math.log1p(-rate)
        for rate, share in ERROR_RATES
    ]
    table: Floats = np.logaddexp.reduce(kinds).astype(np.float32)
    return table
