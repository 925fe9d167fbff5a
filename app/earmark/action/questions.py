"""Which questions are worth asking under a belief."""

from functools import partial

import numpy as np

from earmark.action.menus import MenuScorer
from earmark.action.moves import Context, Question, Questions, shows_options
from earmark.action.sample import Candidate, bits, sample_of
from earmark.catalog.catalog import Catalog
from earmark.reflection.belief import Belief


class QuestionScorer:
    def __init__(self, catalog: Catalog, questions: Questions) -> None:
        self._catalog = catalog
        self._menus = MenuScorer(catalog, lone_option=questions == "enumerated")
        listed = [shows_options(facet, questions) for facet in catalog.facets]
        self._listed = np.array(listed, np.bool_)[catalog.facet_of]
        self._yes_no = ~self._listed
        for facet, members in zip(catalog.facets, catalog.members, strict=True):
            if facet.kind == "flag":
                self._yes_no[members[1:]] = False  # Ask "vegan?", and never "not vegan?".
        self._any_yes_no, self._any_listed = bool(self._yes_no.any()), any(listed)

    def best(self, belief: Belief, context: Context) -> Candidate | None:
        """The most informative question; None when no answer is in doubt."""
        sample = sample_of(self._catalog, belief)
        unsettled = ~context.evidence.settled(self._catalog)
        in_doubt = unsettled & (sample.counts > 0) & (sample.counts < sample.playing)
        found: list[Candidate] = []
        if self._any_yes_no and len(attributes := (in_doubt & self._yes_no).nonzero()[0]):
            evenest = attributes.item(abs(sample.chances.take(attributes) - 0.5).argmin())
            found.append(Candidate(bits(sample.chances.item(evenest)), partial(Question, evenest)))
        if self._any_listed and len(attributes := (in_doubt & self._listed).nonzero()[0]):
            found.append(self._menus.best(attributes, unsettled, sample, belief, context))
        return max(found, key=lambda one: one.gain, default=None)
