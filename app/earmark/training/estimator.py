"""Training the default strategy's FM: embeddings, neighbours, then calibration."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from earmark.arrays import Tensors
from earmark.catalog.interactions import Interactions
from earmark.estimation.fm import FactorizationMachine, untrained
from earmark.estimation.likings import liking_traits
from earmark.estimation.neighbours import nearest_items, sharpened
from earmark.training.calibration import START, Fit, calibrate, hedged, linear_fit
from earmark.training.job import Job, Settings

CALIBRATION_USERS = 4000
"""The most validation users that calibration looks at. A fifth of them decide when to stop."""
CALIBRATION_SCORES = 2_000_000_000
"""... and the most items that it scores for them in all."""
LEAST_PROGRESS = 0.002
"""In nats. Training stops after a round with less."""
NEIGHBOUR_CELLS = 10_000_000
"""By default items keep about this many neighbours in all, but from 48 to 128 each."""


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
    neighbours: int | None = Field(default=None, ge=0)


class Estimate(NamedTuple):
    tensors: Tensors
    rounds: int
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
    tensors = untrained(job.catalog, job.seed)
    if not len(learn):
        return Estimate(tensors, 0, None)
    from earmark.training.embeddings import EmbeddingTrainer

    trainer = EmbeddingTrainer(job.catalog, learn, settings, job.seed, job.device)
    tensors |= _counted(job, settings, learn) | {"calibration": START}
    users = min(CALIBRATION_USERS, CALIBRATION_SCORES // len(job.catalog))
    best, rounds = Fit(tensors, np.inf), 0
    for done in job.progress.track(range(1, settings.rounds + 1), "Learning tastes"):
        embeddings = trainer.train_round()
        if not len(valid):
            return Estimate(tensors | embeddings, 1, None)
        fit = linear_fit(job.catalog, best.tensors | embeddings, learn, valid, users // 5)
        if fit.loss > best.loss - LEAST_PROGRESS:
            break
        best, rounds = fit, done
    best = calibrate(job.catalog, _sharpened(job, best.tensors), learn, valid, users)
    job.progress.note(
        f"The FM's loss on validation rows is {best.loss:.2f} nats; "
        f"a flat prior's is {np.log(len(job.catalog)):.2f}."
    )
    return Estimate(best.tensors, rounds, best.loss)


def finish_fm(job: Job, settings: EstimatorSettings, estimate: Estimate) -> Tensors:
    """Where rows were held out, the FM fitted again on all rows, with the same calibration."""
    if job.valid is not None or estimate.loss is None:
        return estimate.tensors
    from earmark.training.embeddings import EmbeddingTrainer

    trainer = EmbeddingTrainer(job.catalog, job.interactions, settings, job.seed, job.device)
    for _ in job.progress.track(range(estimate.rounds), "Fitting on all rows"):
        embeddings = trainer.train_round()
    tensors = estimate.tensors | embeddings | _counted(job, settings, job.interactions)
    return hedged(job.catalog, _sharpened(job, tensors), job.interactions)


def _sharpened(job: Job, tensors: Tensors) -> Tensors:
    return sharpened(tensors, FactorizationMachine(job.catalog, tensors).directions())


def _counted(job: Job, settings: EstimatorSettings, rows: Interactions) -> Tensors:
    """The parts of the FM that are counted and not learned."""
    count = settings.neighbours
    if count is None:
        count = min(max(NEIGHBOUR_CELLS // len(job.catalog), 48), 128, len(job.catalog))
    return nearest_items(rows, count, job.seed) | {"likings": liking_traits(rows)}
