"""The policy's inputs: summaries whose number does not depend on the catalogue."""

import math
from collections.abc import Sequence

import numpy as np

from earmark.action.moves import Context
from earmark.action.sample import Candidate
from earmark.arrays import Floats
from earmark.reflection.belief import Belief

HORIZON = 14
"""More turns left than this look the same to the policy."""

GROUPS = {
    "list": ("list_mass", "log_list_mass"),
    "later_lists": ("two_lists_mass", "four_lists_mass"),
    "gain": ("best_gain",),
    "second_gain": ("second_gain",),
    "entropy": ("entropy",),
    "in_play": ("lists_in_play", "mass_in_play"),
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


def summarise(belief: Belief, questions: Sequence[Candidate], context: Context) -> Floats:
    """(INPUTS,) each of about unit size."""
    k = context.k
    masses = belief.weights.take(belief.order[: 4 * k]).cumsum()
    one, two, four = (masses.item(min(lists * k, len(masses)) - 1) for lists in (1, 2, 4))
    turns = min(context.turns_left, HORIZON)
    skips, answers = responses(context)
    return np.array(
        [
            2 * one,
            math.log(one + 1e-3) / 2,
            2 * two,
            2 * four,
            math.log1p(2 * questions[0].gain),
            math.log1p(2 * questions[1].gain) if len(questions) > 1 else 0,
            min(belief.entropy - math.log2(k), 8) / 3,
            min(math.log2(belief.count / k), 9) / 3,
            2 * belief.mass,
            2 * turns / HORIZON,
            3 / turns,
            min(skips, 6) / 2,
            2 * skips / (skips + answers + 0.5),
            min(answers, 8) / 4,
        ],
        np.float32,
    )
