"""`earmark reproduce`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option


def reproduce(
    data: Annotated[Path, Option(help="A folder of items.csv, train.csv, valid.csv and test.csv.")],
    out: Annotated[
        Path, Option(help="The folder for report.html and report.json. A run there resumes.")
    ],
    questions: Annotated[
        Literal["binary", "enumerated"] | None,
        Option(help="The kind of question.", show_default="enumerated if there are several facets"),
    ] = None,
    conversations: Annotated[
        int | None, Option(min=2, help="Test on a random sample of this many rows.")
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    setting: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="NAME=VALUE", help="A setting of the thesis's strategies. Repeatable."
        ),
    ] = None,
) -> None:
    """Train EAR and its baselines, and measure the thesis's tables and figures again."""
    from earmark.cli.console import ConsoleProgress
    from earmark.research.thesis import study
    from earmark.research.thesis.page import headline
    from earmark.training.recipe import parse_settings

    progress = ConsoleProgress()
    report = study.reproduce(
        data,
        out,
        questions=questions,
        conversations=conversations,
        seed=seed,
        overrides=parse_settings(setting or []),
        progress=progress,
    )
    typer.echo(headline(report))
    progress.note(f"Wrote {out / 'report.html'} and {out / 'report.json'}.")
