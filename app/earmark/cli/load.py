"""`earmark load`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from earmark.cli.files import FileOptions, with_file_options
from earmark.errors import InputError


@with_file_options
def load(
    items: Annotated[Path, Option(help="The catalogue that the server's bundle was trained on.")],
    test: Annotated[Path, Option(help="Rows of a user and the item that they want.")],
    url: Annotated[str, Option(help="The server.")] = "http://127.0.0.1:8000",
    users: Annotated[int, Option(min=1, max=10_000, help="Conversations open at once.")] = 10,
    conversations: Annotated[
        int | None,
        Option(min=1, help="A sample of the rows, or several passes.", show_default="one per row"),
    ] = None,
    rate: Annotated[
        float | None,
        Option(min=0.001, help="Turns a second, over all users.", show_default="a closed loop"),
    ] = None,
    duration: Annotated[
        float, Option(min=0.1, max=7 * 86400, help="Stop after this many seconds.")
    ] = 600.0,
    noise: Annotated[float, Option(min=0, max=1, help="The chance of a wrong answer.")] = 0.0,
    skip: Annotated[float, Option(min=0, max=1, help="The chance of skipping a question.")] = 0.0,
    max_options: Annotated[int, Option(min=1, max=1000, help="Options in one question.")] = 1000,
    model: Annotated[str | None, Option(help="The name of one of the server's bundles.")] = None,
    learn: Annotated[
        bool, Option("--learn", help="Let these conversations into histories and figures.")
    ] = False,
    api_key: Annotated[str | None, Option(envvar="EARMARK_API_KEY", show_default=False)] = None,
    timeout: Annotated[float, Option(min=0.01, help="Seconds to wait for an answer.")] = 30.0,
    retries: Annotated[int, Option(min=0, help="Retries before a failure counts.")] = 0,
    seed: Annotated[int, Option(min=0)] = 0,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    *,
    files: FileOptions,
) -> None:
    """Hold the simulated users' conversations with a server. Exits with 1 after any error."""
    import asyncio
    from contextlib import closing

    from earmark.catalog.files import read_items
    from earmark.cli.console import ConsoleProgress
    from earmark.cli.terminal import printable
    from earmark.client.load import Plan, Tally, crowd, describe_load, run_load
    from earmark.simulation.user import Temper
    from earmark.training.inputs import read_rows

    progress = ConsoleProgress()
    catalog, _ = read_items(items, files)
    rows = read_rows(test, catalog, files, progress)
    if not len(rows):
        raise InputError(f"{test} has no row that names an item of {items}.")
    total = conversations or len(rows)
    people = crowd(catalog, rows, total, Temper(noise, skip), max_options=max_options, seed=seed)
    plan = Plan(
        url=url,
        users=min(users, total),
        rate=rate,
        duration=duration,
        api_key=api_key,
        timeout=timeout,
        retries=retries,
        opening={"learn": learn, "model": model},
    )
    tally, code = Tally(), 0
    try:
        with closing(one for one in progress.track(people, "Conversing", total)) as tracked:
            asyncio.run(run_load(plan, tracked, tally))
    except KeyboardInterrupt:
        code = 130
    figures = tally.figures()
    typer.echo(
        json.dumps(figures) if as_json else "\n".join(map(printable, describe_load(figures)))
    )
    raise typer.Exit(code or int(figures["errors"] > 0 or not figures["turns"]))
