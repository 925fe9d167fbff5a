"""What a question does for the people whom the remaining lists would not reach."""

from earmark.arrays import Floats, Mask


def rescued(weights: Floats, holds: Mask, k: int, turns_left: int) -> float:
    """The chance of success that asking about an attribute adds, if only lists were to follow.

    The question takes the turn of one list, so this can be below zero.
    """
    yes, no, shown = weights * holds, weights * ~holds, k * (turns_left - 1)
    return _top(yes, shown) + _top(no, shown) - _top(weights.copy(), shown + k)


def _top(weights: Floats, count: int) -> float:
    """The sum of the largest weights. It reorders them."""
    if count < len(weights):
        weights.partition(-count)
    return float(weights[-count:].sum())
