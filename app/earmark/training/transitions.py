"""From simulated sessions to the tightening process's transitions, and to its optimal policy."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from earmark.action.tightening import BASELINE, FEATURES, PUA, REPRESENTATIONS, SHAPE, fixed_policy
from earmark.arrays import Ints, Mask
from earmark.simulation.shoppers import KINDS, POPULATION, Shopper, UserModel
from earmark.simulation.tightening import DISCOUNT, Shop, Step, Visit, reward
from earmark.training.policy_iteration import DecisionProcess, policy_iteration

LEAST_TRIES = 30
"""A state's action is learned once both actions have been tried there this often."""


class Experience(NamedTuple):
    """The steps of many sessions, in order. They serve every representation and every cost."""

    states: Ints
    """(steps, features)"""
    free: Mask
    """(steps,) the system had a choice."""
    suggested: Mask
    stages: Ints
    last: Mask
    """(steps,) the session ended after this step."""

    @classmethod
    def of(cls, sessions: Sequence[Sequence[Step]]) -> "Experience":
        steps = [step for session in sessions for step in session]
        last = np.zeros(len(steps), np.bool_)
        last[np.cumsum([len(session) for session in sessions], dtype=np.int64) - 1] = True
        return cls(
            np.array([step.state for step in steps], np.int8).reshape(-1, len(SHAPE)),
            np.array([step.suggested is not None for step in steps], np.bool_),
            np.array([bool(step.suggested) for step in steps], np.bool_),
            np.array([step.stages for step in steps], np.int64),
            last,
        )


class Learned(NamedTuple):
    """A policy over one representation. Both arrays have the shape of the full state."""

    policy: Mask
    tries: Ints
    """How many choices the action rests on; zero where it is only that of the starting policy."""


def explore(
    shop: Shop, shoppers: Iterable[Shopper], model: UserModel, random: np.random.Generator
) -> dict[UserModel, Experience]:
    """Sessions in which a coin chooses the action. For AllUM, also those of each kind of user."""
    kinds = KINDS if model == POPULATION else (model,)
    sessions: dict[UserModel, list[list[Step]]] = {kind: [] for kind in kinds}
    for shopper in shoppers:
        visit = Visit(shop, shopper)
        for kind in kinds:
            sessions[kind].append(list(visit.play(kind, lambda _: random.random() < 0.5)))
    sessions[model] = [session for kind in kinds for session in sessions[kind]]
    return {name: Experience.of(some) for name, some in sessions.items()}


def learn_policy(experience: Experience, representation: str, cost: float) -> Learned:
    """The optimal policy of the process as one representation sees it.

    The baseline starts from the fixed policy, and a richer representation from the baseline's.
    A state that was seldom met keeps its starting action.
    """
    start = fixed_policy()
    if not experience.free.any():
        return Learned(start, np.zeros(SHAPE, np.int64))
    if representation != BASELINE:
        start = learn_policy(experience, BASELINE, cost).policy

    # A step with no choice gets a state of its own, so as not to count as evidence for Execute.
    view = _view(representation)
    cells = view[tuple(experience.states.T)]
    keys, states = np.unique(2 * cells + experience.free, return_inverse=True)
    process, tries = estimate(experience, states, cost)

    cell = keys // 2
    known = tries.min(axis=1) >= LEAST_TRIES
    first = start.ravel()[cell].astype(np.int64)
    first = np.where(tries[np.arange(len(keys)), first] > 0, first, 1 - first)
    allowed = known[:, None] | (first[:, None] == (0, 1))
    best = policy_iteration(process._replace(allowed=allowed), first).policy

    policy, support = start.flatten(), np.zeros(start.size, np.int64)
    policy[cell[known]], support[cell[known]] = best[known], tries[known].sum(axis=1)
    return Learned(policy[view], support[view])


def estimate(experience: Experience, states: Ints, cost: float) -> tuple[DecisionProcess, Ints]:
    """The process by relative frequencies, and (states, 2) how often each action was tried.

    `states` numbers the state of each step. Action 0 is Execute, or the only one; 1 is Suggest.
    """
    count = int(states.max()) + 1
    pairs = 2 * states + experience.suggested
    tries = np.bincount(pairs, minlength=2 * count).reshape(count, 2)
    earned = reward(experience.stages, experience.states[:, 0] == PUA.R_ADD, cost)
    rewards = np.bincount(pairs, earned, 2 * count).reshape(count, 2)
    # The solver discounts a step once, so a step of several stages carries the rest here.
    weights = np.where(experience.last, 0, DISCOUNT ** (experience.stages - 1.0))
    moves = np.bincount(pairs * count + np.roll(states, -1), weights, 2 * count * count)
    totals = np.maximum(tries, 1)
    transitions = moves.reshape(count, 2, count) / totals[:, :, None]
    return DecisionProcess(transitions, rewards / totals, tries > 0, DISCOUNT), tries


def _view(representation: str) -> Ints:
    """For each full state, the flat position of the first one that looks the same."""
    seen = [name in REPRESENTATIONS[representation] for name in FEATURES]
    indices = [axis * kept for axis, kept in zip(np.indices(SHAPE), seen, strict=True)]
    return np.asarray(np.ravel_multi_index(indices, SHAPE))
