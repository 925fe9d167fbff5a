"""JSON Lines, and JSON files that hold one array of objects."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from earmark.catalog.options import FileOptions
from earmark.catalog.reading.headers import Role, comparable
from earmark.catalog.reading.table import JOINER, ROW, Table, check_width
from earmark.catalog.reading.text import lines_of
from earmark.errors import InputError

_BATCH_ROWS = 2_000
_START = re.compile(r"\S")


class _Number(str):
    """A JSON number as it was written, so that an id keeps every digit."""

    __slots__ = ()


def nested_name(parent: str, child: str) -> str:
    """The column of a field inside an object. Fields of `attributes` keep their own names."""
    return child if comparable(parent) == "attributes" else f"{parent}.{child}"


def read_records(path: Path, roles: Sequence[Role], options: FileOptions) -> Table:
    """One row per object and one column per key, however the key is cased from row to row."""
    with path.open("rb") as file:
        objects = _objects(path, "".join(lines_of(str(path), file, options.encoding)))
    names: dict[str, str] = {}
    kinds: dict[str, set[type]] = {}
    batches = []
    while batch := list(islice(objects, _BATCH_ROWS)):
        rows, records = zip(*batch, strict=True)
        columns: dict[str, pl.Series] = {}
        for field, values in _columns(str(path), records):
            name = names.setdefault(comparable(field), " ".join(field.split()))
            held = set(map(type, values)) - {type(None)}
            kinds.setdefault(name, set()).update(held)
            texts = values if held <= {str, _Number} else list(map(_text, values))
            try:
                column = pl.Series(name, texts, pl.String)
            except UnicodeError:
                raise InputError(f"{path}: {name!r} holds half of a \\u escape pair.") from None
            columns[name] = columns[name].fill_null(column) if name in columns else column
        check_width(str(path), len(names))
        batches.append(pl.DataFrame([pl.Series(ROW, rows), *columns.values()]))
    if not batches:
        raise InputError(f"{path} is empty.")
    cells = pl.concat(batches, how="diagonal", rechunk=True)
    table = Table.of(str(path), cells.columns[1:], cells, options.ignore_column)
    table.numeric = {name for name, held in kinds.items() if held == {_Number}}
    table.lists = {name: JOINER for name, held in kinds.items() if list in held}
    return table


def _objects(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line, or with its position where the file is an array."""
    decoder = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=_Number)
    line, start, end = 1, 0, 0
    while found := _START.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})."
            ) from None
        except RecursionError:
            raise InputError(f"{path}, line {line}: the JSON is nested too deeply.") from None
        for row, record in enumerate(value, 1) if isinstance(value, list) else [(line, value)]:
            if not isinstance(record, dict):
                raise InputError(f'{path}, row {row}: expected an object, such as {{"id": "1"}}.')
            yield row, record


def _columns(
    source: str, records: Sequence[dict[str, Any]], depth: int = 3
) -> Iterator[tuple[str, list[Any]]]:
    fields = dict.fromkeys(chain.from_iterable(records))
    check_width(source, len(fields))
    for field in fields:
        values = [record.get(field) for record in records]
        if depth and dict in set(map(type, values)):
            inner = [value if isinstance(value, dict) else {} for value in values]
            for child, column in _columns(source, inner, depth - 1):
                yield nested_name(field, child), column
            values = [None if isinstance(value, dict) else value for value in values]
            if all(value is None for value in values):
                continue
        yield field, values


def _text(value: Any) -> str | None:
    """A value as a cell. An object in a list, as in `[{"id": 1, "name": "Drama"}]`, is its name."""
    if isinstance(value, list):
        members = (member.get("name") if isinstance(member, dict) else member for member in value)
        return JOINER.join(_text(one) or "" for one in members if isinstance(one, str | bool))
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else None
