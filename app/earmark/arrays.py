"""Names for the array types that the package passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Tensors: TypeAlias = dict[str, NDArray[Any]]
"""The content of one safetensors file."""


def largest(values: Floats, count: int) -> Ints:
    """Positions of the `count` largest values, largest first; ties go to the earlier position."""
    if not count:
        return np.zeros(0, np.intp)
    if len(values) <= max(2 * count, 64):
        return (-values).argsort(kind="stable")[:count]
    parted = values.copy()
    parted.partition(-count)
    above: Ints = (values >= parted[-count]).nonzero()[0]
    return above[(-values.take(above)).argsort(kind="stable")[:count]]


def totals(groups: Ints, values: Floats, size: int = 0) -> Floats:
    """The sum of the values in each group, for at least `size` groups."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)
