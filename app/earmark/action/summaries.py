"""The policy's inputs: summaries whose number does not depend on the catalogue."""

import math

import numpy as np

from earmark.action.moves import Context
from earmark.arrays import Floats

HORIZON = 14
"""More turns left than this look the same to the policy."""

GROUPS = {
    "list": ("list_mass", "log_list_mass"),
    "gain": ("best_gain", "log_best_gain"),
    "turns": ("turns_left", "urgency"),
    "responses": ("skips", "skip_share", "answers"),
}
"""The inputs in order, in the groups by which their relevancy is measured."""
INPUTS = tuple(name for group in GROUPS.values() for name in group)


def responses(context: Context) -> tuple[int, int]:
    """How many questions the person has skipped, and how many they have answered."""
    outcomes = [outcome for _, outcome in context.trail]
    skips = outcomes.count("skip")
    return skips, len(outcomes) - skips - outcomes.count("reject")


def summarise(list_mass: float, gain: float, context: Context) -> Floats:
    """(INPUTS,) each of about unit size, from the list's chance and the best question's bits."""
    turns = min(context.turns_left, HORIZON)
    skips, answers = responses(context)
    return np.array(
        [
            2 * list_mass,
            math.log(list_mass + 1e-3) / 2,
            math.log1p(2 * gain),
            math.log(gain + 1e-3) / 2,
            2 * turns / HORIZON,
            3 / turns,
            min(skips, 6) / 2,
            2 * skips / (skips + answers + 0.5),
            min(answers, 8) / 4,
        ],
        np.float32,
    )
