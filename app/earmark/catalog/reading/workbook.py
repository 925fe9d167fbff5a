"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import fastexcel
import polars as pl

from earmark.catalog.options import FileOptions
from earmark.catalog.reading.headers import (
    HEADER_SEARCH_ROWS,
    Role,
    comparable,
    find_header,
    roles_named,
)
from earmark.catalog.reading.numbers import POINT_AND_THREE_DIGITS
from earmark.catalog.reading.table import ROW, Table, quoted, some
from earmark.errors import InputError

MAX_CELLS = 100_000_000

_EXTENT = re.compile(rb'dimension ref="([A-Z]+\d+:([A-Z]{1,3})(\d{1,9}))"')


def read_workbook(path: Path, roles: Sequence[Role], options: FileOptions) -> Table:
    """The table on `--sheet`, or else on the first sheet that names the most roles."""
    try:
        _check_extent(path)
        book = fastexcel.read_excel(path)
        sheets = _sheets(path, book, options.sheet)
        headers = {
            name: header
            for name, cells in sheets.items()
            if (header := _header(cells, roles, options.header_row))
        }
        if not headers:
            raise InputError(f"{path} is empty, or ends before --header-row.")
        sheet = max(headers, key=lambda name: roles_named(headers[name][1], roles))
        row, names = headers[sheet]
        kinds = []
        # Telling a stored 1.234 from a typed one takes a second pass, so make it only when needed.
        if any(column.str.contains(POINT_AND_THREE_DIGITS).any() for column in sheets[sheet]):
            below = book.load_sheet(sheet, header_row=None, skip_rows=row, schema_sample_rows=None)
            kinds = [column.dtype for column in below.selected_columns]
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path} is not a readable workbook: {cause}") from None
    cells = sheets[sheet].with_row_index(ROW, 1)[row:]
    table = Table.of(f"{path}, sheet {quoted(sheet)}", names, cells, options.ignore_column)
    table.numeric = {
        " ".join(name.split()) for name, kind in zip(names, kinds, strict=False) if kind == "float"
    }
    table.favours_points = False
    if len(headers) > 1:
        table.notes.insert(0, f"Read the sheet {quoted(sheet)}; --sheet chooses another.")
    return table


def _check_extent(path: Path) -> None:
    """A sheet is held as a full grid, so one stray cell far from the table can exhaust memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as part:
                found = _EXTENT.search(part.read(4096)) if "worksheets/" in name else None
            if found:
                columns = sum(26**at * (code - 64) for at, code in enumerate(found[2][::-1]))
                if columns * int(found[3]) > MAX_CELLS:
                    raise InputError(
                        f"{path}: a sheet spans {found[1].decode()}, more than the limit of "
                        f"{MAX_CELLS:,} cells. Delete the rows and columns beyond the table."
                    )


def _sheets(path: Path, book: fastexcel.ExcelReader, asked: str | None) -> dict[str, pl.DataFrame]:
    """The cells of the sheet asked for, or of every sheet that is not hidden."""
    names = [n for n in book.sheet_names if asked is None or comparable(n) == comparable(asked)]
    if not names:
        listed = some(map(quoted, book.sheet_names), 20)
        raise InputError(f"{path}: --sheet names {asked!r}, but the sheets are {listed}.")
    loaded = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names
    )
    return {
        sheet.name: sheet.to_polars()
        for sheet in loaded
        if sheet.width and (asked or sheet.visible == "visible")
    }


def _header(
    cells: pl.DataFrame, roles: Sequence[Role], row: int | None
) -> tuple[int, list[str]] | None:
    top = [list(line) for line in cells.head(row or HEADER_SEARCH_ROWS).fill_null("").rows()]
    if len(top) < (row or 1):
        return None
    row = row or find_header(top, roles) + 1
    return row, top[row - 1]
