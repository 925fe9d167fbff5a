"""The `earmark` command."""

import sys
from importlib import import_module

import typer

from earmark.errors import EarmarkError

COMMANDS = (
    "train",
    "serve",
    "evaluate",
    "export",
    "chat",
    "load",
    "reproduce",
    "relevancy",
    "data",
)
"""Each is a module here, with a function of the same name or a Typer group called `app`."""


def build() -> typer.Typer:
    app = typer.Typer(
        help="Find the item that a person wants in a few turns.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name in COMMANDS:
        module = import_module(f"earmark.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    return app


def main() -> None:
    try:
        build()(prog_name="earmark")
    except EarmarkError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
