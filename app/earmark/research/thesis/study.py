"""One whole reproduction: from a folder of data to the report's files."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from earmark.catalog.options import DEFAULTS
from earmark.errors import InputError
from earmark.progress import Progress
from earmark.research.report import write_json
from earmark.research.thesis.experiments import Experiments, check_overrides
from earmark.research.thesis.figures import Figures, figures
from earmark.research.thesis.page import write_page
from earmark.research.thesis.published import published
from earmark.research.thesis.steps import Steps
from earmark.training.inputs import read_job, read_rows
from earmark.training.recipe import Recipe

FILES = ("items.csv", "train.csv", "valid.csv", "test.csv")


def reproduce(
    data: Path,
    out: Path,
    *,
    questions: Literal["binary", "enumerated"] | None = None,
    conversations: int | None = None,
    seed: int = 0,
    overrides: Mapping[str, object] | None = None,
    progress: Progress | None = None,
) -> Figures:
    """Write `report.html` and `report.json` in `out`, keeping each step's result in `out/steps`."""
    progress = progress or Progress()
    items, train, valid, tests = paths = [data / name for name in FILES]
    if missing := [path.name for path in paths if not path.is_file()]:
        raise InputError(
            f"{data} lacks {', '.join(missing)}. `earmark data` writes a folder of all four files."
        )
    recipe = Recipe(
        items=items, interactions=train, valid=valid, seed=seed, settings={**(overrides or {})}
    )
    job = read_job(recipe, DEFAULTS, progress)
    catalog, test = job.catalog, read_rows(tests, job.catalog, DEFAULTS, progress)
    for path, rows in ((train, job.interactions), (valid, job.valid), (tests, test)):
        if not rows:
            raise InputError(f"{path} has no row that names an item of {items}.")
    # One facet is no taxonomy, so its attributes are asked about one by one.
    job = replace(
        job, questions=questions or ("enumerated" if len(catalog.facets) > 1 else "binary")
    )
    check_overrides(job)

    inputs = {
        "version": version("earmark"),
        "questions": job.questions,
        "seed": seed,
        "sha256": {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths},
    }
    write_json(out / "steps" / "inputs.json", inputs)
    steps = Steps(out / "steps", inputs, progress)
    limit = conversations if conversations and conversations < len(test) else None
    with threadpool_limits(1):
        found = Experiments(job, test, limit, steps).run()
    report = {
        "data": {
            "name": data.resolve().name,
            **inputs,
            "items": len(catalog),
            "attributes": len(catalog.attributes),
            "facets": len(catalog.facets),
            "training_rows": len(job.interactions),
            "test_rows": len(test),
            "conversations": len(found.users),
            "untrained_targets": float(
                np.mean(~np.isin(test.item_rows, job.interactions.item_rows))
            ),
        },
        **figures(found),
        "thesis": published(job.questions),
        "cpu_seconds": steps.cpu_seconds,
    }
    write_json(out / "report.json", report)
    write_page(out, report)
    return report
