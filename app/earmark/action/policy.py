"""The policy network, as it is served."""

from collections.abc import Callable
from importlib.resources import files

import numpy as np
import safetensors.numpy

from earmark.arrays import Floats, Tensors

READY_FILE = "ready.safetensors"
OUTPUT_BIAS = "4.bias"
"""The tensor that shifts the default policy's score."""

Policy = Callable[[Floats], float]
"""From summaries to a score: above zero it recommends, and otherwise it asks."""


class Network:
    """A perceptron with rectified hidden layers, from the tensors `0.weight`, `0.bias`, ..."""

    def __init__(self, tensors: Tensors) -> None:
        self._layers = [
            (tensors[f"{at}.weight"], tensors[f"{at}.bias"])
            for at in sorted(int(key.split(".")[0]) for key in tensors if key.endswith(".bias"))
        ]

    def outputs(self, inputs: Floats) -> Floats:
        for weight, bias in self._layers[:-1]:
            inputs = np.maximum(weight.dot(inputs) + bias, 0)
        weight, bias = self._layers[-1]
        outputs: Floats = weight.dot(inputs) + bias
        return outputs

    def __call__(self, summaries: Floats) -> float:
        return self.outputs(summaries).item()


def ready_policy() -> Tensors:
    """The policy that ships with the package, trained on generated catalogues."""
    return safetensors.numpy.load(files(__package__).joinpath(READY_FILE).read_bytes())
