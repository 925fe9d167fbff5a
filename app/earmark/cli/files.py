"""The flags about users' files, shared by every command that reads them."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

from earmark.catalog.options import FileOptions

__all__ = ["FileOptions", "with_file_options"]

Result = TypeVar("Result")

PANEL = "Reading your files"

_TEXT, _TEXTS = str | None, list[str] | None
_FLAGS: dict[str, tuple[Any, str, str]] = {
    "id_column": (_TEXT, "NAME", "The items' ids."),
    "name_column": (_TEXT, "NAME", "The items' names."),
    "user_column": (_TEXT, "NAME", "The user of an interaction."),
    "item_column": (_TEXT, "NAME", "The item of an interaction."),
    "weight_column": (_TEXT, "NAME", "How many likings an interaction counts for."),
    "rating_column": (_TEXT, "NAME", "The rating of an interaction."),
    "event_column": (_TEXT, "NAME", "The type of an interaction, such as view or purchase."),
    "time_column": (_TEXT, "NAME", "When an interaction happened."),
    "ignore_column": (_TEXTS, "NAME", "Leave this column out. Repeatable."),
    "facet_column": (_TEXTS, "NAME", "Ask about this column's values as they are. Repeatable."),
    "list_column": (_TEXTS, "NAME", "Split this column's cells into values. Repeatable."),
    "number_column": (_TEXTS, "NAME", "Cut this column into ranges. Repeatable."),
    "display_column": (_TEXTS, "NAME", "Show this column, and never ask about it. Repeatable."),
    "separator": (_TEXT, "CHAR", "What stands between columns; 'tab' for a tab."),
    "quote": (_TEXT, "CHAR", "What encloses a cell; 'none' if quotes are ordinary text."),
    "encoding": (_TEXT, "NAME", "The encoding of text files that are not UTF-8, such as cp1252."),
    "decimal": (_TEXT, "CHAR", "The decimal mark: '.' or ','."),
    "list_separator": (_TEXT, "TEXT", "What stands between the values in a cell, if not '|'."),
    "time_format": (_TEXT, "FORMAT", "How times are written, such as %d/%m/%Y."),
    "sheet": (_TEXT, "NAME", "The sheet of a workbook."),
    "header_row": (int | None, "N", "The row that holds the column names, counting from 1."),
    "min_rating": (float | None, "X", "The least rating that is a liking."),
    "event_weight": (_TEXTS, "EVENT=X", "An event's weight; 0 leaves it out. Repeatable."),
}


def with_file_options(command: Callable[..., Result]) -> Callable[..., Result]:
    """Give a Typer command the flags, and pass them to it as its parameter `files`.

    Declare that parameter as `files: FileOptions`, keyword-only or with any default.
    """
    signature = inspect.signature(command, eval_str=True)
    parameters = [kept for kept in signature.parameters.values() if kept.name != "files"]
    parameters += [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                kind, typer.Option(metavar=metavar, help=text, rich_help_panel=PANEL)
            ],
        )
        for name, (kind, metavar, text) in _FLAGS.items()
    ]

    @functools.wraps(command)
    def wrapped(*args: Any, **given: Any) -> Result:
        flags: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name in _FLAGS
            if (value := given.pop(name, None)) is not None
        }
        given.setdefault("files", FileOptions(**flags))
        return command(*args, **given)

    wrapped.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapped
