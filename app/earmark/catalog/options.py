"""What an operator can settle about their files. Importing this does not import Polars."""

import math
from dataclasses import dataclass

from earmark.errors import InputError

MAX_EVENT_WEIGHT = 1_000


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
    quote: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    list_separator: str | None = None
    time_format: str | None = None
    sheet: str | None = None
    header_row: int | None = None

    min_rating: float | None = None
    event_weight: tuple[str, ...] = ()
    """Each is `event=weight`; a weight of zero leaves that event out."""

    def __post_init__(self) -> None:
        for flag, given, words in (
            ("--separator", self.separator, ("tab", r"\t")),
            ("--quote", self.quote, ("none",)),
        ):
            if given not in (None, *words) and (len(given or "") != 1 or given in ("\r", "\n")):
                raise InputError(f"{flag} takes one character or {words[0]!r}, not {given!r}.")
        if self.separator == (self.quote or '"') or self.quote in (",", ";", "\t", "|", " "):
            raise InputError("--separator and --quote cannot be the same kind of character.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes '.' or ',', not {self.decimal!r}.")
        if self.list_separator == "":
            raise InputError("--list-separator cannot be empty.")
        if self.header_row is not None and self.header_row < 1:
            raise InputError("--header-row counts from 1.")
        if self.min_rating is not None and not math.isfinite(self.min_rating):
            raise InputError("--min-rating takes a number, such as 4.")
        self.event_weights()

    def event_weights(self) -> dict[str, float]:
        """`event_weight`, parsed."""
        weights = {}
        for given in self.event_weight:
            event, _, number = given.rpartition("=")
            try:
                weights[event] = float(number)
            except ValueError:
                weights[event] = math.nan
            if not event or not 0 <= weights[event] <= MAX_EVENT_WEIGHT:
                raise InputError(
                    f"--event-weight takes an event and a weight from 0 to {MAX_EVENT_WEIGHT:,}, "
                    f"such as view=0.2, not {given!r}."
                )
        return weights


DEFAULTS = FileOptions()
