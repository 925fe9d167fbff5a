"""Scoring questions that show a facet's options."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from earmark.action.moves import Context, Menu, Question
from earmark.action.sample import Candidate, Sample
from earmark.arrays import Floats, Ints, Mask, totals
from earmark.catalog.catalog import Catalog
from earmark.reflection.belief import Belief

SHORTLIST = 5
"""How many facets, the most promising by a quick bound, are scored exactly."""
SKIPPED_FACET = 0.3
"""The factor on a facet's worth for each time that the person has skipped it."""
_ANSWERS = 4096
"""Sums of marks are taken modulo this, so two different answers seldom count as one."""


class MenuScorer:
    def __init__(self, catalog: Catalog, *, lone_option: bool) -> None:
        """Without `lone_option`, a menu of one option becomes a yes/no question."""
        self._catalog, self._lone_option = catalog, lone_option
        # A set of picks is known by the sum of its options' marks.
        self._marks = np.random.default_rng(0).integers(1, _ANSWERS, len(catalog.attributes)) * 1.0
        self._blocks: dict[int, csr_array[np.float32]] = {}

    def best(
        self, attributes: Ints, unsettled: Mask, sample: Sample, belief: Belief, context: Context
    ) -> Candidate:
        """The most informative menu, out of the attributes in doubt."""
        facet_of, chances = self._catalog.facet_of.take(attributes), sample.chances.take(attributes)
        if len(attributes) > context.max_options:
            order = (facet_of + abs(chances - 0.5)).argsort(kind="stable")
            order = order[_places(facet_of.take(order)) < context.max_options]
            attributes, facet_of, chances = attributes[order], facet_of[order], chances[order]
        worth = np.ones(len(self._catalog.facets))
        for facet in context.evidence.skipped_facets:
            worth[facet] *= SKIPPED_FACET
        bounds = totals(facet_of, _surprise(chances) + _surprise(1 - chances), len(worth))
        present = np.bincount(facet_of, minlength=len(worth)).nonzero()[0]
        facets = present[(-bounds * worth).take(present).argsort(kind="stable")[:SHORTLIST]]

        gains = self._gains(facets, attributes, facet_of, sample) * worth[facets]
        facet = facets.item(gains.argmax())
        menu = partial(self._menu, facet, unsettled, sample, belief, context)
        return Candidate(float(gains.max()), menu)

    def _gains(self, facets: Ints, options: Ints, facet_of: Ints, sample: Sample) -> Floats:
        """The entropy of each facet's answer, from the answer that each sampled item gives."""
        count, items = len(facets), len(sample.weights)
        line_of = np.full(len(self._catalog.facets), count)
        line_of[facets] = np.arange(count)
        lines = np.full(len(self._marks), count * items)  # The last line takes all else.
        lines[options] = line_of.take(facet_of) * items
        cells = lines.take(sample.attributes) + sample.owners
        sums = totals(cells, self._marks.take(sample.attributes), (count + 1) * items)
        answers = sums[: count * items].astype(np.intp).reshape(count, items) & (_ANSWERS - 1)
        answers += np.arange(0, count * _ANSWERS, _ANSWERS)[:, None]
        masses = totals(answers.ravel(), np.concatenate([sample.weights] * count))
        given = (masses > 0).nonzero()[0]
        return totals(given // _ANSWERS, _surprise(masses.take(given)), count)

    def _menu(
        self, facet: int, unsettled: Mask, sample: Sample, belief: Belief, context: Context
    ) -> Question | Menu:
        """The facet's most telling options, with exact counts, the likeliest first."""
        catalog = self._catalog
        members = catalog.members[facet]
        if len(sample.weights) == len(belief.rows):
            counts = sample.counts.take(members)
        else:
            in_play = np.zeros(len(catalog), np.float32)
            in_play[belief.rows] = belief.in_play
            counts = (self._block(facet) @ in_play).astype(np.intp)
        usable = (unsettled.take(members) & (counts > 0) & (counts < belief.playing)).nonzero()[0]
        chances = sample.chances.take(members)
        usable = usable[np.lexsort((-counts[usable], abs(chances[usable] - 0.5)))]
        shown = np.sort(usable[: context.max_options])
        if catalog.facets[facet].kind != "range":
            shown = shown[np.lexsort((-counts[shown], -chances[shown]))]
        if len(shown) == 1 and not self._lone_option:
            return Question(members.item(shown[0]))
        return Menu(members[shown].tolist(), counts[shown].tolist())

    def _block(self, facet: int) -> "csr_array[np.float32]":
        """(the facet's values, items)"""
        if facet not in self._blocks:
            columns = self._catalog.by_attribute[:, self._catalog.members[facet]]
            self._blocks[facet] = csr_array(columns.T)
        return self._blocks[facet]


def _surprise(chances: Floats) -> Floats:
    """Each outcome's term of an entropy, in bits."""
    terms: Floats = -chances * np.log2(np.maximum(chances, 1e-12))
    return np.maximum(terms, 0)


def _places(groups: Ints) -> Ints:
    """Each element's place, from zero, among the equal values of a sorted array."""
    return np.arange(len(groups)) - groups.searchsorted(groups)
