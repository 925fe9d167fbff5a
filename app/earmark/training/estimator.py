"""Training the default strategy's FM: embeddings, neighbours, then calibration."""

from itertools import islice
from typing import NamedTuple

import numpy as np
from pydantic import Field

from earmark.arrays import Tensors
from earmark.catalog.interactions import Interactions
from earmark.estimation.fm import untrained
from earmark.estimation.neighbours import nearest_items
from earmark.training.calibration import calibrate
from earmark.training.job import Job, Settings

STOPPING_USERS = 600
CALIBRATION_USERS = 3000


class EstimatorSettings(Settings):
    dimensions: int = Field(default=64, ge=1, le=1024)
    learning_rate: float = Field(default=0.01, gt=0)
    weight_decay: float = Field(default=0.3, ge=0)
    hidden_share: float = Field(default=0.4, gt=0, lt=1)
    """The share of each history that a step hides and predicts."""
    cold_share: float = Field(default=0.1, ge=0, lt=1)
    """The share of items that a step knows by their attributes alone, as a new item is known."""
    dropout: float = Field(default=0.3, ge=0, lt=1)
    negatives: int = Field(default=2048, ge=1)
    batch_rows: int = Field(default=4096, ge=1)
    """About how many interactions a step holds."""
    rounds: int = Field(default=12, ge=1)
    """The most rounds of training. Validation rows are scored after each."""
    neighbours: int = Field(default=48, ge=0)


class Estimate(NamedTuple):
    tensors: Tensors
    steps: int
    loss: float | None
    """On the validation rows, in nats; None without any."""


def fit_fm(job: Job, settings: EstimatorSettings | None = None) -> Tensors:
    """The FM for a job's bundle."""
    settings = settings or EstimatorSettings()
    return finish_fm(job, settings, validated_fm(job, settings, *job.split()))


def validated_fm(
    job: Job, settings: EstimatorSettings, learn: Interactions, valid: Interactions
) -> Estimate:
    """An FM that learned from `learn` alone, stopped and calibrated on `valid`."""
    if not len(learn):
        return Estimate(untrained(job.catalog, settings.dimensions, job.seed), 0, None)
    from earmark.training.embeddings import EmbeddingTrainer

    trainer = EmbeddingTrainer(job.catalog, learn, settings, job.seed, job.device)
    near = nearest_items(learn, settings.neighbours, job.seed)
    steps = trainer.steps()
    stride = _round_steps(len(learn), settings)
    best: Estimate | None = None
    least = np.inf
    for done in job.progress.track(range(1, settings.rounds + 1), "Learning tastes"):
        list(islice(steps, stride))
        tensors = trainer.tensors() | near
        if not len(valid):
            return Estimate(tensors, stride, None)
        loss = calibrate(job.catalog, tensors, learn, valid, STOPPING_USERS).loss
        if best is None or loss < least:
            best, least = Estimate(tensors, done * stride, loss), loss
        elif done * stride - best.steps >= 2 * stride:
            break
    assert best is not None
    fit = calibrate(job.catalog, best.tensors, learn, valid, CALIBRATION_USERS)
    job.progress.note(
        f"The FM's loss on validation rows is {fit.loss:.2f} nats; "
        f"a flat prior's is {np.log(len(job.catalog)):.2f}."
    )
    calibration = np.array(fit.calibration, np.float32)
    return Estimate(best.tensors | {"calibration": calibration}, best.steps, fit.loss)


def finish_fm(job: Job, settings: EstimatorSettings, estimate: Estimate) -> Tensors:
    """Where rows were held out, the FM fitted again on all rows, with the same calibration."""
    if job.valid is not None or estimate.loss is None:
        return estimate.tensors
    from earmark.training.embeddings import EmbeddingTrainer

    trainer = EmbeddingTrainer(job.catalog, job.interactions, settings, job.seed, job.device)
    steps = islice(trainer.steps(), estimate.steps)
    list(job.progress.track(steps, "Fitting on all rows", estimate.steps))
    near = nearest_items(job.interactions, settings.neighbours, job.seed)
    return trainer.tensors() | near | {"calibration": estimate.tensors["calibration"]}


def _round_steps(rows: int, settings: EstimatorSettings) -> int:
    """Small data needs many passes and large data few, so steps grow with the root of the rows."""
    return max(10, round(25 * (rows / settings.batch_rows) ** 0.5))
