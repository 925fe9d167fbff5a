"""Numbers as people write them: 12.5, 12,5, 1.234,5, $12 and 12 kg."""

from dataclasses import dataclass

import polars as pl

from earmark.catalog.reading.table import Table, quoted

_MISSING = r"(?i)^(n/?a|n\.a\.|nan|null|none|nil|unknown|tb[acd]|-?inf(inity)?|[-–—?.]|\\N|#.*)$"
_UNITS = "%|°[cf]?|[kmc]?[glm]|lbs?|oz|ft|in|[kmgt]b|k?wh?|mah|[kmg]?hz|min|h|k?cal|eur|usd|gbp|kr"
_AMOUNT = (
    r"^(?<minus>-)?(?<before>[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|CAD|AUD|INR|JPY|Rs\.?|kr) ?)? ?"
    r"(?<digits>[-+]?[0-9.,](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]+)?)(?<debit>-)?"
    rf"(?<after> ?\p{{Sc}}| ?(?i:{_UNITS})| \p{{L}}[\p{{L}}/.²³23]*)?$"
)
POINT_AND_THREE_DIGITS = r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}$"
_WIDE, _NARROW = "０１２３４５６７８９．，−\u00a0\u202f’", "0123456789.,-  '"


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers."""

    values: pl.Series
    """Null where a cell holds no number."""
    unread: pl.Series
    """True where a cell holds something other than a number or a mark for a missing one."""
    unsettled: pl.Series
    """True where nothing says whether the mark in `1,234` is a decimal mark."""
    units: list[tuple[str, str]]
    """The distinct texts before and after the digits, such as `("$", "")` or `("", " kg")`."""

    def settled(self, table: Table, name: str) -> pl.Series:
        """The values, unless one of them can be read in two ways."""
        if self.unsettled.any():
            cell = table[name].filter(self.unsettled)[0]
            raise table.error(
                f"in {quoted(name)}, the mark in {quoted(cell)} could be a decimal mark or a "
                "thousands mark. Give the decimal mark with --decimal . or --decimal ,",
                self.unsettled,
            )
        return self.values


def read_numbers(table: Table, name: str, decimal: str | None) -> Numbers:
    """Read a column. A cell such as `1,234` follows `decimal`, or else the column's other cells."""
    cells = table[name]
    never = pl.repeat(False, len(cells), eager=True)
    if name in table.numeric:
        decimal = "."
    plain = cells.cast(pl.Float64, strict=False)
    if plain.count() == cells.count() and (
        decimal == "." or not cells.str.contains(POINT_AND_THREE_DIGITS).any()
    ):
        return Numbers(_finite(plain), never, never, [])

    narrow = cells.str.replace_many(list(_WIDE), list(_NARROW)).str.replace(r"^\((.*)\)$", "-$1")
    parts = narrow.str.extract_groups(_AMOUNT).struct.unnest()
    by_point, by_comma = _parsed(parts["digits"], ".", ","), _parsed(parts["digits"], ",", ".")
    doubtful = (by_point != by_comma).fill_null(False)
    if decimal is None:
        shows_point = (by_point.is_not_null() & by_comma.is_null()).any()
        shows_comma = (by_comma.is_not_null() & by_point.is_null()).any()
        if shows_point != shows_comma:
            decimal = "." if shows_point else ","
        elif doubtful.any() and table.favours_points and not _has_commas(table, parts["digits"]):
            decimal = "."
    values = by_comma.fill_null(by_point) if decimal == "," else by_point.fill_null(by_comma)
    negative = parts["minus"].is_not_null() | parts["debit"].is_not_null()
    values = _finite((-values).zip_with(negative, values))
    units = parts.filter(values.is_not_null()).select("before", "after").fill_null("")
    spellings = {
        (before.strip().casefold(), after.strip().casefold()): (before, after)
        for before, after in reversed(units.unique(maintain_order=True).rows())
        if before or after
    }
    return Numbers(
        values,
        (values.is_null() & ~cells.str.contains(_MISSING)).fill_null(False),
        doubtful if decimal is None else never,
        list(spellings.values()),
    )


def _has_commas(table: Table, digits: pl.Series) -> bool:
    """Whether these digits hold a comma, or any column of the file has decimal commas."""
    return digits.str.contains(",").any() or any(
        table[name].str.contains(r"^-?[0-9.]+,[0-9]{1,2}$").any() for name in table.headers
    )


def _parsed(digits: pl.Series, mark: str, thousands: str) -> pl.Series:
    """The numbers that are well formed with this decimal mark."""
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}' ][0-9]{{2,3}})*[{thousands}' ][0-9]{{3}}"
    fits = digits.str.contains(rf"^[-+]?(?:[0-9]*|{grouped})(?:[{mark}][0-9]*)?(?:[eE].+)?$")
    bare = digits.str.replace_many([thousands, "'", " ", mark], ["", "", "", "."])
    return bare.cast(pl.Float64, strict=False).set(~fits.fill_null(False), None)


def _finite(values: pl.Series) -> pl.Series:
    return values.set(~values.is_finite().fill_null(False), None)
