"""Numbers in a text, with their units and comparisons, and the columns that they bound."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from earmark.catalog.catalog import Catalog
from earmark.dialogue.text.cues import COMPARISONS, TRAILING_COMPARISONS
from earmark.dialogue.text.tokens import words

Span = tuple[float, float]
"""The least and the greatest number allowed."""
UNBOUNDED = (-math.inf, math.inf)


class Unit(NamedTuple):
    measure: str
    size: float | None
    """In the measure's base unit. None leaves numbers as they are, as for any currency."""


def _units(measure: str, sizes: dict[str, float | None]) -> dict[str, Unit]:
    return {name: Unit(measure, size) for names, size in sizes.items() for name in names.split()}


_CURRENCIES = "$ € £ ¥ ₹ dollar dollars buck bucks usd euro euros eur pound pounds quid gbp yen kr"
UNITS = {
    **_units("money", {_CURRENCIES: None, "cent cents pence": 0.01}),
    **_units("time", {"sec secs seconds": 1 / 60, "min mins minute minutes": 1}),
    **_units("time", {"h hr hrs hour hours": 60, "day days": 1440, "week weeks": 10080}),
    **_units("mass", {"g gram grams": 1, "kg kgs kilo kilos kilograms": 1000}),
    **_units("mass", {"oz ounce ounces": 28.349523125, "lb lbs": 453.59237}),
    **_units("length", {"mm": 0.001, "cm": 0.01, "m metres meters": 1, "km": 1000}),
    **_units("length", {"inch inches": 0.0254, "ft feet": 0.3048, "mile miles": 1609.344}),
    **_units("volume", {"ml": 1, "cl": 10, "l litre litres liter liters": 1000}),
    **_units("data", {"mb": 0.001, "gb": 1, "tb": 1000}),
    **_units("rating", {"star stars": None}),
    **_units("energy", {"kcal cal cals calories": None}),
    **_units("share", {"% percent": None}),
}
MEASURE_NAMES = {
    **_units("money", {"price prices cost costs fee fare rent budget": None}),
    **_units("time", {"time duration runtime": None}),
    **_units("mass", {"weight": None}),
    **_units("rating", {"rating score": None}),
    **_units("year", {"year": None}),
}
_IMPLIED = {
    **_units("money", {"cheaper budget": None}),
    **_units("time", {"quicker faster": None}),
    **_units("mass", {"lighter heavier": None}),
    **_units("year", {"before after newer older": None}),
}
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {
    **{word: number for number, word in enumerate(_SMALL.split())},
    **{word: 10 * number for number, word in enumerate(_TENS.split(), 2)},
}
_MULTIPLES = {"hundred": 100, "thousand": 1000, "k": 1000, "grand": 1000, "million": 10**6}
_BETWEEN = ("between", "from")
QUANTITY_WORDS = frozenset([*UNITS, *_NUMBERS, *_MULTIPLES, *_BETWEEN, "half"])
_OPENERS = QUANTITY_WORDS | {"a", "an", "minus"}

_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?P<mark>[.,])[0-9]{3}((?P=mark)[0-9]{3})*([.,][0-9]+)?")
_DECIMAL = re.compile(r"[0-9]{0,15}([.,][0-9]{1,15})?")
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True)
class Quantity:
    """A number as said. `comparison` is <, <=, >, >=, =, ~ (about), "to" (up to `upper`) or ""."""

    comparison: str
    number: float
    unit: Unit | None
    upper: float = math.nan

    def negated(self) -> "Quantity | None":
        """What "not" makes of it, where that is a bound."""
        opposite = _OPPOSITE.get(self.comparison)
        return replace(self, comparison=opposite) if opposite else None

    def span(self, scale: float) -> Span:
        """Inclusive bounds. A strict one stops at the neighbouring float."""
        number, upper = (float(f"{each * scale:.12g}") for each in (self.number, self.upper))
        return {
            "<": (-math.inf, math.nextafter(number, -math.inf)),
            "<=": (-math.inf, number),
            ">": (math.nextafter(number, math.inf), math.inf),
            ">=": (number, math.inf),
            "to": (min(number, upper), max(number, upper)),
        }.get(self.comparison, (number, number))


def read_quantity(text: Sequence[str], start: int) -> tuple[int, Quantity | None]:
    """The length and the meaning of the quantity that starts at `start`; or (0, None)."""
    length, comparison = COMPARISONS.match(text, start)
    if not length and text[start].isalpha() and text[start] not in _OPENERS:
        return 0, None
    at = start + length
    while length and _word(text, at) in ("is", "of", "about", "around", ":") and at < start + 6:
        at += 1
    opener = _word(text, at) if _word(text, at) in _BETWEEN else None
    at, number, unit = _amount(text, at + bool(opener))
    if number is None:
        return 0, None

    joint = _word(text, at)
    if joint in ("to", "-", "minus") or (joint == "and" and opener == "between"):
        end, upper, upper_unit = _amount(text, at + 1)
        if upper is not None:
            if unit and upper_unit and unit.size and upper_unit.size:
                number *= unit.size / upper_unit.size
            return end - start, Quantity("to", number, upper_unit or unit, upper)
    if not comparison:
        length, comparison = TRAILING_COMPARISONS.match(text, at)
        if length and _amount(text, at + length)[1] is not None:
            length, comparison = 0, None  # In "over 5 and under 9", "and under" starts the next.
        at += length
    if at == start + 1 and text[start] in ("one", "zero"):
        return 0, None
    return at - start, Quantity(comparison or "", number, unit or _IMPLIED.get(text[start]))


def _word(text: Sequence[str], at: int) -> str:
    return text[at] if at < len(text) else ""


def _amount(text: Sequence[str], at: int) -> tuple[int, float | None, Unit | None]:
    """The end, the number and the unit of "$20", "2 kg", "half an hour" or "1 h 30 min"."""
    unit = None
    if _word(text, at) in ("$", "€", "£", "¥", "₹", "usd", "eur", "gbp"):
        unit, at = UNITS[text[at]], at + 1
    at, number = _number(text, at)
    if number is None or _word(text, at) not in UNITS:
        return at, number, unit
    unit, at = UNITS[text[at]], at + 1
    if tuple(text[at : at + 3]) == ("and", "a", "half"):
        return at + 3, number + 0.5, unit
    end, rest = _number(text, at)
    smaller = UNITS.get(_word(text, end))
    if rest and smaller and smaller.measure == unit.measure and smaller.size and unit.size:
        return end + 1, number * unit.size / smaller.size + rest, smaller
    return at, number, unit


def _number(text: Sequence[str], at: int) -> tuple[int, float | None]:
    word, following = _word(text, at), _word(text, at + 1)
    if word == "minus" and (figure := _figure(following)) is not None:
        return at + 2, -figure
    if word == "half" and following in ("a", "an") and _word(text, at + 2) in UNITS:
        return at + 2, 0.5
    is_article = word in ("a", "an") and following in ("hour", "kilo", "dollar", *_MULTIPLES)
    number = 1 if is_article else _NUMBERS.get(word, _figure(word))
    if number is None:
        return at, None
    at += 1
    if _word(text, at) in _MULTIPLES:
        number, at = number * _MULTIPLES[text[at]], at + 1
        if _word(text, at) == "and" and _word(text, at + 1) in _NUMBERS:
            at += 1
    for step, above in ((100, 99), (10, 9)):
        if number and number % step == 0 and 0 < _NUMBERS.get(_word(text, at), 0) <= above:
            number, at = number + _NUMBERS[text[at]], at + 1
    if tuple(text[at : at + 3]) == ("and", "a", "half"):
        number, at = number + 0.5, at + 3
    return at, number


def _figure(word: str) -> float | None:
    """1,200 and 1.200,50 have a thousands mark; 19,99 and 1.200 have a decimal one."""
    if not "0" <= word[-1:] <= "9" or len(word) > 31:
        return None
    if (grouped := _GROUPED.fullmatch(word)) and ("," in word or word.count(".") > 1):
        word = word.replace(grouped["mark"], "")
    return float(word.replace(",", ".")) if _DECIMAL.fullmatch(word) else None


class Columns:
    """A catalogue's numeric columns, each with the unit that its name suggests."""

    def __init__(self, catalog: Catalog) -> None:
        self.units = {name: _unit_of(name) for name in catalog.numbers}

    def measuring(self, measure: str) -> str | None:
        """The column of money, time and so on. Among several, only "price" is taken for granted."""
        names = [name for name, unit in self.units.items() if unit and unit.measure == measure]
        if len(names) > 1:
            names = [name for name in names if words(name) == ("price",)]
        return names[0] if names else None

    def find(self, unit: Unit | None, named: str | None, asked: str | None) -> str | None:
        """The column that a number is about: by name, unit or question, or else the obvious one."""
        if named in self.units:
            return named if self._fits(unit, named) else None
        if asked in self.units and (unit is None or self._fits(unit, asked, surely=True)):
            return asked
        if unit:
            return self.measuring(unit.measure)
        return next(iter(self.units)) if len(self.units) == 1 else self.measuring("money")

    def scale(self, unit: Unit | None, column: str) -> float:
        """What a number in `unit` is multiplied by to be in the column's unit."""
        own = self.units[column]
        if not (unit and unit.size and own):
            return 1
        # Prices are taken to be in whole currency, and times without a unit in minutes.
        return unit.size / (own.size or (1 if own.measure in ("money", "time") else unit.size))

    def _fits(self, unit: Unit | None, column: str, *, surely: bool = False) -> bool:
        own = self.units[column]
        return unit.measure == own.measure if unit and own else not surely


def _unit_of(column: str) -> Unit | None:
    parts = words(column)
    named = next((MEASURE_NAMES[word] for word in parts if word in MEASURE_NAMES), None)
    units = [UNITS[word] for word in parts if word in UNITS]
    return next((unit for unit in units[::-1] if not named or unit.measure == named.measure), named)
