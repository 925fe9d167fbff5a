"""Which questions are worth asking under a belief."""

from typing import NamedTuple

import numpy as np

from earmark.action.menus import MenuScorer
from earmark.action.moves import Context, Question, Questions
from earmark.action.sample import Candidate, Sample, bits, sample_of
from earmark.arrays import Floats, Ints, largest
from earmark.catalog.catalog import Catalog
from earmark.reflection.belief import Belief

SHORTLIST = 8
"""How many of the most informative yes/no questions are tried as finishers."""


class Best(NamedTuple):
    informative: Candidate
    finisher: Candidate
    """The question that best sets up the next list."""


class QuestionScorer:
    def __init__(self, catalog: Catalog, questions: Questions) -> None:
        self._catalog = catalog
        self._menus = MenuScorer(catalog, lone_option=questions == "enumerated")
        listed = [
            questions == "enumerated" or (questions == "auto" and len(facet.values) > 2)
            for facet in catalog.facets
        ]
        self._listed = np.array(listed, np.bool_)[catalog.facet_of]
        self._yes_no = ~self._listed
        for facet, members in zip(catalog.facets, catalog.members, strict=True):
            if facet.kind == "flag":
                self._yes_no[members[1:]] = False  # Ask "vegan?", and never "not vegan?".
        self._kinds = bool(self._yes_no.any()), any(listed)

    def best(self, belief: Belief, context: Context) -> Best | None:
        """None when the items in play would all answer every question alike."""
        sample = sample_of(self._catalog, belief)
        unsettled = ~context.evidence.settled(self._catalog)
        in_doubt = sample.divides & unsettled
        found: list[Candidate] = []
        if self._kinds[0] and len(attributes := (in_doubt & self._yes_no).nonzero()[0]):
            found += self._questions(attributes, sample, belief, context.k)
        if self._kinds[1] and len(attributes := (in_doubt & self._listed).nonzero()[0]):
            found += self._menus.best(attributes, unsettled, sample, belief, context)
        if not found:
            return None
        return Best(max(found, key=lambda one: one.gain), max(found, key=lambda one: one.finish))

    def _questions(
        self, attributes: Ints, sample: Sample, belief: Belief, k: int
    ) -> list[Candidate]:
        chances: Floats = sample.chances.take(attributes)
        chosen = attributes.take(largest(-abs(chances - 0.5), SHORTLIST)).tolist()
        top = belief.rows.take(belief.order)
        held = np.array([self._catalog.holds(one).take(top) for one in chosen])
        yes_rank = held.cumsum(axis=1)
        rank = np.where(held, yes_rank, np.arange(1, len(top) + 1) - yes_rank)
        finish = (rank <= k) @ belief.weights.take(belief.order)
        return [
            Candidate(Question(chosen[at]), bits(sample.chances.item(chosen[at])), finish.item(at))
            for at in (0, int(finish.argmax()))
        ]
