"""The terms of an item's log-probability. Calibration fits a weight for each."""

import numpy as np

from earmark.arrays import Floats

MATCHES = (
    "own",
    "popular_own",
    "attributes",
    "unseen_attributes",
    "content",
    "unseen_content",
    "popular_content",
    "sized_content",
)
"""`u · v`, split into the item's own embedding and its attributes', then likeness in content."""
SHIFTS = ("length_taste", "recent_taste", "length_content", "recent_content")
"""They change `u` for those matches: by the history's length, and towards its latest items."""
NEIGHBOURS = (
    "neighbours",
    "faint_neighbours",
    "recent_neighbours",
    "popular_neighbours",
    "length_neighbours",
)
"""How often the item is liked together with the history's."""
REPEATS = ("repeat", "repeat_weight")
"""The item is in the history; the log of its weight there."""
BENT = ("unseen", "fame", "fame2", "size", "late", "fresh")
"""The traits whose weight depends on the user's HABITS. An unseen item had no liking, fame is
log(1 + likings), size is log(1 + attributes), and `likings.py` defines the last two."""
FIXED = (
    "size2",
    "unseen_size",
    "fame_size",
    "bias",
    "unseen_bias",
    "fame_late",
    "fame_fresh",
    "audience",
    "fame_audience",
    "typical",
    "unseen_typical",
)
"""The other traits. A typical item is like the mean liked one in content."""
HABITS = ("length", "mainstream", "niche", "stage", "era")
"""Of a history: the log of its length, its items' mean fame and mean of 1 / likings, and how late
and how fresh its latest items are."""
BENDS = tuple(f"{habit}_{trait}" for habit in HABITS for trait in BENT)
TERMS = (*MATCHES, *SHIFTS, *NEIGHBOURS, *REPEATS, *BENT, *FIXED, *BENDS)


def calibration_of(**weights: float) -> Floats:
    """(TERMS,) the named weights, and zero for the rest."""
    calibration = np.zeros(len(TERMS), np.float32)
    calibration[[TERMS.index(name) for name in weights]] = list(weights.values())
    return calibration


def weights_of(calibration: Floats, names: tuple[str, ...]) -> Floats:
    """The weights of the named terms."""
    return calibration[[TERMS.index(name) for name in names]]
