"""A query's results, and the facets that would best tighten it."""

from typing import NamedTuple

import numpy as np

from earmark.action.moves import Menu
from earmark.arrays import Floats, Ints, largest
from earmark.catalog.catalog import Catalog
from earmark.reflection.evidence import Evidence

SUGGESTED_FACETS = 3


class Survey(NamedTuple):
    """What the system knows of a query before it shows anything."""

    results: Ints
    menus: tuple[Menu, ...]
    """The facets to suggest, best first. Empty when no facet helps, or one list will do."""
    expected: float
    """The expected number of results after an answer on the best facet: the slides' ERS."""


def survey(catalog: Catalog, evidence: Evidence, k: int, max_options: int) -> Survey:
    """Run the query, and find the facets whose answer should leave the fewest results."""
    results = query_results(catalog, evidence)
    size = len(results)
    if size <= k:
        return Survey(results, (), size)
    held = catalog.matrix[results]
    counts = np.bincount(held.indices, minlength=len(catalog.attributes))
    options = np.flatnonzero((counts > 0) & (counts < size) & ~evidence.settled(catalog))
    if not len(options):
        return Survey(results, (), size)

    # Each facet offers its commonest values.
    options = options[np.lexsort((-counts[options], catalog.facet_of[options]))]
    facets = catalog.facet_of[options]
    options = options[np.arange(len(options)) - np.searchsorted(facets, facets) < max_options]
    facets, column = np.unique(catalog.facet_of[options], return_inverse=True)

    # Per facet, how many results hold any of its options.
    column_of = np.full(len(counts), len(facets))
    column_of[options] = column
    cells = np.sort(column_of[held.indices] * size + np.arange(size).repeat(np.diff(held.indptr)))
    covered = np.bincount(cells[np.diff(cells, prepend=-1) > 0] // size)[: len(facets)]

    # Someone who wants one of those names a value, a common one more often. The rest say "none".
    sizes = counts[options].astype(np.float64)
    after_a_pick = np.bincount(column, sizes**2) / np.bincount(column, sizes)
    expected = (covered * after_a_pick + (size - covered) ** 2) / size
    best = largest(-expected, SUGGESTED_FACETS)
    menus = tuple(_menu(catalog, options[column == at], counts) for at in best)
    return Survey(results, menus, expected.item(best[0]))


def query_results(catalog: Catalog, evidence: Evidence) -> Ints:
    """The eligible items that fit the query or, when none does, those that miss it least."""
    fitting = np.flatnonzero(evidence.candidates(catalog, heed_no=True))
    if len(fitting):
        return fitting
    eligible = np.flatnonzero(evidence.eligible(catalog))
    misses = np.zeros(len(eligible), np.int32)
    for group in evidence.wanted:
        misses += ~catalog.holds_any(group)[eligible]
    for group in evidence.declined:
        misses += catalog.holds_any(group)[eligible]
    return eligible[misses == misses.min()] if len(eligible) else eligible


def first_results(results: Ints, logits: Floats, count: int) -> list[int]:
    """The first `count` results in the FM's order."""
    rows: list[int] = results[largest(logits[results], count)].tolist()
    return rows


def _menu(catalog: Catalog, options: Ints, counts: Ints) -> Menu:
    if catalog.facet(options.item(0)).kind == "range":
        options = np.sort(options)
    return Menu(options.tolist(), counts[options].tolist())
