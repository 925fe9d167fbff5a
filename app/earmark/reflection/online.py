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
    liked = fm.table.take(history, axis=0).sum(axis=0) / len(history) if len(history) else fm.centre
    gaps = (liked - fm.table.take(rejected, axis=0))[:, : fm.steerable]
    surprise = 1 - np.tanh(gaps @ vector[: fm.steerable] / 2)  # Twice σ(-u · gap).
    stepped = vector.copy()
    stepped[: fm.steerable] += size / (2 * len(rejected)) * (surprise @ gaps)
    return stepped
