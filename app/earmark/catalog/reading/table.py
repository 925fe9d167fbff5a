"""A file's cells as text, with the row numbers that its owner sees and a record of what is done."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import polars as pl

from earmark.catalog.reading.headers import Role, comparable
from earmark.errors import InputError

ROW = "\0row"
"""The column of row numbers, under a name that no header has."""
JOINER = "\x1f"
"""What stands between the values of a cell that its format stores as a list."""
MAX_COLUMNS = 2_000

_ORNAMENT = r"^(# |```|[-=_*]{3,}$)"
_TOTALS = r"(?i)^(grand |sub)?(totals?|sum|summe|gesamt):?$"


def quoted(text: str) -> str:
    """A cell as a message shows it."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def some(values: Iterable[Any], count: int = 3) -> str:
    """The first few of many, as a message lists them."""
    first = [str(value) for value in islice(values, count + 1)]
    return ", ".join(first[:count] + ["..."] * (len(first) > count))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def positions(cells: pl.Series, among: pl.Series) -> pl.Series:
    """Each cell's position among some distinct texts; null where it is not one of them."""
    return cells.cast(pl.Enum(among), strict=False).to_physical().cast(pl.Int32)


def check_width(source: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{source} has {width:,} columns; the limit is {MAX_COLUMNS:,}.")


@dataclass
class Table:
    """Every cell is text without surrounding space, or null where it is empty."""

    source: str
    frame: pl.DataFrame
    numeric: set[str] = field(default_factory=set)
    """Columns that the format stores as numbers, so that their point is a decimal point."""
    textual: set[str] = field(default_factory=set)
    """Columns that the format declares to be labels, even where they look like numbers."""
    lists: dict[str, str] = field(default_factory=dict)
    """Columns that the format declares to be lists, and what stands between their values."""
    favours_points: bool = True
    """Whether `1.234` is a decimal unless shown otherwise: not so in files split by semicolons."""
    ignored: set[str] = field(default_factory=set)
    """The comparable names of the columns that --ignore-column has removed."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, source: str, headers: Sequence[str], cells: pl.DataFrame, ignored: Sequence[str]
    ) -> "Table":
        """Name and tidy `cells`, which holds `ROW` and then one text column per header."""
        check_width(source, len(headers))
        table = cls(source, cells)
        skipped = {comparable(name) for name in ignored}
        kept: dict[str, pl.Series] = {}
        for at, (header, raw) in enumerate(zip(headers, cells.drop(ROW), strict=True), 1):
            name = " ".join(header.split())
            column = (
                raw.str.replace_all("\0", "", literal=True)
                .str.strip_chars()
                .replace("", None)
                .alias(name)
            )
            if comparable(name) in skipped:
                table.ignored.add(comparable(name))
                table.note(f"{name}: left out, as --ignore-column asks.")
            elif not name:
                if column.count():
                    table.note(f"Column {at} is left out: it has no name.")
            elif kept.setdefault(comparable(name), column) is not column:
                raise table.error(
                    f"two columns are called {quoted(name)}. Rename one, or leave both out with "
                    "--ignore-column."
                )
        if not kept:
            raise table.error("it has no columns to read.")
        table.frame = pl.DataFrame([cells[ROW], *kept.values()])
        table._drop_furniture()
        if table.frame.is_empty():
            raise table.error(f"it has no rows below the header ({some(table.headers, 8)}).")
        return table

    @property
    def headers(self) -> list[str]:
        return self.frame.columns[1:]

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, header: str) -> pl.Series:
        return self.frame[header]

    def note(self, sentence: str) -> None:
        self.notes.append(sentence)

    def error(self, cause: str, where: pl.Series | None = None) -> InputError:
        """An error about the file, or about the first row at which `where` is true."""
        row = "" if where is None else f", row {self[ROW].filter(where)[0]}"
        return InputError(f"{self.source}{row}: {cause}")

    def rows(self, where: pl.Series) -> str:
        """How many rows `where` picks, and the first of them."""
        numbers = self[ROW].filter(where)
        return f"{counted(len(numbers), 'row')} ({some(numbers.head(4))})"

    def report(self, where: pl.Series, why: str) -> None:
        """Say that some rows are left out, if there are any."""
        if where.any():
            self.note(f"Left out {self.rows(where)}: {why}")

    def drop(self, where: pl.Series, why: str) -> None:
        self.report(where, why)
        if where.any():
            self.frame = self.frame.filter(~where.fill_null(False))

    def named(self, name: str, flag: str) -> str:
        """The column that a flag names."""
        for header in self.headers:
            if comparable(header) == comparable(name):
                return header
        raise self.error(f"{flag} names {quoted(name)}, but {self._columns()}")

    def find(self, role: Role, taken: Iterable[str | None] = ()) -> list[str]:
        """The columns that can play a role, the likeliest first."""
        if role.given is not None:
            return [self.named(role.given, role.flag)]
        others = set(taken)
        return role.matches(header for header in self.headers if header not in others)

    def lacks(self, role: Role, what: str) -> InputError:
        return self.error(f"found no column of {what}. Name it with {role.flag}; {self._columns()}")

    def _columns(self) -> str:
        hint = " If that is not the header, give --header-row or --separator."
        listed = some(map(quoted, self.headers), 20)
        return f"the columns are {listed}.{hint}"

    def _drop_furniture(self) -> None:
        """Remove what spreadsheets and exports put among the data."""
        filled = self.frame.select(pl.sum_horizontal(c.is_not_null() for c in self.frame[:, 1:]))
        self.frame = self.frame.filter(filled.to_series() > 0)
        alone = filled.to_series().filter(filled.to_series() > 0) == 1
        self.drop(alone & self[self.headers[0]].str.contains(_ORNAMENT), "a comment or a rule.")
        again = self.frame.select(pl.all_horizontal(self[name] == name for name in self.headers))
        self.drop(again.to_series(), "the header again.")
        if len(self) > 1:
            last = pl.Series([cell for cell in self.frame.row(-1)[1:] if cell], dtype=pl.String)
            others_are_numbers = last[1:].str.contains(r"\d").all()
            if last[:1].str.contains(_TOTALS).any() and others_are_numbers:
                self.drop(self[ROW] == self[ROW][-1], "a row of totals.")
