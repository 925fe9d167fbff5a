"""Which questions are worth asking under a belief."""

from functools import partial

import numpy as np

from earmark.action.menus import MenuScorer
from earmark.action.moves import Context, Question, Questions, shows_options
from earmark.action.sample import Candidate, bits, sample_of
from earmark.arrays import Floats, Mask
from earmark.catalog.catalog import Catalog
from earmark.reflection.belief import Belief

MOST_DENSE = 64, 1 << 20
"""Up to so many attributes and cells, yes/no questions are scored exactly, on a dense matrix."""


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
        width, (widest, cells) = len(catalog.attributes), MOST_DENSE
        small = width <= widest and width * len(catalog) <= cells
        self._dense = catalog.matrix.toarray() if small and not self._any_listed else None

    def best(self, belief: Belief, context: Context) -> Candidate | None:
        """The most informative question; None when no answer is in doubt."""
        unsettled = ~context.evidence.settled(self._catalog)
        if self._dense is not None:
            return _exact_best(self._dense, unsettled & self._yes_no, belief)
        sample = sample_of(self._catalog, belief)
        in_doubt = unsettled & (sample.counts > 0) & (sample.counts < sample.playing)
        best = _evenest(in_doubt & self._yes_no, sample.chances) if self._any_yes_no else None
        if self._any_listed and len(attributes := (in_doubt & self._listed).nonzero()[0]):
            menu = self._menus.best(attributes, unsettled, sample, belief, context)
            best = menu if best is None or menu.gain > best.gain else best
        return best


def _exact_best(matrix: Floats, askable: Mask, belief: Belief) -> Candidate | None:
    held = matrix.take(belief.rows, axis=0)
    chances = belief.weights.dot(held)
    best = _evenest(askable, chances)
    # Were the items in play all to answer alike, only the others could add doubt to the answer.
    if best is None or best.gain > bits(min(belief.doubt + 1e-3, 0.5)):
        return best
    counts = belief.in_play.astype(np.float32).dot(held)
    return _evenest(askable & (counts > 0) & (counts < belief.playing), chances)


def _evenest(askable: Mask, chances: Floats) -> Candidate | None:
    if not len(attributes := askable.nonzero()[0]):
        return None
    evenest = attributes.item(abs(chances.take(attributes) - 0.5).argmin())
    return Candidate(bits(chances.item(evenest)), partial(Question, evenest), evenest)
