"""What a bundle of an earlier format needs to be one of the present format."""

import numpy as np

from earmark.arrays import Tensors
from earmark.estimation.terms import calibration_of

_TERMS_1 = """
    own popular_own attributes unseen_attributes content unseen_content
    neighbours repeat repeat_weight
    unseen fame fame2 size size2 unseen_size fame_size bias unseen_bias
    length_unseen length_fame length_fame2 length_size
    mainstream_unseen mainstream_fame mainstream_fame2 mainstream_size
    niche_unseen niche_fame niche_fame2 niche_size
"""
_TWO_MORE = (0, 0), (0, 2)
"""Format 2 added two habits and two inputs of the policy."""


def upgraded(checkpoints: dict[str, Tensors], version: int) -> dict[str, Tensors]:
    """The checkpoints in the present format. They give the same scores as before."""
    fm = checkpoints.get("fm", {})
    if version == 1 and "calibration" in fm:  # The thesis's FM has none, and has not changed.
        weights = dict(zip(_TERMS_1.split(), fm["calibration"].tolist(), strict=True))
        fm = fm | {
            "calibration": calibration_of(**weights),
            "habits": np.pad(fm["habits"], _TWO_MORE),
            "likings": np.zeros((0, 3), np.float32),
        }
        checkpoints = checkpoints | {"fm": fm}
        if "0.weight" in (policy := checkpoints["policy"]):  # Tightening's policy is a table.
            checkpoints["policy"] = policy | {"0.weight": np.pad(policy["0.weight"], _TWO_MORE)}
    return checkpoints
