"""Trains the policy that ships with the package: `python -m earmark.training.ready FILE`.

It learns on generated catalogues of many shapes, so it owes nothing to any benchmark's rows.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from earmark.action.moves import Questions
from earmark.action.policy import Policy
from earmark.arrays import Tensors
from earmark.bundles import pack_tensors
from earmark.catalog.interactions import Interactions
from earmark.dialogue.bundle import Bundle
from earmark.dialogue.engine import Engine
from earmark.dialogue.strategies import DEFAULT, Model
from earmark.estimation.fm import untrained
from earmark.simulation.metrics import ACTIONS
from earmark.simulation.synthetic import SHOP, Shape, planted
from earmark.simulation.user import MIXED, users_for
from earmark.training.default import STEP_SIZES
from earmark.training.estimator import EstimatorSettings, validated_fm
from earmark.training.job import Job
from earmark.training.reinforcement import Decision, PolicyTrainer, play, threshold_rule

ROUNDS = 8
CONVERSATIONS = 700
"""In each world, in each round."""
STRIDE = 1.0
"""Of the first update. It falls to near zero, so that noise settles."""


class World(NamedTuple):
    items: int
    facets: Sequence[Shape]
    questions: Questions
    skew: float | None
    """Of popularity; None for a catalogue with no interactions."""
    max_options: int = 12
    max_turns: int = ACTIONS


WORLDS = (
    World(6000, [(25, 4)], "binary", 0.6),
    World(6000, [(40, 3)], "binary", 1.0),
    World(5000, [(30, 5)], "binary", None),
    World(4000, [(600, 9)], "binary", 0.9),
    World(1500, SHOP, "binary", 0.8, max_turns=5),
    World(400, SHOP, "auto", 0.8),
    World(6000, [(3, 0), (8, 1.2), (60, 1.5)], "auto", None),
    World(6000, [(4, 0), (20, 1.2), (150, 2)], "enumerated", 0.7),
    World(6000, [(6, 1.2), (20, 1.2), (80, 1.3)], "enumerated", 0.7, 1000),
)


def train_ready(seed: int = 0) -> Tensors:
    trainer = PolicyTrainer(None, seed)
    stages = [_stage(world, trainer.tensors(), seed + at) for at, world in enumerate(WORLDS)]

    def everywhere(policy: Policy, number: int) -> list[Decision]:
        decisions = []
        for world, (engine, rows) in zip(WORLDS, stages, strict=True):
            users = users_for(
                engine.catalog,
                rows,
                MIXED,
                max_options=world.max_options,
                max_turns=world.max_turns,
                limit=CONVERSATIONS,
                seed=number,
            )
            decisions += play(engine, policy, users, number or None)
        return decisions

    trainer.imitate(everywhere(threshold_rule, 0))
    for done in range(ROUNDS):
        trainer.improve(everywhere(trainer.policy(), done + 1), STRIDE * (1 - done / ROUNDS))
    return trainer.tensors()


def _stage(world: World, policy: Tensors, seed: int) -> tuple[Engine, Interactions]:
    """An engine for a world, and rows that its FM did not learn from."""
    catalog, rows = planted(
        world.items, 3000, 40_000, world.facets, skew=world.skew or 0, seed=seed
    )
    job = Job(catalog, rows, seed=seed)
    learn, valid = job.split()
    if world.skew is None:
        learn, fm = Interactions.empty(len(catalog)), untrained(catalog)
    else:
        fm = validated_fm(job, EstimatorSettings(dimensions=16, rounds=2), learn, valid).tensors
    settings = {"questions": world.questions, "step_size": STEP_SIZES[0]}
    model = Model({"fm": fm, "policy": policy}, settings)
    return Bundle(DEFAULT, model, catalog, learn).engine(), valid


if __name__ == "__main__":
    with threadpool_limits(1):
        Path(sys.argv[1]).write_bytes(pack_tensors(train_ready()))
