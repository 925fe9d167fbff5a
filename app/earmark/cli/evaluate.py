"""`earmark evaluate`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from earmark.cli.files import FileOptions, with_file_options
from earmark.errors import InputError

SAMPLES = 8
"""How many conversations a report shows in full."""


@with_file_options
def evaluate(
    model: Annotated[Path, Option(help="The bundle's folder.")],
    test: Annotated[Path, Option(help="Rows of a user and the item that they want.")],
    noise: Annotated[float, Option(min=0, max=1, help="The chance of a wrong answer.")] = 0.0,
    skip: Annotated[float, Option(min=0, max=1, help="The chance of skipping a question.")] = 0.0,
    patience: Annotated[
        int | None, Option(min=0, help="Users leave rather than skip more questions than this.")
    ] = None,
    mixed: Annotated[
        bool, Option("--mixed", help="Truthful, careless, unwilling and impatient users together.")
    ] = False,
    max_options: Annotated[int, Option(min=1, max=1000, help="Options in one question.")] = 1000,
    conversations: Annotated[
        int | None, Option(min=1, help="Simulate a random sample of this many rows.")
    ] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    report: Annotated[Path | None, Option(help="Also write an HTML report here.")] = None,
    *,
    files: FileOptions,
) -> None:
    """Simulate one conversation per test row, under the benchmark protocol."""
    from threadpoolctl import threadpool_limits

    from earmark.bundles import read_bundle
    from earmark.cli.console import ConsoleProgress
    from earmark.simulation.conversations import simulate
    from earmark.simulation.metrics import describe, summarise
    from earmark.simulation.user import MIXED, Temper, users_for
    from earmark.training.inputs import read_rows

    if patience is not None and not skip:
        raise InputError("--patience counts skipped questions, so it needs --skip above zero.")
    if mixed and (noise or skip):
        raise InputError("--mixed has its own noise and skipping. Leave out --noise and --skip.")
    if report and (report.is_dir() or not report.parent.is_dir()):
        raise InputError(f"Cannot write the report {report}: name a file in a folder that exists.")
    bundle, progress = read_bundle(model), ConsoleProgress()
    rows = read_rows(test, bundle.catalog, files, progress)
    if not len(rows):
        raise InputError(f"{test} has no row that names an item of this bundle.")

    tempers = MIXED if mixed else (Temper(noise, skip, patience),)
    users = partial(users_for, bundle.catalog, rows, tempers, max_options=max_options, seed=seed)
    engine, total = bundle.engine(), min(conversations or len(rows), len(rows))
    with threadpool_limits(1):
        results = simulate(engine, progress.track(users(limit=total), "Simulating", total))
    figures = summarise(results)
    typer.echo(json.dumps(figures) if as_json else describe(figures))
    if report:
        from earmark.research.evaluation import write_evaluation

        who = "a mixed population" if mixed else f"{noise:.0%} wrong answers and {skip:.0%} skips"
        lead = f"The strategy {bundle.strategy} from {model.name}, on {test.name}, with {who}."
        write_evaluation(report, lead, figures, engine, users(limit=SAMPLES))
