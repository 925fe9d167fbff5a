"""The belief: the FM's prior times the likelihood of everything that the person has said."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from earmark.arrays import Floats, Ints, Mask, largest
from earmark.catalog.catalog import Catalog
from earmark.reflection.evidence import Evidence, Group

ERROR_RATES = ((0.004, 0.75), (0.1, 0.25))
"""Kinds of people: how often an answer of theirs disagrees with the tags, and their share."""
FALSE_WISH = 0.02
"""The chance that a volunteered or picked attribute is one that the wanted item lacks."""
UNPICKED = 0.05
"""The factor for each option that an item holds and the person left unpicked."""

_FLOOR = -60.0
"""The least log-weight, so that no eligible item's weight rounds to zero."""


@dataclass(frozen=True, slots=True)
class Belief:
    weights: Floats
    """(items,) the probability that each is the one; zero exactly where it is not eligible."""
    tiers: tuple[Mask, ...]
    """Nested sets of items, shown in this order. The last holds every eligible item."""
    entropy: float
    """In bits."""

    @property
    def in_play(self) -> Mask:
        """The items that fit what was said best. There is at least one."""
        return self.tiers[0]

    def ranked(self, count: int) -> Ints:
        """The first `count` items in the order of showing: by tier, then by weight."""
        rows = np.flatnonzero(self.in_play)
        order = rows[largest(self.weights[rows], count)]
        for inner, outer in zip(self.tiers, self.tiers[1:], strict=False):
            if len(order) == count:
                break
            rows = np.flatnonzero(outer & ~inner)
            order = np.append(order, rows[largest(self.weights[rows], count - len(order))])
        return order


class Likelihood:
    """How likely each item makes the evidence."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._log_sizes = np.log(np.maximum(catalog.sizes, 1), dtype=np.float32)
        holders = np.diff(catalog.by_attribute.indptr) + 1.0
        self._share_of_all = holders / max(holders.sum(), 1)
        self._share_of_facet = holders / np.bincount(catalog.facet_of, holders)[catalog.facet_of]

    def belief(self, logits: Floats, evidence: Evidence) -> Belief | None:
        """The posterior, reusing the prior's array; None when no item is eligible."""
        catalog = self._catalog
        eligible = evidence.eligible(catalog)
        if not eligible.any():
            return None

        consistent = eligible.copy()
        if evidence.volunteered:
            # Someone who names one attribute names each of an item's n with probability 1 / n.
            logits -= len(evidence.volunteered) * self._log_sizes
        for group in evidence.volunteered:
            consistent &= self._wish(logits, group, self._share_of_all)
        for group in evidence.picked:
            consistent &= self._wish(logits, group, self._share_of_facet)
        if evidence.unpicked:
            factors = np.zeros(len(catalog.attributes), np.float32)
            factors[np.array(evidence.unpicked)] = math.log(UNPICKED)
            logits += catalog.matrix @ factors

        tiers = [consistent, eligible]
        if answers := len(evidence.affirmed) + len(evidence.denied) + len(evidence.declined):
            slips = np.zeros(len(catalog), np.int16)
            for group in evidence.affirmed:
                slips += ~catalog.holds_any(group)
            for attribute in evidence.denied:
                slips += catalog.holds(attribute)
            consistent &= slips == 0
            if evidence.declined:
                for group in evidence.declined:
                    slips += catalog.holds_any(group)
                tiers.insert(0, consistent & (slips == 0))
            logits += slip_table(answers).take(slips)

        logits -= np.where(eligible, logits, -np.inf).max()
        np.clip(logits, _FLOOR, 0, out=logits)
        weights = np.exp(logits)
        weights *= eligible
        total = float(weights.sum())
        weights /= total
        entropy = (math.log(total) - float(weights @ logits)) / math.log(2)
        return Belief(weights, tuple(tier for tier in tiers if tier.any()), entropy)

    def _wish(self, logits: Floats, group: Group, shares: Floats) -> Mask:
        """Weigh a wish. A false one is likelier to name a common attribute than a rare one."""
        holds = self._catalog.holds_any(group)
        logits += ~holds * np.float32(math.log(FALSE_WISH * sum(map(shares.item, group))))
        return holds


@cache
def slip_table(answers: int) -> Floats:
    """The log-likelihood of 0, 1, ... `answers` wrong answers, over the kinds of people.

    One slip makes the careless kind likelier, so a second one costs an item less than the first.
    """
    wrong = np.arange(answers + 1)
    kinds = [
        math.log(share) + wrong * math.log(rate) + (answers - wrong) * math.log1p(-rate)
        for rate, share in ERROR_RATES
    ]
    table: Floats = np.logaddexp.reduce(kinds).astype(np.float32)
    return table
