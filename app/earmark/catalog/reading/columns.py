"""What becomes of each column of an items file: a facet, text for display, or nothing."""

import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from earmark.arrays import Floats, Ints
from earmark.catalog.catalog import Facet
from earmark.catalog.options import FileOptions
from earmark.catalog.reading import values
from earmark.catalog.reading.headers import Role, words
from earmark.catalog.reading.numbers import Numbers, read_numbers
from earmark.catalog.reading.ranges import range_facet
from earmark.catalog.reading.table import JOINER, Table, counted, quoted, some

_PROSE_WORDS = 6
"""Values of more words than this, on average, are prose."""
_UNIQUE_FROM = 30
"""With fewer items than this, a column in which no value repeats may still be a fair question."""
_NUMBERS_PER_WORD = 3
"""A column of numbers may hold a stray word, such as "on request", for every so many numbers."""
_CODE_WORDS = "id ids sku ean upc gtin isbn isbn13 asin mpn barcode code zip postcode phone"
_PROSE_NAMES = "description summary notes note comment comments remarks"
_PRIVATE = (
    r"\b(cost (per item|price|of goods)|unit cost|(purchase|wholesale|buying) price|cogs|margin"
    r"|markup|^profit|supplier|(internal|private) (notes?|comments?|remarks?))\b"
)
_LINK = r"(?i)^(https?://|www\.|data:image/)"
_PICTURE = r"(?i)\.(jpe?g|png|gif|webp|avif|svg)([?#].*)?$|^data:image/"
_DATE_WORDS = "date datetime timestamp added created updated modified"
_DATE = (
    r"^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[- ]\pL{3,9}[- ]\d{4}"
    r"|\pL{3,9} \d\d?, \d{4})(,?[ T]\d\d?:.*)?$"
)


@dataclass
class Columns:
    """Collects the parts of a catalogue, and notes each decision on the table."""

    table: Table
    items: Ints
    """(rows,) the item that each row describes. Rows that share an id share an item."""
    options: FileOptions
    facets: list[tuple[Facet, Ints, Ints]] = field(default_factory=list)
    numbers: dict[str, Floats] = field(default_factory=dict)
    details: dict[str, list[str]] = field(default_factory=dict)

    def add_all(self, names: list[str]) -> None:
        asked: dict[str, str] = {}
        for kind in ("facet", "list", "number", "display"):
            for given in getattr(self.options, f"{kind}_column"):
                name = self.table.named(given, f"--{kind}-column")
                if asked.setdefault(name, kind) != kind:
                    raise self.table.error(
                        f"--{asked[name]}-column and --{kind}-column both name {quoted(name)}."
                    )
        free = [name for name in names if asked.get(name, "display") == "display"]
        shown_as: dict[str, str] = {}
        for detail in ("description", "url", "image"):
            matches = [name for name in Role(detail).matches(free) if self.table[name].count()]
            shown_as |= {name: name for name in matches[1:]} | dict.fromkeys(matches[:1], detail)
        self.details = {detail: [] for detail in shown_as.values()}
        for name in dict.fromkeys([*names, *asked]):
            if name in shown_as:
                self._display(name, shown_as[name])
            else:
                self._add(name, asked.get(name))

    def per_item(self, cells: pl.Series) -> pl.Series:
        """(items,) the first cell that is not empty among each item's rows."""
        rows = pl.DataFrame({"item": self.items, "cell": cells})
        return rows.group_by("item", maintain_order=True).agg(pl.col("cell").drop_nulls().first())[
            "cell"
        ]

    def _add(self, name: str, asked: str | None) -> None:
        cells = values.without_placeholders(self.table[name])
        if not cells.count():
            self.table.note(f"{name}: left out, because it is empty.")
        elif asked == "display":
            self._display(name, name)
        elif asked == "number":
            self._range(name, self._required_numbers(name))
        elif asked is not None:
            self._labels(name, cells, asked)
        elif re.search(_PRIVATE, " ".join(words(name))):
            self.table.note(
                f"{name}: left out, because its name suggests that customers should not see it. "
                "--facet-column, --number-column or --display-column brings it in."
            )
        elif cells.str.contains(_LINK).all() or cells.str.contains(_PICTURE).all():
            first = cells.str.split(self.table.lists.get(name, "|")).list.first()
            detail = "image" if first.str.contains(_PICTURE).all() else "url"
            self._display(name, name if detail in self.details else detail, "it holds links")
        elif _holds_dates(name, cells):
            self._display(name, name, "it holds dates")
        elif name in self.table.lists:
            self._labels(name, cells, None)
        elif (truth := values.truth_of(cells)) is not None and not _is_named(name, _CODE_WORDS):
            self._flag(name, cells, truth)
        elif numbers := self._numbers(name, cells):
            self._range(name, numbers)
        else:
            self._labels(name, cells, None)

    def _display(self, name: str, detail: str, why: str | None = None) -> None:
        cells = self.table[name]
        if detail in ("url", "image"):
            cells = cells.str.replace(rf"(?s)({JOINER}|\s*[|,;]\s*https?://).*", "")
        self.details[detail] = (
            self.per_item(cells.str.replace_all(JOINER, ", ")).fill_null("").to_list()
        )
        shown = "shown" if detail == name else f"shown as the {detail}"
        because = f", because {why}. --facet-column makes it a question" if why else ""
        self.table.note(f"{name}: {shown}, and never asked about{because}.")

    def _numbers(self, name: str, cells: pl.Series) -> Numbers | None:
        """The column as numbers, where it holds amounts of one unit and not codes."""
        if name in self.table.textual or _is_named(name, _CODE_WORDS):
            return None
        if not cells.str.contains(r"\d").any() or cells.str.contains(r"^0\d+$").any():
            return None
        numbers = read_numbers(self.table, name, self.options.decimal)
        strays = cells.filter(numbers.unread)
        read = numbers.values.drop_nulls()
        mostly = len(read) >= max(1, _NUMBERS_PER_WORD * len(strays))
        varied = read.n_unique() >= _NUMBERS_PER_WORD * strays.n_unique()
        listed = strays.str.contains(r"\d\s*[|;,]\s*\d").any()
        return numbers if mostly and varied and not listed and len(numbers.units) < 2 else None

    def _required_numbers(self, name: str) -> Numbers:
        numbers = read_numbers(self.table, name, self.options.decimal)
        if not numbers.values.count():
            raise self.table.error(f"--number-column names {quoted(name)}, which holds no number.")
        if len(numbers.units) > 1:
            units = some(quoted((before + after).strip()) for before, after in numbers.units)
            raise self.table.error(f"{quoted(name)} mixes the units {units}. Write it in one.")
        return numbers

    def _range(self, name: str, numbers: Numbers) -> None:
        by_row = numbers.settled(self.table, name)
        column = self._single(name, by_row).to_numpy().astype(np.float64)
        held = np.flatnonzero(~np.isnan(column))
        facet = range_facet(name, column[held], *numbers.units)
        self.facets.append((facet, held, np.searchsorted(facet.edges, column[held], "right")))
        self.numbers[name] = column
        self.table.note(f"{name}: numbers, asked as {'; '.join(facet.values)}.")
        if numbers.unread.any():
            example = quoted(self.table[name].filter(numbers.unread)[0])
            self.table.note(
                f"{name}: no number in {self.table.rows(numbers.unread)}, such as {example}. "
                "--facet-column keeps every value as text."
            )

    def _flag(self, name: str, cells: pl.Series, truth: pl.Series) -> None:
        spelled = []
        for side, plain in ((truth, "yes"), (~truth, "no")):
            spellings, codes = values.coded(cells.filter(side))
            spelled.append(spellings[np.bincount(codes).argmax()] if spellings else plain)
        column = self._single(name, truth)
        if column.all():  # Only the items that have it are marked.
            column = column.fill_null(False)
        held = column.is_not_null().arg_true().to_numpy()
        codes = (~column.drop_nulls()).cast(pl.Int32)
        self.facets.append((Facet(name, "flag", tuple(spelled)), held, codes.to_numpy()))
        self.table.note(f"{name}: yes or no, written {spelled[0]} and {spelled[1]}.")

    def _single(self, name: str, by_row: pl.Series) -> pl.Series:
        column = self.per_item(by_row)
        differs = by_row != column.gather(self.items)
        if differs.any():
            self.table.note(
                f"{name}: in {self.table.rows(differs)} it differs from an earlier row with the "
                "same id, whose value is kept."
            )
        return column

    def _labels(self, name: str, cells: pl.Series, asked: str | None) -> None:
        separator = self.table.lists.get(name)
        if separator is None and asked != "facet":
            if (unpacked := values.unpacked_literals(cells)) is not None:
                cells, separator = unpacked, JOINER
            else:
                given = self.options.list_separator
                separator = given or values.list_separator(cells, asked == "list")
        pairs = values.split(cells, separator)
        spellings, codes = values.coded(pairs["value"])
        held = pl.DataFrame({"item": self.items[pairs["row"].to_numpy()], "code": codes}).unique()
        if not spellings:
            self.table.note(f"{name}: left out, because it is empty.")
        elif asked is None and (why := _unaskable(name, pairs["value"], len(spellings), held)):
            self._display(name, name, why)
        else:
            several = held["item"].is_duplicated().any()
            facet = Facet(name, "multi" if several else "single", tuple(spellings))
            self.facets.append((facet, held["item"].to_numpy(), held["code"].to_numpy()))
            self.table.note(_described(facet, cells, separator))


def _is_named(name: str, last_words: str) -> bool:
    return any(word in last_words.split() for word in words(name)[-1:])


def _holds_dates(name: str, cells: pl.Series) -> bool:
    named = _is_named(name, _DATE_WORDS) or words(name)[1:] == ["at"]
    return cells.str.contains(_DATE).all() or (named and cells.str.contains(r"^\d{5}").all())


def _unaskable(name: str, texts: pl.Series, distinct: int, held: pl.DataFrame) -> str | None:
    """Why a column of text would make poor questions, if it would."""
    wordy = texts.str.count_matches(r"\S+").sum() > _PROSE_WORDS * len(texts)
    long = texts.str.len_chars().sum() > 10 * _PROSE_WORDS * len(texts)
    mostly_own = 2 * distinct > len(held)
    if (
        long
        or _is_named(name, "description")
        or (mostly_own and (wordy or _is_named(name, _PROSE_NAMES)))
    ):
        return "it holds prose"
    enough = held["item"].n_unique() >= _UNIQUE_FROM or _is_named(name, _CODE_WORDS)
    if enough and distinct > 0.95 * len(held):
        return "hardly any items share a value"
    return None


def _described(facet: Facet, cells: pl.Series, separator: str | None) -> str:
    listed = f"{counted(len(facet.values), 'value')} ({some(map(quoted, facet.values))})"
    sentence = f"{facet.name}: {listed}, {'several' if facet.kind == 'multi' else 'one'} to an item"
    if separator in (",", ";") and cells.str.contains(separator).any():
        return f"{sentence}, split at {separator!r}. --facet-column keeps each cell whole."
    if separator is None and cells.str.contains("[,;] ?").any():
        return f"{sentence}. If its cells are lists, --list-column splits them."
    return f"{sentence}."
