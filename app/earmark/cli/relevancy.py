"""`earmark relevancy`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from earmark.cli.files import FileOptions, with_file_options


@with_file_options
def relevancy(
    items: Annotated[Path, Option(help="The catalogue.")],
    out: Annotated[Path, Option(help="The folder for report.html and report.json.")],
    interactions: Annotated[
        Path | None, Option(help="Who liked which item. Without them, all items are alike.")
    ] = None,
    test_items: Annotated[
        int, Option(min=2, max=100_000, help="Test sessions for each policy.")
    ] = 300,
    shoppers: Annotated[
        int | None,
        Option(
            min=1,
            max=100_000,
            help="Simulated users to learn from.",
            show_default="200 to 5,000, by the catalogue's size",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    *,
    files: FileOptions,
) -> None:
    """Learn when to suggest narrowing a query, and report which state features matter."""
    from threadpoolctl import threadpool_limits

    from earmark.cli.console import ConsoleProgress
    from earmark.research.relevancy.findings import findings
    from earmark.research.relevancy.page import FIGURES, PAGE, make_folder, write_study
    from earmark.research.relevancy.study import run_study
    from earmark.training.inputs import read_job
    from earmark.training.recipe import Recipe

    progress = ConsoleProgress()
    job = read_job(Recipe(items=items, interactions=interactions, seed=seed), files, progress)
    make_folder(out)
    with threadpool_limits(1):
        study = run_study(job, test_items, shoppers)
    write_study(out, study, str(Path(*items.parts[-2:])))
    typer.echo("\n".join(findings(study)))
    progress.note(f"Wrote {out / PAGE} and {out / FIGURES}.")
