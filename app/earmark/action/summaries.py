"""The policy's inputs: summaries whose number does not depend on the catalogue."""

import math

import numpy as np

from earmark.action.moves import Context
from earmark.arrays import Floats
from earmark.reflection.belief import Belief

HORIZON = 14
"""More turns left than this look the same to the policy."""
MOST_ENTROPY = 11
"""So do more bits of entropy than this."""

GROUPS = {
    "list": ("list_mass", "log_list_mass"),
    "gain": ("best_gain", "log_best_gain"),
    "turns": ("turns_left", "urgency"),
    "responses": ("skips", "skip_share", "answers"),
    "belief": ("entropy", "doubt"),
}
"""The inputs in order, in the groups by which their relevancy is measured."""
INPUTS = tuple(name for group in GROUPS.values() for name in group)


def responses(context: Context) -> tuple[int, int]:
    """How many questions the person has skipped, and how many they have answered."""
    outcomes = [exchange.outcome for exchange in context.trail]
    skips = outcomes.count("skip")
    return skips, len(outcomes) - skips - outcomes.count("reject")


def summarise(belief: Belief, gain: float, context: Context) -> Floats:
    """(INPUTS,) each of about unit size. `gain` is the best question's, in bits."""
    list_mass = belief.list_mass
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
            (min(belief.entropy, MOST_ENTROPY) - 7) / 2,
            2 * belief.doubt,
        ],
        np.float32,
    )
