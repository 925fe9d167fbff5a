"""The benchmark protocol's figures: SR@15, AT and hDCG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

TURNS = 15
ACTIONS = TURNS - 1
"""The opening takes the first turn."""

FIGURES = (("sr15", "SR@15", 3), ("at", "AT", 2), ("hdcg", "hDCG", 3))
"""Each one's key, name and digits."""

_Z95 = 1.959964


@dataclass(frozen=True, slots=True)
class Result:
    """One conversation."""

    actions: int
    rank: int | None
    """The target's place in the accepted list, from one; None on failure."""
    questions: int

    @property
    def success(self) -> bool:
        return self.rank is not None

    @property
    def turns(self) -> int:
        """Its share of AT: the system's actions, a failure counting 15."""
        return self.actions if self.success else TURNS

    @property
    def hdcg(self) -> float:
        if self.rank is None:
            return 0.0
        later, now = 1 / math.log2(self.actions + 2), 1 / math.log2(self.actions + 1)
        return later + (now - later) / math.log2(self.rank + 1)


def mean_interval(values: ArrayLike) -> tuple[float, float, float]:
    """The mean and the ends of its 95% interval, by the normal approximation."""
    sample = np.asarray(values, np.float64)
    mean = float(sample.mean())
    half = _Z95 * float(sample.std(ddof=1)) / math.sqrt(len(sample)) if len(sample) > 1 else 0.0
    return mean, mean - half, mean + half


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a share, which stays honest near zero and one."""
    share, spread = successes / trials, _Z95**2 / trials
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    middle = share + spread / 2
    return max(0.0, (middle - half) / (1 + spread)), min(1.0, (middle + half) / (1 + spread))


def paired_p(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p-value of a paired t-test; one when the samples are the same."""
    from scipy.special import stdtr

    gaps = np.asarray(first, np.float64) - np.asarray(second, np.float64)
    if len(gaps) < 2 or not gaps.any():
        return 1.0
    error = gaps.std(ddof=1) / math.sqrt(len(gaps))
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / error)) if error else 0.0


def summarise(results: Sequence[Result]) -> dict[str, Any]:
    """The figures of some conversations, as JSON values. `sr_by_turn[t - 1]` is SR@t."""
    count = len(results)
    won = np.array([result.actions for result in results if result.success])
    at, *at_interval = mean_interval([result.turns for result in results])
    hdcg, *hdcg_interval = mean_interval([result.hdcg for result in results])
    return {
        "conversations": count,
        "sr15": len(won) / count,
        "sr15_interval": list(wilson(len(won), count)),
        "at": at,
        "at_interval": at_interval,
        "hdcg": hdcg,
        "hdcg_interval": hdcg_interval,
        "questions": sum(result.questions for result in results) / count,
        "sr_by_turn": [int((won < turn).sum()) / count for turn in range(1, TURNS + 1)],
    }


def describe(figures: dict[str, Any]) -> str:
    """The figures of `summarise`, as lines for a person."""
    lines = [f"{figures['conversations']:,} conversations, with 95% intervals"]
    for key, label, digits in FIGURES:
        low, high = figures[f"{key}_interval"]
        lines.append(
            f"{label:6}{figures[key]:6.{digits}f}  ({low:.{digits}f} to {high:.{digits}f})"
        )
    return "\n".join(lines)
