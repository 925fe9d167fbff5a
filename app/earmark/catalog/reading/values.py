"""The values in a column of text: lists, spellings, and yes or no."""

import ast
import unicodedata
import warnings
from collections import Counter

import polars as pl

from earmark.catalog.reading.headers import comparable, words
from earmark.catalog.reading.table import JOINER

_YES = {"yes", "true", "y", "t", "1", "1.0", "x", "✓", "✔", "ja", "wahr", "oui", "vrai", "sí"}
_NO = {"no", "false", "n", "f", "0", "0.0", "✗", "nein", "falsch", "non", "faux"}
_CLEAR_ALONE = {"yes", "true", "y", "x", "✓", "✔", "ja", "oui", "false"}
_NOTHING = r"(?i)^(|#?n/a|[-–—]|\\N|#(div/0|ref|value|num|null)!|#name\?)$"
_LIST_NAMES = (
    "tags genres categories keywords labels features ingredients allergens amenities topics "
    "colors colours sizes materials cuisines styles themes platforms languages skills"
)
_RECURRING_SHARE = 0.6


def without_placeholders(cells: pl.Series) -> pl.Series:
    """Null for `n/a`, a dash and a spreadsheet's errors. `NA`, `none` and `null` are values."""
    return cells.set(cells.str.contains(_NOTHING).fill_null(False), None)


def truth_of(cells: pl.Series) -> pl.Series | None:
    """A yes/no column as booleans, or None when it is any other column."""
    distinct = cells.drop_nulls().unique()
    if len(distinct) > 40:
        return None
    said = {cell: comparable(cell).removesuffix(".") for cell in distinct}
    kinds = set(said.values())
    if not kinds <= _YES | _NO or not ((kinds & _YES and kinds & _NO) or kinds & _CLEAR_ALONE):
        return None
    return cells.is_in([cell for cell, kind in said.items() if kind in _YES])


def unpacked_literals(cells: pl.Series) -> pl.Series | None:
    """Cells written as `["a", "b"]` or `['a', 'b']`, joined by `JOINER`; None for other columns."""
    if not cells.str.contains(r"(?s)^\[.*\]$").all():
        return None
    joined = {}
    with warnings.catch_warnings(action="ignore"):
        for cell in cells.drop_nulls().unique():
            try:
                members = ast.literal_eval(cell)
            except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return None
            named = (one.get("name") if isinstance(one, dict) else one for one in members)
            joined[cell] = JOINER.join(str(one) for one in named if one is not None)
    return cells.replace(joined)


def list_separator(cells: pl.Series, is_list: bool) -> str | None:
    """What stands between the values of a cell, where the column holds lists.

    A bar always does. A semicolon or a comma does in a column that is known or named as a list,
    or where cells differ in length and their parts recur, unlike those of "Portland, OR".
    """
    if cells.str.contains("|", literal=True).any():
        return "|"
    is_list = is_list or any(word in _LIST_NAMES.split() for word in words(cells.name)[-1:])
    distinct = cells.drop_nulls().str.to_lowercase().unique()
    for mark in ";,":
        parts = distinct.str.split(mark)
        lengths = parts.list.len()
        if not (lengths > 1).any():
            continue
        pairs = split(distinct, mark).unique()
        recurs = pairs["value"].is_duplicated().filter(lengths.gather(pairs["row"]) > 1)
        if is_list or (lengths.n_unique() > 1 and recurs.sum() > _RECURRING_SHARE * len(recurs)):
            return mark
    return None


def split(cells: pl.Series, separator: str | None) -> pl.DataFrame:
    """One `value` per line, with the position of its cell as `row`."""
    pairs = cells.to_frame("value").with_row_index("row").drop_nulls()
    if separator is not None:
        pairs = pairs.with_columns(pairs["value"].str.split(separator)).explode("value")
    return pairs.with_columns(without_placeholders(pairs["value"].str.strip_chars())).drop_nulls()


def coded(values: pl.Series) -> tuple[list[str], pl.Series]:
    """The distinct values in their commonest spellings, and each given value's position there."""
    spellings: dict[str, Counter[str]] = {}
    keys = {}
    for raw, count in values.to_frame("value").group_by("value", maintain_order=True).len().rows():
        keys[raw] = comparable(raw)
        spelling = " ".join(unicodedata.normalize("NFC", raw).split())
        spellings.setdefault(keys[raw], Counter())[spelling] += count
    position = {key: at for at, key in enumerate(spellings)}
    codes = values.replace_strict(
        {raw: position[key] for raw, key in keys.items()}, return_dtype=pl.Int32
    )
    return [_commonest(counts) for counts in spellings.values()], codes.cast(pl.Int32)


def _commonest(counts: Counter[str]) -> str:
    """Of spellings that tie, the first that is not in full-width letters or the like."""
    return max(counts, key=lambda one: (counts[one], unicodedata.is_normalized("NFKC", one)))
