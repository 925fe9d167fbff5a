"""The relevancy study's results, as they are written to JSON."""

from dataclasses import dataclass
from typing import Literal

from earmark.action.tightening import BASELINE, REPRESENTATIONS
from earmark.simulation.shoppers import UserModel

ADDED = {name: features[-1] for name, features in REPRESENTATIONS.items() if name != BASELINE}
"""The feature that each representation adds to the baseline."""


@dataclass(frozen=True)
class Rule:
    """A policy's action in one state where the system has a choice."""

    state: dict[str, str]
    action: Literal["suggest", "execute"]
    tries: int
    """The simulated choices behind it; zero where it is the starting policy's action."""


@dataclass(frozen=True)
class Score:
    """Means over the test sessions."""

    reward: float
    interval: tuple[float, float]
    success: float
    stages: float
    suggestions: float


@dataclass(frozen=True)
class Gain:
    """One policy's reward less another's on the same sessions, with a paired t-test."""

    mean: float
    interval: tuple[float, float]
    p: float


@dataclass(frozen=True)
class CostResult:
    user_model: UserModel
    cost: float
    rules: list[Rule]
    learned: Score
    fixed: Score
    gain: Gain


@dataclass(frozen=True)
class Change:
    """Policy Comparison with the baseline, over the states whose action was learned."""

    states: int
    changed: int
    share: float
    """Of the simulated choices in those states, the share in the changed ones."""


@dataclass(frozen=True)
class PolicyResult:
    user_model: UserModel
    representation: str
    rules: list[Rule]
    score: Score
    gain: Gain
    """Policy Evaluation against the baseline."""
    change: Change


@dataclass(frozen=True)
class Study:
    items: int
    interactions: int
    shoppers: int
    """Each is simulated as each kind of user, to estimate the transitions."""
    test_items: int
    distinct_test_items: int
    seed: int
    discount: float
    cost: float
    """Of a stage, for `policies`."""
    fixed_policy: list[Rule]
    costs: list[CostResult]
    policies: list[PolicyResult]

    def costs_of(self, model: UserModel) -> list[CostResult]:
        """From the mildest cost to the harshest."""
        return [result for result in self.costs if result.user_model == model]

    def policies_of(self, model: UserModel) -> list[PolicyResult]:
        """The baseline, then Rep1 to Rep4."""
        return [result for result in self.policies if result.user_model == model]
