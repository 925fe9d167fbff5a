"""Policy iteration on a finite Markov decision process."""

from typing import NamedTuple

import numpy as np

from earmark.arrays import Floats, Ints, Mask

TOLERANCE = 1e-10
"""An action must be better by this much to replace another, so that ties cannot cycle."""


class DecisionProcess(NamedTuple):
    transitions: Floats
    """(states, actions, states) the slides' T. What a row lacks of one is the chance of ending."""
    rewards: Floats
    """(states, actions) the slides' R."""
    allowed: Mask
    """(states, actions)"""
    discount: float
    """Below one."""


class Solution(NamedTuple):
    policy: Ints
    """(states,) the optimal action."""
    values: Floats
    """(states,) V*."""


def policy_values(process: DecisionProcess, policy: Ints) -> Floats:
    """(states,) the solution of V(s) = R(s, π(s)) + γ Σ T(s, π(s), s') V(s')."""
    states = np.arange(len(policy))
    system = np.eye(len(policy)) - process.discount * process.transitions[states, policy]
    return np.linalg.solve(system, process.rewards[states, policy])


def policy_iteration(process: DecisionProcess, start: Ints) -> Solution:
    """Improve a policy of allowed actions until none is better in any state."""
    policy, states = start, np.arange(len(start))
    while True:
        values = policy_values(process, policy)
        worth = process.rewards + process.discount * process.transitions @ values
        worth = np.where(process.allowed, worth, -np.inf)
        better = worth.max(axis=1) > worth[states, policy] + TOLERANCE
        if not better.any():
            return Solution(policy, values)
        policy = np.where(better, worth.argmax(axis=1), policy)
