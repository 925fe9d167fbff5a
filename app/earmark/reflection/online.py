"""The online step that a rejection takes on one conversation's copy of the user's vector."""

from collections.abc import Sequence

import numpy as np

from earmark.arrays import Floats, Ints
from earmark.estimation.fm import FactorizationMachine


def rejection_step(
    fm: FactorizationMachine, vector: Floats, history: Ints, rejected: Sequence[int], size: float
) -> Floats:
    """The vector after one gradient step on the mean of `-log σ(u · (liked - rejected))`.

    This is the thesis's Eq. 3.12 with the liked items pooled into their mean. Someone with no
    history is taken to like the catalogue's typical item.
    """
    liked = fm.centre
    if count := len(history):
        liked = np.full(count, 1 / count, np.float32).dot(fm.table.take(history, axis=0))
    gaps = (liked - fm.table.take(np.array(rejected), axis=0))[:, : fm.steerable]
    surprise = 1 - np.tanh(gaps.dot(vector[: fm.steerable]) / 2)  # Twice σ(-u · gap).
    stepped = vector.copy()
    stepped[: fm.steerable] += size / (2 * len(rejected)) * surprise.dot(gaps)
    return stepped
