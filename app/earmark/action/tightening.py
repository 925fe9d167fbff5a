"""The states of query tightening, after Mahmood and Ricci's Table 3, and policies over them."""

from bisect import bisect_right
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from earmark.action.moves import Exchange
from earmark.action.suggestions import Survey
from earmark.arrays import Mask


class PUA(IntEnum):
    """A page, and what the user did there."""

    S_GO = 0
    QF_EXECQ = 1
    T_ACCT = 2
    T_REJT = 3
    T_MODQ = 4
    R_MODQ = 5
    R_ADD = 6
    G = 7


_SIZES, _COUNTS = ("small", "medium", "large", "verylarge"), ("small", "medium", "large")
FEATURES = {
    "PUA": ("S-go", "QF-execq", "T-acct", "T-rejt", "T-modq", "R-modq", "R-add", "G"),
    "CRS": _SIZES,
    "ERS": _SIZES,
    "FTSugg": _COUNTS,
    "NStages": _COUNTS,
    "UserTResp": ("accept", "mixed", "reject"),
}
"""Each feature's values, in the order of a `State`'s fields."""
SHAPE = tuple(len(values) for values in FEATURES.values())

# An edge belongs to the bin above it.
SIZE_EDGES = (20, 50, 100)
SUGGESTION_EDGES = (2, 4)
STAGE_EDGES = (3, 6)

BASELINE = "Baseline"
REPRESENTATIONS = {
    BASELINE: ("PUA", "CRS"),
    "Rep1": ("PUA", "CRS", "ERS"),
    "Rep2": ("PUA", "CRS", "FTSugg"),
    "Rep3": ("PUA", "CRS", "NStages"),
    "Rep4": ("PUA", "CRS", "UserTResp"),
}

_ACCEPTING = ("pick", "none")


class State(NamedTuple):
    """Each feature's value, as a position in `FEATURES`.

    A policy is a mask of shape `SHAPE`: `policy[state]` is true for Suggest, false for Execute.
    """

    pua: int
    crs: int
    ers: int
    ftsugg: int
    nstages: int
    usertresp: int


def last_pua(trail: Sequence[Exchange]) -> PUA | None:
    """Where a conversation stands; None while the user pages through one Execute's results.

    A `tell` modifies the query and submits it at once, so it ends at QF-execq.
    """
    if not trail or trail[-1].outcome == "tell":
        return PUA.QF_EXECQ
    if trail[-1].action == "recommend":
        return None
    return PUA.T_ACCT if trail[-1].outcome in _ACCEPTING else PUA.T_REJT


def has_choice(pua: PUA, query: Survey) -> bool:
    """Whether the system may suggest. Everywhere else it has one action."""
    return pua in (PUA.QF_EXECQ, PUA.T_ACCT) and bool(query.menus)


def stages_elapsed(pua: PUA, trail: Sequence[Exchange]) -> int:
    """The pages shown so far: suggestions, lists, and a form for each query that was typed."""
    forms = 1 + sum(exchange.outcome == "tell" for exchange in trail)
    form_to_come = pua in (PUA.S_GO, PUA.T_MODQ, PUA.R_MODQ)
    return len(trail) + forms - form_to_come


def observe(pua: PUA, trail: Sequence[Exchange], query: Survey) -> State:
    accepted = [one.outcome in _ACCEPTING for one in trail if one.action == "tighten"]
    # Before the first suggestion nothing is known, which counts as "mixed".
    response = "mixed" if len(set(accepted)) != 1 else "accept" if accepted[0] else "reject"
    return State(
        int(pua),
        bisect_right(SIZE_EDGES, len(query.results)),
        bisect_right(SIZE_EDGES, query.expected),
        bisect_right(SUGGESTION_EDGES, len(accepted)),
        bisect_right(STAGE_EDGES, stages_elapsed(pua, trail)),
        FEATURES["UserTResp"].index(response),
    )


def fixed_policy() -> Mask:
    """The slides' starting policy, NP: suggest when the results are large or very large."""
    policy = np.zeros(SHAPE, np.bool_)
    policy[:, FEATURES["CRS"].index("large") :] = True
    return policy
