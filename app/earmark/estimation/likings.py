"""When and by whom each item was liked."""

import numpy as np

from earmark.arrays import Floats, totals
from earmark.catalog.interactions import Interactions

LIKINGS = ("late", "fresh", "audience")
"""Of a liking: its place in its user's history, its place among all rows, and the log of that
history's length."""


def liking_traits(interactions: Interactions) -> Floats:
    """(items, LIKINGS) the mean of each item's likings, less the mean of all, shrunk to zero."""
    (places, lengths), count = interactions.places(), len(interactions)
    items, size = interactions.item_rows, interactions.item_count
    sums = [
        totals(items, trait - trait.mean(), size)
        for trait in ((places + 0.5) / lengths, np.arange(count) / count, np.log1p(lengths))
    ]
    return np.transpose(sums / (np.bincount(items, minlength=size) + 1)).astype(np.float32)
