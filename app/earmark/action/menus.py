"""Scoring questions that show a facet's options."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from earmark.action.moves import Context, Menu, Question
from earmark.action.sample import Candidate, Sample
from earmark.arrays import Floats, Ints, Mask
from earmark.catalog.catalog import Catalog
from earmark.reflection.belief import Belief

SHORTLIST = 5
"""How many facets, the most promising by a quick bound, are scored exactly."""
SKIPPED_FACET = 0.3
"""The factor on a facet's worth for each time that the person has skipped it."""


class MenuScorer:
    def __init__(self, catalog: Catalog, *, lone_option: bool) -> None:
        """Without `lone_option`, a menu of one option becomes a yes/no question."""
        self._catalog, self._lone_option = catalog, lone_option
        # A sum of these tells one set of picks from another, and is exact in a double.
        self._marks = np.random.default_rng(0).integers(1, 2**30, len(catalog.attributes))
        self._blocks: dict[int, csr_array[np.float32]] = {}

    def best(
        self, attributes: Ints, unsettled: Mask, sample: Sample, belief: Belief, context: Context
    ) -> list[Candidate]:
        """The best menu by gain and the best by finish, out of the attributes in doubt."""
        facet_of, chances = self._catalog.facet_of.take(attributes), sample.chances.take(attributes)
        if len(attributes) > context.max_options:
            order = (facet_of + abs(chances - 0.5)).argsort(kind="stable")
            order = order[_places(facet_of.take(order)) < context.max_options]
            attributes, facet_of, chances = attributes[order], facet_of[order], chances[order]
        worth = np.ones(len(self._catalog.facets))
        for facet in context.evidence.skipped_facets:
            worth[facet] *= SKIPPED_FACET
        bounds = np.bincount(facet_of, _surprise(chances) + _surprise(1 - chances), len(worth))
        present = np.bincount(facet_of, minlength=len(worth)).nonzero()[0]
        facets = present[(-bounds * worth).take(present).argsort(kind="stable")[:SHORTLIST]]

        gain, finish = self._outlook(facets, attributes, facet_of, sample, belief, context.k)
        gain, finish = gain * worth[facets], finish * worth[facets]
        return [
            Candidate(
                partial(self._menu, facets.item(at), unsettled, sample, belief, context),
                gain.item(at),
                finish.item(at),
            )
            for at in (int(gain.argmax()), int(finish.argmax()))
        ]

    def _outlook(
        self, facets: Ints, options: Ints, facet_of: Ints, sample: Sample, belief: Belief, k: int
    ) -> tuple[Floats, Floats]:
        """Each facet's gain and finish, from the answer that each sampled item would give."""
        items, size = len(sample.places), len(self._marks)
        line_of = np.full(len(self._catalog.facets), len(facets))
        line_of[facets] = np.arange(len(facets))
        lines = np.full(size, len(facets))
        lines[options] = line_of.take(facet_of)
        cells = lines.take(sample.attributes) * items + sample.owners
        answers = np.bincount(cells, self._marks.take(sample.attributes), (len(facets) + 1) * items)
        answers = answers[: len(facets) * items].astype(np.int64).reshape(-1, items)

        # Sorting by answer, then by weight, puts the list after each answer in order.
        by_weight = (-belief.weights.take(sample.places)).argsort(kind="stable")
        shift = items.bit_length()
        keys = (answers.take(by_weight, axis=1) << shift) + np.arange(items)
        keys.sort(axis=1)
        place = by_weight.take(keys & ((1 << shift) - 1))
        groups = ((keys >> shift) * len(facets) + np.arange(len(facets))[:, None]).ravel()
        starts = _starts(groups).nonzero()[0]
        weights = sample.weights.take(place).ravel()
        masses = np.add.reduceat(weights, starts)
        gain = np.bincount(starts // items, _surprise(masses))

        # A drawn item stands for several of its weight, which take as many places in a list.
        copies = weights / belief.weights.take(sample.places.take(place)).ravel()
        before = copies.cumsum(dtype=np.float64) - copies
        before -= before.take(starts).repeat(np.diff(starts, append=len(weights)))
        listed = np.minimum(np.maximum(k - before, 0) / copies, 1)
        return gain, (weights * listed).reshape(-1, items).sum(axis=1)

    def _menu(
        self, facet: int, unsettled: Mask, sample: Sample, belief: Belief, context: Context
    ) -> Question | Menu:
        """The facet's most telling options, with exact counts, the likeliest first."""
        catalog = self._catalog
        members = catalog.members[facet]
        if len(sample.places) == len(belief.rows):
            playing = sample.attributes[belief.in_play.take(sample.owners)]
            counts = np.bincount(playing, minlength=len(unsettled)).take(members)
        else:
            in_play = np.zeros(len(catalog), np.float32)
            in_play[belief.rows] = belief.in_play
            counts = (self._block(facet) @ in_play).astype(np.intp)
        usable = (unsettled.take(members) & (counts > 0) & (counts < belief.count)).nonzero()[0]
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


def _starts(groups: Ints) -> Mask:
    """Where each run of equal values begins."""
    starts = np.ones(len(groups), np.bool_)
    np.not_equal(groups[1:], groups[:-1], out=starts[1:])
    return starts


def _places(groups: Ints) -> Ints:
    """Each element's place, from zero, in its run of equal values."""
    index = np.arange(len(groups))
    places: Ints = index - np.maximum.accumulate(index * _starts(groups))
    return places
