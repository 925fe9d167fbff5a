"""From a job to a bundle, for any strategy."""

from pkgutil import resolve_name

from threadpoolctl import threadpool_limits

from earmark.dialogue.bundle import Bundle
from earmark.dialogue.phrasebook import Phrasebook
from earmark.dialogue.strategies import DEFAULT, entry
from earmark.errors import InputError
from earmark.training.job import Job


def train_bundle(job: Job, strategy: str = DEFAULT, phrasebook: Phrasebook | None = None) -> Bundle:
    """Train a strategy. The same job gives the same bundle, whatever the number of cores."""
    if not len(job.catalog):
        raise InputError("The catalogue has no items.")
    if job.valid is not None and not (len(job.valid) and len(job.interactions)):
        raise InputError("--valid needs usable rows in both it and --interactions.")
    phrasebook = phrasebook or Phrasebook()
    phrasebook.check(job.catalog)
    trainer = resolve_name(entry(strategy).trainer)
    with threadpool_limits(1):
        model = trainer(job)
    return Bundle(strategy, model, job.catalog, job.interactions, phrasebook)
