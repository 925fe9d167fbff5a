"""What an operator can settle about their files. Importing this does not import Polars."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FileOptions:
    """Each field has the flag of the same name. None leaves the choice to the reader."""

    id_column: str | None = None
    name_column: str | None = None
    user_column: str | None = None
    item_column: str | None = None
    weight_column: str | None = None
    rating_column: str | None = None
    event_column: str | None = None
    time_column: str | None = None

    ignore_column: tuple[str, ...] = ()
    facet_column: tuple[str, ...] = ()
    list_column: tuple[str, ...] = ()
    number_column: tuple[str, ...] = ()
    display_column: tuple[str, ...] = ()

    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    list_separator: str | None = None
    time_format: str | None = None
    sheet: str | None = None
    header_row: int | None = None

    min_rating: float | None = None
    event_weight: tuple[str, ...] = ()
    """Each is `event=weight`; a weight of zero leaves that event out."""


DEFAULTS = FileOptions()
