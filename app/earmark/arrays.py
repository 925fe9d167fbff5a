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
    if count >= len(values):
        return np.argsort(-values, kind="stable")
    bar = np.partition(values, -count)[-count]
    above = np.flatnonzero(values >= bar)
    return above[np.argsort(-values[above], kind="stable")[:count]]
