"""Parquet files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from earmark.catalog.options import FileOptions
from earmark.catalog.reading.headers import Role
from earmark.catalog.reading.records import nested_name
from earmark.catalog.reading.table import JOINER, ROW, Table
from earmark.errors import InputError


def read_parquet(path: Path, roles: Sequence[Role], options: FileOptions) -> Table:
    """One column per field, with structs flattened."""
    try:
        with path.open("rb") as file:
            stored = [leaf for column in pl.read_parquet(file) for leaf in _leaves(column)]
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from None
    cells = pl.DataFrame({str(at): _text(column) for at, column in enumerate(stored)})
    names = [" ".join(column.name.split()) for column in stored]
    table = Table.of(str(path), names, cells.with_row_index(ROW, 1), options.ignore_column)
    for name, column in zip(names, stored, strict=True):
        if column.dtype.is_numeric():
            table.numeric.add(name)
        elif column.dtype.is_nested():
            table.lists[name] = JOINER
    return table


def _leaves(column: pl.Series) -> Iterator[pl.Series]:
    if column.dtype == pl.Struct:
        for field in column.struct.unnest():
            yield from _leaves(field.alias(nested_name(column.name, field.name)))
    else:
        yield column


def _text(column: pl.Series) -> pl.Series:
    """A column as text; all null where it has no such form, as images and tensors have none."""
    try:
        if isinstance(column.dtype, pl.List | pl.Array):
            if isinstance(inner := column.dtype.inner, pl.Struct) and "name" in inner.to_schema():
                column = column.cast(pl.List(inner)).list.eval(pl.element().struct.field("name"))
            elif inner.is_nested() or inner.is_float():
                return pl.repeat(None, len(column), dtype=pl.String, eager=True)
            return column.cast(pl.List(pl.String)).list.join(JOINER)
        if column.dtype.is_float():
            # pandas stores whole numbers as floats as soon as one is missing.
            return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return column.cast(pl.String)
    except pl.exceptions.PolarsError:
        return pl.repeat(None, len(column), dtype=pl.String, eager=True)
