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
    above = (values >= np.partition(values, -count)[-count]).nonzero()[0]
    return above.take((-values.take(above)).argsort(kind="stable")[:count])
