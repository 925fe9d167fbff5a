"""Twins: visible items with the very same attributes, which no question can tell apart."""

from dataclasses import dataclass

import numpy as np

from earmark.arrays import Ints
from earmark.catalog.catalog import Catalog


@dataclass(frozen=True)
class Twins:
    """Groups of two or more items, the largest first, and in the catalogue's order among equals."""

    rows: Ints
    """The visible items, with each group's side by side."""
    starts: Ints
    """(groups,) where each group begins in `rows`."""
    sizes: Ints
    """(groups,)"""

    def __len__(self) -> int:
        return len(self.sizes)

    def group(self, at: int) -> Ints:
        return self.rows[self.starts[at] : self.starts[at] + self.sizes[at]]


def find_twins(catalog: Catalog) -> Twins:
    """Each item is reduced to the sum of a random 64-bit mark per attribute, and the sums sorted.

    Among a million items, the chance that two different ones share a sum is 3 in 100 million.
    """
    marks = np.random.default_rng(0).integers(0, 2**64, len(catalog.attributes), np.uint64)
    running = np.zeros(catalog.matrix.nnz + 1, np.uint64)
    np.cumsum(marks[catalog.matrix.indices], out=running[1:])
    sums = np.diff(running[catalog.matrix.indptr])
    visible = np.flatnonzero(~catalog.hidden)
    rows = visible[np.argsort(sums[visible], kind="stable")]
    _, starts, sizes = np.unique(sums[rows], return_index=True, return_counts=True)
    order = np.lexsort((rows[starts], -sizes))
    order = order[sizes[order] > 1]
    return Twins(rows, starts[order], sizes[order])
