"""From a recipe's files to a job."""

from pathlib import Path

from earmark.catalog.catalog import Catalog
from earmark.catalog.files import FileOptions, read_interactions, read_items
from earmark.catalog.interactions import Interactions
from earmark.errors import InputError
from earmark.progress import Progress
from earmark.training.job import Job
from earmark.training.recipe import Recipe


def read_job(recipe: Recipe, files: FileOptions, progress: Progress, device: str = "cpu") -> Job:
    """Read a recipe's files, saying what was made of each."""
    if recipe.items is None:
        raise InputError("Name the catalogue with --items FILE.")
    catalog, notes = read_items(recipe.items, files)
    for note in notes:
        progress.note(note)
    rows = Interactions.empty(len(catalog))
    if recipe.interactions:
        rows = read_rows(recipe.interactions, catalog, files, progress)
    return Job(
        catalog=catalog,
        interactions=rows,
        valid=read_rows(recipe.valid, catalog, files, progress) if recipe.valid else None,
        questions=recipe.questions,
        seed=recipe.seed,
        device=device,
        overrides=recipe.settings,
        progress=progress,
    )


def read_rows(path: Path, catalog: Catalog, files: FileOptions, progress: Progress) -> Interactions:
    rows, notes = read_interactions(path, catalog, files)
    for note in notes:
        progress.note(note)
    return rows
