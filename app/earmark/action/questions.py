"""Which questions are worth asking under a belief."""

from typing import NamedTuple

import numpy as np
from scipy.special import entr

from earmark.action.moves import Context, Menu, Question, Questions
from earmark.arrays import Floats, Ints, largest
from earmark.catalog.catalog import Catalog
from earmark.reflection.belief import Belief

SHORTLIST = 8
"""How many yes/no questions are looked at closely."""
LOOKAHEAD_ITEMS = 512
"""How many of the likeliest items that look is taken on."""
SKIPPED_FACET = 0.3
"""The factor on a facet's worth each time the person skips it."""

_BITS = 1 / np.log(2)


class Candidate(NamedTuple):
    move: Question | Menu
    gain: float
    """The expected information in the answer, in bits."""
    finish: float
    """The chance that the list after the answer holds the wanted item."""


class QuestionScorer:
    """Finds the most informative question, and the one that best sets up the next list."""

    def __init__(self, catalog: Catalog, questions: Questions) -> None:
        self._catalog = catalog
        self._transposed = catalog.by_attribute.T
        self._questions = questions
        facets = catalog.facets
        listed = [
            questions == "enumerated" or (questions == "auto" and len(facet.values) > 2)
            for facet in facets
        ]
        self._listed = np.array(listed, np.bool_)[catalog.facet_of]
        self._single = np.array([facet.kind != "multi" for facet in facets], np.bool_)
        self._askable = np.ones(len(catalog.attributes), np.bool_)
        for facet, members, in_list in zip(facets, catalog.members, listed, strict=True):
            if facet.kind == "flag" and not in_list:
                self._askable[members[1:]] = False  # "Do you want it not vegan?"
        # A sum of these tells one set of picks from another, and is exact in a double.
        self._marks = np.random.default_rng(0).integers(1, 2**36, len(catalog.attributes))

    def best(self, belief: Belief, ranked: Ints, context: Context) -> list[Candidate]:
        """The best question by gain and the best by finish; none when no answer is in doubt.

        `ranked` holds the first LOOKAHEAD_ITEMS items in the order of showing.
        """
        counts = self._transposed @ belief.in_play.astype(np.float32)
        in_doubt = (counts > 0) & (counts < np.count_nonzero(belief.in_play))
        in_doubt &= self._askable & ~context.evidence.settled(self._catalog)
        attributes = np.flatnonzero(in_doubt)
        if not len(attributes):
            return []
        chances = (self._transposed @ belief.weights)[attributes].clip(0, 1)
        gains = (entr(chances) + entr(1 - chances)) * _BITS
        weights = belief.weights[ranked]

        found: list[Candidate] = []
        listed = self._listed[attributes]
        if not listed.all():
            found += self._yes_no(attributes[~listed], gains[~listed], ranked, weights, context.k)
        if listed.any():
            menus = attributes[listed], chances[listed], gains[listed]
            found += self._menus(*menus, counts, ranked, weights, context)
        return [max(found, key=lambda one: one.gain), max(found, key=lambda one: one.finish)]

    def _yes_no(
        self, attributes: Ints, gains: Floats, ranked: Ints, weights: Floats, k: int
    ) -> list[Candidate]:
        shortlist = largest(gains, SHORTLIST)
        chosen = attributes[shortlist].tolist()
        top = ranked[: 8 * k]
        held = np.array([self._catalog.holds(one)[top] for one in chosen])
        yes_rank = held.cumsum(axis=1)
        rank = np.where(held, yes_rank, np.arange(1, len(top) + 1) - yes_rank)
        finish = (rank <= k) @ weights[: len(top)]
        return [
            Candidate(Question(chosen[at]), gains.item(shortlist[at]), finish.item(at))
            for at in (0, int(finish.argmax()))
        ]

    def _menus(
        self,
        attributes: Ints,
        chances: Floats,
        gains: Floats,
        counts: Floats,
        ranked: Ints,
        weights: Floats,
        context: Context,
    ) -> list[Candidate]:
        catalog = self._catalog
        # Each facet shows its most informative options.
        facet_of = catalog.facet_of[attributes]
        order = np.lexsort((-gains, facet_of))
        order = order[_places(facet_of[order]) < context.max_options]
        shown, chances = attributes[order], chances[order]
        facets, column = np.unique(facet_of[order], return_inverse=True)

        # The answer that each likely item would give to each facet's question.
        marks, columns = np.zeros(len(catalog.attributes)), np.zeros(len(catalog.attributes), int)
        marks[shown], columns[shown] = self._marks[shown], column
        held = catalog.matrix[ranked]
        cells = columns[held.indices] * len(ranked) + np.arange(len(ranked)).repeat(
            np.diff(held.indptr)
        )
        answers = np.bincount(cells, marks[held.indices], len(facets) * len(ranked))
        answers = answers.astype(np.int64).reshape(len(facets), len(ranked))

        # Sorting by answer, then by rank, puts each answer's future list in order.
        keys = np.sort(answers * LOOKAHEAD_ITEMS + np.arange(len(ranked)), axis=1)
        groups = (keys // LOOKAHEAD_ITEMS * len(facets) + np.arange(len(facets))[:, None]).ravel()
        places = _places(groups)
        sorted_weights = weights[keys % LOOKAHEAD_ITEMS]
        finish = (sorted_weights * (places < context.k).reshape(keys.shape)).sum(axis=1)
        starts = np.flatnonzero(places == 0)
        masses = np.add.reduceat(sorted_weights.ravel(), starts) / weights.sum()
        gain = np.bincount(starts // len(ranked), entr(masses)) * _BITS

        # Where an item holds one value, the gain over the whole belief has a closed form.
        rest = (1 - np.bincount(column, chances)).clip(0)
        exact = (np.bincount(column, entr(chances)) + entr(rest)) * _BITS
        gain = np.where(self._single[facets], exact, gain)
        for facet in context.evidence.skipped_facets:
            gain[facets == facet] *= SKIPPED_FACET
            finish[facets == facet] *= SKIPPED_FACET

        def candidate(at: int) -> Candidate:
            options = shown[column == at]
            if catalog.facets[facets[at]].kind == "range":
                options = np.sort(options)
            else:
                options = options[np.argsort(-chances[column == at], kind="stable")]
            move: Question | Menu = Menu(options.tolist(), counts[options].astype(int).tolist())
            if len(options) == 1 and self._questions == "auto":
                move = Question(options.item())
            return Candidate(move, gain.item(at), finish.item(at))

        return [candidate(at) for at in dict.fromkeys([int(gain.argmax()), int(finish.argmax())])]


def _places(groups: Ints) -> Ints:
    """Each element's place, from zero, in its run of equal values."""
    index = np.arange(len(groups))
    starts = np.ones(len(groups), np.bool_)
    np.not_equal(groups[1:], groups[:-1], out=starts[1:])
    places: Ints = index - np.maximum.accumulate(index * starts)
    return places
