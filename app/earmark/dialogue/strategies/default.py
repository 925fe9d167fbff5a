"""The default strategy: a calibrated belief, informative questions and a learned policy."""

from collections.abc import Sequence
from functools import partial

from earmark.action.coverage import rescued
from earmark.action.moves import Context, Listing, Move
from earmark.action.policy import Network, Policy
from earmark.action.questions import QuestionScorer
from earmark.action.sample import Candidate
from earmark.action.summaries import responses, summarise
from earmark.catalog.catalog import Catalog
from earmark.dialogue.strategies import Model, Strategy
from earmark.estimation.fm import Taste, shared_fm
from earmark.reflection.belief import Belief, Likelihood
from earmark.reflection.online import rejection_step

MOST_SKIPS = 4
"""Someone who has skipped this many questions, and answered none, is asked no more."""


class Earmark(Strategy[Taste]):
    def __init__(self, catalog: Catalog, model: Model) -> None:
        self._catalog = catalog
        self.fm = shared_fm(catalog, model.checkpoints["fm"])
        self.likelihood = Likelihood(catalog)
        self.scorer = QuestionScorer(catalog, model.settings["questions"])
        self.policy: Policy = Network(model.checkpoints["policy"])
        self.step_size: float = model.settings["step_size"]
        self.thoroughness: float = model.settings.get("thoroughness", 0.0)
        self.most_skips: float = MOST_SKIPS

    def begin(self, context: Context) -> Taste:
        return self.fm.taste(context.history, context.history_weights)

    def reflect(self, mind: Taste, context: Context, rejected: Sequence[int]) -> Taste:
        vector = rejection_step(self.fm, mind.vector, context.history, rejected, self.step_size)
        return Taste(vector, mind.items, mind.terms)

    def decide(self, mind: Taste, context: Context) -> Move | None:
        belief = self._belief(mind, context, context.k)
        if belief is None:
            return None
        question = self.scorer.best(belief, context) if self._may_ask(belief, context) else None
        if question and self._worth_asking(question, belief, context):
            return question.make()
        return Listing(belief.rows.take(belief.order).tolist())

    def likeliest(self, mind: Taste, context: Context, count: int) -> list[tuple[int, float]]:
        belief = self._belief(mind, context, count)
        if belief is None:
            return []
        return [(belief.rows.item(at), belief.weights.item(at)) for at in belief.order]

    def _belief(self, mind: Taste, context: Context, k: int) -> Belief | None:
        return self.likelihood.belief(partial(self.fm.logits, mind), context.evidence, k)

    def _worth_asking(self, question: Candidate, belief: Belief, context: Context) -> bool:
        """The policy decides, unless its list would cost too many people their item."""
        score = self.policy(summarise(belief, question.gain, context))
        if score <= 0:
            return True
        if not self.thoroughness or question.attribute is None or responses(context)[0]:
            return False
        holds = self._catalog.holds(question.attribute).take(belief.rows)
        saved = rescued(belief.weights, holds, context.k, context.turns_left)
        return self.thoroughness * saved > score * belief.list_mass

    def _may_ask(self, belief: Belief, context: Context) -> bool:
        if context.turns_left == 1 or belief.playing <= context.k:
            return False
        if len(context.trail) < self.most_skips:
            return True
        skips, answers = responses(context)
        return skips < self.most_skips or answers > 0
