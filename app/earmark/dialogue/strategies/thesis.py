"""The thesis's strategies: EAR, and the baselines of its Section 4.1.4.

They share one loop, Figure 2.1: the candidates hold every confirmed attribute, a policy asks or
recommends, and the FM ranks. Their mind is the conversation's copy of the user's vector.
"""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

import numpy as np

from earmark.action.moves import Context, Listing, Menu, Move, Question
from earmark.action.thesis import policies
from earmark.action.thesis.state import DISLIKED, LIKED, REJECTED, Situation, T
from earmark.action.thesis.taxonomy import Taxonomy
from earmark.arrays import Floats, Mask, largest
from earmark.catalog.catalog import Catalog
from earmark.dialogue.strategies import Model, Strategy
from earmark.estimation.thesis import ThesisFM
from earmark.reflection.thesis import Reflection

_FEEDBACK = {"yes": LIKED, "pick": LIKED, "reject": REJECTED}


class ThesisStrategy(Strategy[Floats]):
    def __init__(self, catalog: Catalog, model: Model) -> None:
        self.catalog = catalog
        self.fm = ThesisFM(catalog, model.checkpoints["fm"])
        self.taxonomy = Taxonomy(catalog, model.checkpoints["questions"])
        self.reflection = Reflection(**model.settings["reflection"])
        self.heed_no: bool = model.settings["heed_no"]
        self.policy = self.load_policy(model)
        self._transposed = catalog.by_attribute.T

    @abstractmethod
    def load_policy(self, model: Model) -> policies.Policy: ...

    def begin(self, context: Context) -> Floats:
        return self.fm.user_vector(context.user, context.history)

    def reflect(self, mind: Floats, context: Context, rejected: Sequence[int]) -> Floats:
        liked, wishes = context.history, self.fm.wishes(self._confirmed(context))
        span, shown = np.array([0, len(liked)]), np.array([rejected])
        vector: Floats = self.reflection(self.fm.items, mind[None], wishes, liked, span, shown)[0]
        return vector

    def decide(self, mind: Floats, context: Context) -> Move | None:
        candidates = self.candidates(context)
        if not candidates.any():
            return None
        now = self.situation(mind, context, candidates)
        # No policy sees the budget, so one shorter than the thesis's could end without any list.
        cut_short = context.turns_left == 1 and context.max_turns < T - 1
        action = policies.RECOMMEND if cut_short else self.policy(now).item()
        if action == policies.RECOMMEND:
            rows = np.flatnonzero(candidates)
            return Listing(rows[largest(self.scores(mind, context)[rows], context.k)].tolist())
        children = self.taxonomy.children[action]
        if action < self.taxonomy.binary:
            return Question(children.item())
        children = children[~now.settled[0, children]]
        options = children[largest(now.counts[0, children], context.max_options)]
        if self.catalog.facet(options[0]).kind == "range":
            options = np.sort(options)
        return Menu(options.tolist(), now.counts[0, options].astype(int).tolist())

    def scores(self, mind: Floats, context: Context) -> Floats:
        """(items,) what the candidates are ranked by."""
        scores: Floats = self.fm.item_scores(mind, self.fm.wishes(self._confirmed(context)))[0]
        return scores

    def candidates(self, context: Context) -> Mask:
        """V_cand. When no item holds all that was asked for, it is every eligible item."""
        evidence = context.evidence
        mask = evidence.candidates(self.catalog)
        if self.heed_no:
            refused = np.zeros(len(self.catalog.attributes), np.float32)
            refused[list(sum(evidence.declined, evidence.denied + evidence.unpicked))] = 1
            mask &= self.catalog.matrix @ refused == 0
        return mask if mask.any() else evidence.eligible(self.catalog)

    def situation(self, mind: Floats, context: Context, candidates: Mask) -> Situation:
        settled = context.evidence.settled(self.catalog)
        # A parent is asked once, even where not all of its children could be shown.
        for question in set(self.taxonomy.question_of[list(context.evidence.asked)].tolist()):
            settled[self.taxonomy.children[question]] = True
        feedback = np.zeros((1, T), np.float32)
        recent = context.trail[1 - T :]
        feedback[0, : len(recent)] = [_FEEDBACK.get(outcome, DISLIKED) for _, outcome in recent]
        return Situation(
            fm=self.fm,
            taxonomy=self.taxonomy,
            k=context.k,
            turn=len(context.trail),
            users=np.array([-1 if context.user is None else context.user]),
            vectors=mind[None],
            confirmed=self._confirmed(context),
            settled=settled[None],
            sizes=np.array([np.count_nonzero(candidates)]),
            counts=(self._transposed @ candidates.astype(np.float32))[None],
            feedback=feedback,
        )

    def _confirmed(self, context: Context) -> Mask:
        confirmed = np.zeros((1, len(self.catalog.attributes)), np.bool_)
        confirmed[0, context.evidence.confirmed] = True
        return confirmed


class Ear(ThesisStrategy):
    """EAR. CRM is the same class with another state vector, another FM and no reflection."""

    def load_policy(self, model: Model) -> policies.Policy:
        return policies.Learned(model.checkpoints["policy"], model.settings["state"])


class MaxEntropy(ThesisStrategy):
    def load_policy(self, model: Model) -> policies.Policy:
        return partial(policies.max_entropy, boldness=model.settings["boldness"])


class AbsGreedy(ThesisStrategy):
    def load_policy(self, model: Model) -> policies.Policy:
        return policies.always_recommend
