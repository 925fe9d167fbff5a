"""Training the tightening strategy: the FM, then the optimal policy for simulated users."""

from typing import Literal

import numpy as np
from pydantic import Field

from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.dialogue.strategies import Model
from earmark.estimation.fm import FactorizationMachine
from earmark.simulation.shoppers import UserModel, draw_shoppers
from earmark.simulation.tightening import STAGE_COST, Shop
from earmark.training.estimator import Estimate, EstimatorSettings, finish_fm, validated_fm
from earmark.training.job import Job
from earmark.training.transitions import explore, learn_policy

LEAST_SHOPPERS, MOST_SHOPPERS = 200, 5000
SHOPPERS_PER_ITEM = 8
FULL_EFFORT_ITEMS = 20_000
"""A query costs more in a larger catalogue, so past this the default shoppers are fewer."""


class TighteningSettings(EstimatorSettings):
    user_model: UserModel = "WillUM"
    """A served user can skip a suggestion at the price of one turn, so the default is hopeful."""
    representation: Literal["Baseline", "Rep1", "Rep2", "Rep3", "Rep4"] = "Rep1"
    cost: float = Field(default=STAGE_COST, ge=-1, le=0)
    """The reward for a stage."""
    shoppers: int | None = Field(default=None, ge=1, le=100_000)
    """How many the transitions are estimated from."""


def train(job: Job) -> Model:
    settings = job.settings(TighteningSettings)
    shop, valid, estimate = open_shop(job, settings)
    count = settings.shoppers or default_shoppers(job.catalog)
    random = np.random.default_rng(job.seed)
    shoppers = draw_shoppers(job.catalog, valid, count, random)
    tracked = job.progress.track(shoppers, "Simulating sessions", count)
    experience = explore(shop, tracked, settings.user_model, random)[settings.user_model]
    learned = learn_policy(experience, settings.representation, settings.cost)
    return Model(
        checkpoints={
            "fm": finish_fm(job, settings, estimate),
            "policy": {"suggest": learned.policy},
        },
        settings={},
        summary={
            "validation_loss": estimate.loss,
            "shoppers": count,
            **settings.model_dump(include={"user_model", "representation", "cost"}),
        },
    )


def open_shop(job: Job, settings: EstimatorSettings) -> tuple[Shop, Interactions, Estimate]:
    """A shop, the rows that its FM did not learn from, and that FM."""
    learn, valid = job.split()
    estimate = validated_fm(job, settings, learn, valid)
    fm = FactorizationMachine(job.catalog, estimate.tensors)
    return Shop(job.catalog, fm, learn), valid, estimate


def default_shoppers(catalog: Catalog) -> int:
    affordable = round(MOST_SHOPPERS * min(1, FULL_EFFORT_ITEMS / len(catalog)))
    return max(LEAST_SHOPPERS, min(affordable, SHOPPERS_PER_ITEM * len(catalog)))
