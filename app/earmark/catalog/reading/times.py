"""Times as exports write them. Only their order matters."""

import polars as pl

from earmark.catalog.reading.numbers import read_numbers
from earmark.catalog.reading.table import Table, quoted

_CLOCKS = (
    "",
    " %H:%M:%S%.f",
    " %H:%M:%S%.f%#z",
    " %H:%M",
    " %H:%M%#z",
    " %I:%M:%S %p",
    " %I:%M %p",
)
_DATES = {
    r"^\d{4}-\d": "%Y-%m-%d",
    r"^\d{4}/": "%Y/%m/%d",
    r"^\d{4}\.\d+\.": "%Y.%m.%d",
    r"^\d\d?\.\d\d?\.\d{4}": "%d.%m.%Y",
    r"^\d\d?\.\d\d?\.\d\d\b": "%d.%m.%y",
    r"^\d\d? \pL+ \d{4}": "%d %B %Y",
    r"^\d\d?-\pL+-\d{4}": "%d-%B-%Y",
    r"^\d\d?-\pL+-\d\d\b": "%d-%B-%y",
    r"^\pL+ \d\d? \d{4}": "%B %d %Y",
    r"^\d\d?/\d\d?/\d{4}": "{}/{}/%Y",
    r"^\d\d?/\d\d?/\d\d\b": "{}/{}/%y",
    r"^\d\d?-\d\d?-\d{4}": "{}-{}-%Y",
}
_DAY_AND_MONTH = r"^\d\d?[-/]\d\d?[-/]"


def read_times(table: Table, name: str, time_format: str | None) -> pl.Series:
    """Numbers or instants that sort as the column's times do; null where a cell is not a time."""
    cells = table[name]
    if time_format is not None:
        try:
            times = _instants(cells, time_format)
        except pl.exceptions.PolarsError as error:
            cause = str(error).splitlines()[0]
            raise table.error(f"--time-format {time_format!r} cannot be used: {cause}") from None
    elif 2 * cells.str.contains(r"^[-+]?[\d, ]*\.?[\d,]+([eE][-+]?\d+)?$").sum() > cells.count():
        times = read_numbers(table, name, None).values
    else:
        times = _dates(table, name)
    unread = cells.is_not_null() & times.is_null()
    if 2 * unread.sum() > cells.count():
        raise table.error(
            f"{quoted(cells.filter(unread)[0])} in {quoted(name)} is not a known form of time. "
            "Describe it with --time-format, or leave the column out with --ignore-column.",
            unread,
        )
    return times


def _dates(table: Table, name: str) -> pl.Series:
    cells = table[name].str.replace(r" ?(UTC|GMT|Z)$", "+00:00").str.replace(r"(\d)T", "$1 ")
    cells = cells.str.replace_all(", ", " ", literal=True)
    day_first = _in_any_form(cells, "%d", "%m")
    either = cells.str.contains(_DAY_AND_MONTH)
    if not either.any():
        return day_first
    month_first = _in_any_form(cells, "%m", "%d")
    if day_first.count() != month_first.count():
        return max(day_first, month_first, key=pl.Series.count)
    if not day_first.rank("dense").equals(month_first.rank("dense")):
        doubtful = day_first.ne_missing(month_first)
        raise table.error(
            f"in {quoted(name)}, {quoted(table[name].filter(doubtful)[0])} could have its day or "
            "its month first. Say which with --time-format, such as %d/%m/%Y or %m/%d/%Y.",
            doubtful,
        )
    return day_first


def _in_any_form(cells: pl.Series, first: str, second: str) -> pl.Series:
    times = pl.repeat(None, len(cells), dtype=pl.Int64, eager=True)
    rest = cells.to_frame("cell").with_row_index("row").drop_nulls()
    for shape, date in _DATES.items():
        if rest.is_empty():
            break
        fits = rest["cell"].str.contains(shape)
        unread, rest = rest.filter(fits), rest.filter(~fits)
        forms = [date.format(first, second) + clock for clock in _CLOCKS]
        sample = unread["cell"].head(20)
        for form in sorted(forms, key=lambda form: _instants(sample, form).null_count()):
            read = _instants(unread["cell"], form)
            times.scatter(unread["row"], read)
            unread = unread.filter(read.is_null())
    return times


def _instants(cells: pl.Series, form: str) -> pl.Series:
    """Microseconds since 1970. A time without an offset counts as UTC."""
    return cells.str.to_datetime(form, time_unit="us", strict=False, cache=False).dt.epoch("us")
