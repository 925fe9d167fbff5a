"""Training each of the thesis's strategies: the FM, then what its conversations need."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from earmark.action.thesis.policies import Learned, Policy, always_recommend, max_entropy
from earmark.action.thesis.taxonomy import Taxonomy, choose_questions
from earmark.arrays import Tensors
from earmark.dialogue.strategies import Model
from earmark.errors import InputError
from earmark.estimation.thesis import ThesisFM
from earmark.reflection.thesis import Reflection
from earmark.simulation.batch import Cast, Stage
from earmark.simulation.metrics import TURNS
from earmark.training.job import Job
from earmark.training.thesis.bpr import FMTrainer, Task
from earmark.training.thesis.reinforce import PolicyTrainer
from earmark.training.thesis.settings import (
    AbsGreedySettings,
    CrmSettings,
    EarSettings,
    MaxEntropySettings,
    RuleSettings,
)

MOST_ITEMS = 200_000
"""Each item gets a simulated history over all the others. The thesis's largest set has 70,311."""
REFLECTION_STEPS = (0.0003, 0.001, 0.003, 0.01, 0.03)
BOLDNESSES = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)
CHOOSING_ROWS = 3000
"""How many validation rows choose among those."""
IMITATED = 3000
"""How many of the rule's conversations the network starts from."""
MOST_CONVERSATIONS = 32_000
FULL_EFFORT_CELLS = 20_000
"""A turn costs more with more items and attributes, so past this the conversations are fewer."""


class Training:
    """One job's rows, and the stages of training on them."""

    def __init__(self, job: Job, settings: RuleSettings) -> None:
        if not len(job.interactions):
            raise InputError(
                "The thesis's strategies learn from interactions. Give --interactions, or use the "
                "default strategy, which needs none."
            )
        if not job.catalog.matrix.nnz:
            raise InputError("The thesis's strategies need attributes, and no item holds one.")
        if len(job.catalog) > MOST_ITEMS:
            raise InputError(
                f"The thesis's strategies take at most {MOST_ITEMS:,} items, and the catalogue has "
                f"{len(job.catalog):,}. Use the default strategy."
            )
        self.job, self.settings = job, settings
        self.learn, valid = job.split()
        self.valid = valid if len(valid) else self.learn
        self.questions = choose_questions(job.catalog, job.questions, settings.most_binary)
        self.taxonomy = Taxonomy(job.catalog, self.questions)

    def fit_fm(self) -> tuple[Tensors, list[Task]]:
        return FMTrainer(self.job, self.settings, self.taxonomy, self.learn).fit(self.valid)

    def refit_fm(self, epochs: Sequence[Task]) -> Tensors:
        """The FM after the same epochs on all rows."""
        trainer = FMTrainer(self.job, self.settings, self.taxonomy, self.job.interactions)
        for task in self.job.progress.track(epochs, "Fitting on all rows"):
            trainer.epoch(task)
        return trainer.tensors()

    def model(self, fm: Tensors) -> Model:
        """The strategy around a trained FM. Everything here learns from validation rows."""
        job, settings, random = self.job, self.settings, np.random.default_rng(self.job.seed)
        cast = Cast.of(job.catalog, self.learn, self.valid, random)
        jury = cast.take(random.permutation(len(cast))[:CHOOSING_ROWS])
        steps = REFLECTION_STEPS if settings.reflection_step is None else [settings.reflection_step]
        served = ThesisFM(job.catalog, fm)

        def stage(step: float) -> Stage:
            reflection = Reflection(step, settings.reflection_epochs, settings.regularisation)
            return Stage(
                job.catalog, self.learn, self.taxonomy, served, reflection, settings.heed_no
            )

        def best(options: Sequence[float], play: Callable[[float], tuple[Stage, Policy]]) -> float:
            def turns(option: float) -> float:
                on, policy = play(option)
                return float(on.turns(jury, policy).mean())

            return min(options, key=turns) if len(options) > 1 else options[0]

        checkpoints = {"fm": fm, "questions": self.questions}
        chosen: dict[str, Any] = {"heed_no": settings.heed_no}
        summary: dict[str, float] = {}
        middle = stage(steps[len(steps) // 2])
        policy: Policy = always_recommend
        if isinstance(settings, EarSettings):
            summary["conversations"] = self._conversations(settings)
            checkpoints["policy"] = self._learn_policy(middle, settings, cast, random)
            chosen["state"] = list(settings.state)
            policy = Learned(checkpoints["policy"], settings.state)
        elif isinstance(settings, MaxEntropySettings):
            options = [settings.boldness] if settings.boldness else BOLDNESSES
            chosen["boldness"] = best(options, lambda b: (middle, partial(max_entropy, boldness=b)))
            policy = partial(max_entropy, boldness=chosen["boldness"])
        final = stage(best(steps, lambda step: (stage(step), policy)))
        chosen["reflection"] = final.reflection._asdict()

        turns = final.turns(jury, policy)
        success, mean = float(np.mean(turns < TURNS)), float(turns.mean())
        job.progress.note(f"On validation rows, SR@15 is {success:.3f} and AT is {mean:.2f}.")
        return Model(
            checkpoints, chosen, summary | {"validation_sr15": success, "validation_at": mean}
        )

    def _conversations(self, settings: EarSettings) -> int:
        """How many REINFORCE learns from."""
        if settings.conversations is not None:
            return settings.conversations
        catalog = self.job.catalog
        effort = min(1.0, FULL_EFFORT_CELLS / (len(catalog) + 16 * len(catalog.attributes)))
        return round(min(8 * len(self.valid), MOST_CONVERSATIONS * effort))

    def _learn_policy(
        self, stage: Stage, settings: EarSettings, cast: Cast, random: np.random.Generator
    ) -> Tensors:
        catalog, total = self.job.catalog, self._conversations(settings)

        def users(count: int) -> Cast:
            return cast.take(random.integers(len(cast), size=count)).reopened(catalog, random)

        trainer = PolicyTrainer(stage, settings, users(min(IMITATED, 2 * len(cast))), self.job.seed)
        size = min(max(total // 300, 64), 256)
        updates = total // size
        for update in self.job.progress.track(range(updates), "Learning the policy"):
            trainer.improve(users(size), settings.policy_rate * min(1, 2 * (1 - update / updates)))
        return trainer.tensors()


def train(kind: type[RuleSettings], job: Job) -> Model:
    training = Training(job, job.settings(kind))
    fm, epochs = training.fit_fm()
    model = training.model(fm)
    if len(training.learn) == len(job.interactions):
        return model
    return replace(model, checkpoints={**model.checkpoints, "fm": training.refit_fm(epochs)})


train_ear = partial(train, EarSettings)
train_crm = partial(train, CrmSettings)
train_max_entropy = partial(train, MaxEntropySettings)
train_abs_greedy = partial(train, AbsGreedySettings)
