"""Cutting a column of numbers into ranges that read well as answers."""

import math
from itertools import pairwise

import numpy as np

from earmark.arrays import Floats
from earmark.catalog.catalog import Facet

RANGES = 5
MAX_STEPS = 12
"""A column that repeats no more numbers than this, such as sizes, gets a range for each."""


def range_facet(name: str, numbers: Floats, unit: tuple[str, str] = ("", "")) -> Facet:
    """A facet whose ranges have round edges and hold similar shares of `numbers`.

    The first and last are open, so that their names stay true of items that are added later.
    """
    distinct = np.unique(numbers)
    whole = bool((distinct == np.floor(distinct)).all())
    if len(distinct) == 1:
        edges = distinct.tolist()
    elif len(distinct) <= MAX_STEPS and 2 * len(distinct) <= len(numbers):
        steps = pairwise(distinct.tolist())
        edges = [high if whole else _roundest(low, high) for low, high in steps]
    else:
        edges = _round_edges(np.sort(numbers))
    if whole:
        edges = [float(math.ceil(edge)) for edge in edges]

    def written(number: float) -> str:
        digits = np.format_float_positional(number + 0.0, trim="-")
        sign, digits = ("-", digits[1:]) if number < 0 else ("", digits)
        return f"{sign}{unit[0]}{digits}"

    def between(low: float, high: float) -> str:
        if not whole:
            return f"{written(low)} to under {written(high)}"
        return written(low) if high - 1 <= low else f"{written(low)} to {written(high - 1)}"

    lowest = f"under {written(edges[0])}{unit[1]}"
    if whole and edges[0] - distinct[0] == 1:
        lowest = f"{written(distinct[0])}{unit[1]} or less"
    middle = (between(low, high) + unit[1] for low, high in pairwise(edges))
    highest = f"{written(edges[-1])}{unit[1]} or more"
    return Facet(name, "range", (lowest, *middle, highest), tuple(edges))


def _round_edges(ordered: Floats) -> list[float]:
    """Near each quantile, the roundest number that leaves no range empty."""
    edges: list[float] = []
    count, start = len(ordered), 0
    ranges = min(RANGES, max(2, count // 2))
    slack = count // ranges // 3
    while len(edges) < ranges - 1:
        target = start + (count - start) / (ranges - len(edges))
        cut = min(count - 1, round(target))
        above, up_to = ordered[max(start, cut - slack - 1)], ordered[min(count - 1, cut + slack)]
        if up_to == above:  # Many items share one number: cut before it, or else after it.
            first = int(np.searchsorted(ordered, above))
            cut = first if first > start else int(np.searchsorted(ordered, above, "right"))
            if cut == count:
                break
            above, up_to = ordered[cut - 1], ordered[cut]
        edges.append(_roundest(float(above), float(up_to)))
        start = int(np.searchsorted(ordered, edges[-1]))
    return edges


def _roundest(above: float, up_to: float) -> float:
    """The number with the fewest digits that is more than `above` and at most `up_to`."""
    if above < 0 <= up_to:
        return 0.0
    top = math.floor(math.log10(max(abs(above), abs(up_to))))
    for power in range(top, top - 15, -1):
        for multiple in (10, 5, 2):
            step = float(f"{multiple}e{power - 1}")
            if 0 < step < math.inf:
                middle = round((above / 2 + up_to / 2) / step)
                for count in (middle, middle + 1):
                    if above < (edge := float(f"{count * multiple}e{power - 1}")) <= up_to:
                        return edge
    return up_to
