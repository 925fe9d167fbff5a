"""The strategies that lie between `ear` and `earmark`. Each has one change more than the last."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earmark.action.moves import Context
from earmark.arrays import Floats
from earmark.catalog.catalog import Catalog
from earmark.dialogue.strategies import Model
from earmark.dialogue.strategies.default import Earmark
from earmark.dialogue.strategies.thesis import Ear
from earmark.estimation.fm import FactorizationMachine, Taste


class OpeningLikelihood(Ear):
    """Someone who volunteers one attribute names each of an item's n with probability 1 / n."""

    def __init__(self, catalog: Catalog, model: Model) -> None:
        super().__init__(catalog, model)
        self._log_sizes = np.log(np.maximum(catalog.sizes, 1), dtype=np.float32)

    def scores(self, mind: Floats, context: Context) -> Floats:
        named = len(context.evidence.volunteered)
        scores: Floats = self.prior(mind, context) - named * self._log_sizes
        return scores

    def prior(self, mind: Floats, context: Context) -> Floats:
        return super().scores(mind, context)


class CalibratedFM(OpeningLikelihood):
    """The default strategy's FM ranks. The thesis's FM and its reflection only feed s_pre."""

    def __init__(self, catalog: Catalog, model: Model) -> None:
        super().__init__(catalog, model)
        self._ranker = FactorizationMachine(catalog, model.checkpoints["ranker"])

    @classmethod
    def of(cls, catalog: Catalog, ear: Model, default: Model) -> "CalibratedFM":
        checkpoints = {**ear.checkpoints, "ranker": default.checkpoints["fm"]}
        return cls(catalog, replace(ear, checkpoints=checkpoints))

    def prior(self, mind: Floats, context: Context) -> Floats:
        return self._ranker.logits(self._ranker.taste(context.history, context.history_weights))


class NoOnlineStep(Earmark):
    def reflect(self, mind: Taste, context: Context, rejected: Sequence[int]) -> Taste:
        return mind
