"""`earmark chat`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from earmark.errors import InputError


def chat(
    words: Annotated[
        list[str] | None, Argument(help="What you want, in your own words.", show_default=False)
    ] = None,
    model: Annotated[
        str | None,
        Option(
            help="A bundle's folder or, with --url, the name of one that is served.",
            show_default="the demo",
        ),
    ] = None,
    url: Annotated[str | None, Option(help="Talk to this server instead.")] = None,
    user: Annotated[str | None, Option(help="The user whose history counts.")] = None,
    k: Annotated[int, Option(min=1, max=100, help="The length of a list.")] = 10,
    api_key: Annotated[str | None, Option(envvar="EARMARK_API_KEY", show_default=False)] = None,
) -> None:
    """Hold a conversation in the terminal, with a bundle, a server or the demo."""
    import sys
    from contextlib import suppress
    from functools import partial

    import earmark
    from earmark.cli.terminal import Terminal

    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives input() line editing.

    if url:
        with earmark.Client(url, api_key=api_key, retries=3) as client:
            start = partial(client.start, user_id=user, k=k, model=model)
            Terminal(start).run(" ".join(words or []))
        return
    if model and "://" in model:
        raise InputError("--model takes a bundle's folder. For a server, use --url.")

    from earmark.cli.console import ConsoleProgress
    from earmark.demo.bundle import demo_bundle

    recommender = earmark.Recommender.load(Path(model) if model else demo_bundle(ConsoleProgress()))
    Terminal(partial(recommender.start, user_id=user, k=k)).run(" ".join(words or []))
