"""Training the default strategy: the FM, the online step's size, the policy, its thoroughness."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from pydantic import Field
from scipy.special import logsumexp

from earmark.action.policy import OUTPUT_BIAS, Network, ready_policy
from earmark.arrays import Tensors, largest
from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.dialogue.bundle import Bundle
from earmark.dialogue.engine import Engine
from earmark.dialogue.strategies import DEFAULT, Model
from earmark.dialogue.strategies.default import Earmark
from earmark.estimation.fm import FactorizationMachine
from earmark.reflection.online import rejection_step
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import Result, mean_interval
from earmark.simulation.user import MIXED, SimulatedUser, users_for
from earmark.training.estimator import EstimatorSettings, finish_fm, validated_fm
from earmark.training.job import Job

STEP_SIZES = (0.03, 0.1, 0.3, 1.0)
STEP_ROWS = 500
"""How many validation rows choose among them."""
POLICY_BATCH = 1000
POLICY_STRIDE = 0.4
POLICY_CONVERSATIONS = 2000
FULL_EFFORT_ITEMS = 8000
"""A turn costs more in a larger catalogue, so past this the default conversations are fewer."""
TRIALS, LEAST_TRIALS = 2000, 200
"""How many conversations choose the thoroughness."""
FAILURE_SHARES, THOROUGHNESS = (0.015, 0.03), (0, 50)
"""It rises evenly between these, and stays level beyond them."""
USUAL_THOROUGHNESS = 12.0


class DefaultSettings(EstimatorSettings):
    step_size: float | None = Field(default=None, gt=0)
    """Of the online step. By default it is chosen on validation rows."""
    conversations: int | None = Field(default=None, ge=0)
    """How many the policy learns from, after the ready-trained start."""
    caution: float = Field(default=-0.3, ge=-10, le=10)
    """Taken off the policy's score for recommending. More questions find more, a little later."""
    thoroughness: float | None = Field(default=None, ge=0, le=1000)
    """The weight of the people whom a question saves from failing. By default it is chosen."""


def train(job: Job) -> Model:
    settings = job.settings(DefaultSettings)
    learn, valid = job.split()
    estimate = validated_fm(job, settings, learn, valid)
    step_size = settings.step_size or choose_step_size(job.catalog, estimate.tensors, learn, valid)
    model = Model(
        checkpoints={"fm": estimate.tensors, "policy": ready_policy()},
        settings={"questions": job.questions, "step_size": step_size},
    )
    effort = min(1.0, FULL_EFFORT_ITEMS / len(job.catalog))
    conversations = settings.conversations
    if conversations is None:
        conversations = round(min(len(valid), POLICY_CONVERSATIONS) * effort)
    policy, saved, thoroughness = model.checkpoints["policy"], None, settings.thoroughness
    engine = Bundle(DEFAULT, model, job.catalog, learn).engine()
    if len(valid) and conversations >= POLICY_BATCH:
        policy, saved = _tune_policy(job, engine, policy, valid, conversations)
    policy = policy | {OUTPUT_BIAS: policy[OUTPUT_BIAS] - np.float32(settings.caution)}
    if thoroughness is None:
        thoroughness = choose_thoroughness(engine, policy, valid, round(TRIALS * effort))
    del engine  # A large catalogue needs the memory for the last fit.
    return Model(
        settings={**model.settings, "thoroughness": thoroughness},
        checkpoints={"fm": finish_fm(job, settings, estimate), "policy": policy},
        summary={
            "validation_loss": estimate.loss,
            "fm_rounds": estimate.rounds,
            "turns_saved_by_tuning": saved,
        },
    )


def choose_step_size(
    catalog: Catalog, tensors: Tensors, learn: Interactions, valid: Interactions
) -> float:
    """The size under which a validation row is likeliest after its user rejects a first list."""
    fm = FactorizationMachine(catalog, tensors)
    random = np.random.default_rng(0)
    losses = np.zeros(len(STEP_SIZES))
    for row in random.permutation(len(valid))[:STEP_ROWS]:
        target = valid.item_rows.item(row)
        if not len(held := catalog.held_by(target)):
            continue
        history, weights = learn.history(valid.users.ids[valid.user_rows[row]])
        taste, pool = fm.taste(history, weights), catalog.holders(random.choice(held))
        logits = fm.logits(taste)[pool]
        shown = largest(logits, 10)
        if target in pool[shown]:
            continue
        logits[shown] = -np.inf
        # The step is linear in its size, and the logits are linear in the vector.
        stepped = rejection_step(fm, taste.vector, history, pool[shown].tolist(), 1.0)
        shift = fm.logits(replace(taste, vector=stepped))[pool] - logits
        after = logits + np.outer(STEP_SIZES, np.nan_to_num(shift, posinf=0))
        losses += logsumexp(after, axis=1) - after[:, np.flatnonzero(pool == target)[0]]
    return STEP_SIZES[losses.argmin()]


def choose_thoroughness(engine: Engine, policy: Tensors, valid: Interactions, count: int) -> float:
    """It rises with the share of truthful users who do not find their item.

    Where nearly all do, more questions only cost turns. Where many do not, they save some.
    """
    if min(count, len(valid)) < LEAST_TRIALS:
        return USUAL_THOROUGHNESS
    users = users_for(engine.catalog, valid, max_options=12, limit=count)
    results = _results(engine, policy, users)
    failures = sum(not result.success for result in results) / len(results)
    return round(float(np.interp(failures, FAILURE_SHARES, THOROUGHNESS)), 1)


def _results(engine: Engine, policy: Tensors, users: Iterable[SimulatedUser]) -> list[Result]:
    assert isinstance(engine.strategy, Earmark)
    engine.strategy.policy = Network(policy)
    return simulate(engine, users)


def _tune_policy(
    job: Job, engine: Engine, ready: Tensors, valid: Interactions, conversations: int
) -> tuple[Tensors, float]:
    """The policy after learning on this catalogue, if it clearly beats the ready one."""
    from earmark.training.reinforcement import PolicyTrainer, cost, play

    def users(count: int, seed: int, max_options: int) -> list[SimulatedUser]:
        return list(
            users_for(job.catalog, valid, MIXED, max_options=max_options, limit=count, seed=seed)
        )

    trainer = PolicyTrainer(ready, job.seed)
    batches = range(1, conversations // POLICY_BATCH + 1)
    for batch in job.progress.track(batches, "Learning when to recommend"):
        # Clients differ in how many options they show.
        some = users(POLICY_BATCH, job.seed + batch, 12 if batch % 2 else 1000)
        trainer.improve(play(engine, trainer.policy(), some, batch), POLICY_STRIDE)

    costs = []
    for policy in job.progress.track((ready, trainer.tensors()), "Comparing policies"):
        results = _results(engine, policy, users(conversations // 2, job.seed, 12))
        costs.append(np.array([cost(result) for result in results]))
    saved, least, most = mean_interval(costs[0] - costs[1])
    job.progress.note(
        f"On validation rows, tuning the policy saves {saved:.2f} turns ({least:.2f} to "
        f"{most:.2f}): keeping the {'tuned' if least > 0 else 'ready-trained'} one."
    )
    return trainer.tensors() if least > 0 else ready, saved
