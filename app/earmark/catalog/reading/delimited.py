"""CSV, TSV and RecBole's atomic files."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO

import polars as pl

from earmark.catalog.options import FileOptions
from earmark.catalog.reading.headers import HEADER_SEARCH_ROWS, Role, find_header
from earmark.catalog.reading.table import ROW, Table, check_width, counted, quoted
from earmark.catalog.reading.text import lines_of
from earmark.errors import InputError

MAX_CELL_CHARACTERS = 10_000_000

_BATCH_ROWS = 250  # Few enough lists at a time that the garbage collector never wakes.
_FRAME_CELLS = 200_000
_SNIFFED_CHARACTERS = 500
_HEADER_CHARACTERS = 100_000
_RECBOLE_HEADER = re.compile(r"\s*(.+?):(token|token_seq|float|float_seq)\s*", re.IGNORECASE)


def read_delimited(path: Path, roles: Sequence[Role], options: FileOptions) -> Table:
    """The table under the row that names `roles`."""
    with path.open("rb") as file:
        return parse_delimited(str(path), file, roles, options)


def parse_delimited(
    source: str, file: IO[bytes], roles: Sequence[Role], options: FileOptions
) -> Table:
    """The same, from an open file that messages call `source`."""
    lines = lines_of(source, file, options.encoding)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    top = list(islice(lines, options.header_row or HEADER_SEARCH_ROWS))
    if not any(line.strip() for line in top):
        raise InputError(f"{source} is empty.")
    if options.header_row is None:
        starts = (line[:_HEADER_CHARACTERS] for line in top)
        split = [next(csv.reader([line], delimiter=_separator(line, options))) for line in starts]
        above = find_header([_plain_names(cells) for cells in split], roles)
    elif len(top) == options.header_row:
        above = options.header_row - 1
    else:
        raise InputError(f"{source} ends before --header-row {options.header_row}.")

    separator = _separator(top[above], options)
    atomic = all(map(_RECBOLE_HEADER.fullmatch, top[above].split("\t")))
    quote = options.quote or ("none" if atomic else '"')
    records = _records(source, chain(top[above:], lines), separator, quote, above + 1)
    declared = next(records) or [""]
    check_width(source, len(declared))
    cells = _cells(source, records, len(declared), above + 2)
    table = Table.of(source, _plain_names(declared), cells, options.ignore_column)
    table.favours_points = separator != ";"
    if any(line.strip(f" \n{separator}") for line in top[:above]):
        table.notes.insert(0, f"The header is row {above + 1}; what stands above it is left out.")
    for match in filter(None, map(_RECBOLE_HEADER.fullmatch, declared)):
        name, kind = match[1], match[2].lower()
        if kind.endswith("_seq"):
            table.lists[name] = options.list_separator or " "
        elif kind == "token":
            table.textual.add(name)
    return table


def _separator(header: str, options: FileOptions) -> str:
    if options.separator is not None:
        return "\t" if options.separator in ("tab", r"\t") else options.separator
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", ",", "|"]
    try:
        return sniffer.sniff(header[:_SNIFFED_CHARACTERS], "".join(sniffer.preferred)).delimiter
    except csv.Error:
        return ","


def _plain_names(headers: list[str]) -> list[str]:
    return [match[1] if (match := _RECBOLE_HEADER.fullmatch(name)) else name for name in headers]


def _records(
    source: str, lines: Iterable[str], separator: str, quote: str, row: int
) -> Iterator[list[str]]:
    reader = csv.reader(
        (line.rstrip(" \n") + "\n" for line in lines),
        delimiter=separator,
        quotechar=None if quote == "none" else quote,
        quoting=csv.QUOTE_NONE if quote == "none" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    try:
        for record in reader:
            yield record
            row += 1
    except csv.Error as error:
        raise InputError(
            f"{source}, row {row}: a cell opens with {quote} and does not end with one, or is "
            f"longer than {MAX_CELL_CHARACTERS:,} characters ({error}). If quotes are ordinary "
            "text in this file, give --quote none."
        ) from None


def _cells(source: str, records: Iterator[list[str]], width: int, first_row: int) -> pl.DataFrame:
    schema = {str(at): pl.String for at in range(width)}
    frames, row = [], first_row
    columns: dict[str, list[str]] = {name: [] for name in schema}
    while batch := list(islice(records, _BATCH_ROWS)):
        if set(map(len, batch)) != {width}:
            batch = [_fitted(record, width, source, row + at) for at, record in enumerate(batch)]
        for column, cells in zip(columns.values(), zip(*batch, strict=True), strict=True):
            column += cells
        row += len(batch)
        if len(columns["0"]) * width > _FRAME_CELLS:
            frames.append(pl.DataFrame(columns, schema))
            columns = {name: [] for name in schema}
    frames.append(pl.DataFrame(columns, schema))
    return pl.concat(frames, rechunk=True).with_row_index(ROW, first_row)


def _fitted(record: list[str], width: int, source: str, row: int) -> list[str]:
    """A short record is padded. A long one has slipped, and is refused."""
    if extra := "".join(record[width:]).strip():
        raise InputError(
            f"{source}, row {row}: it has {counted(len(record), 'cell')} under a header of "
            f"{width}, ending in {quoted(extra)}. Put quotes around a value that holds the "
            "separator, or give --separator or --header-row."
        )
    return record[:width] + [""] * (width - len(record))
