"""From the measurements to the report's figures, as JSON values."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from earmark.action.thesis.state import EAR_PARTS
from earmark.arrays import Floats
from earmark.research.thesis.experiments import Measurements
from earmark.simulation.metrics import TURNS, mean_interval, paired_p, wilson

Figures = dict[str, Any]

BASELINES = ("abs-greedy", "max-entropy", "crm")
VARIANTS = ("published-rule", "crm-on-ear-fm", "without-cold-start")
STATE_ABLATIONS = tuple(f"without-{part}" for part in EAR_PARTS)
WALK = ("ear", "no-answers", "opening", "calibrated-fm", "policy", "earmark")
RUN_CLAIMS = (
    *(("ear", other) for other in (*BASELINES, *STATE_ABLATIONS, "without-update")),
    ("crm", "max-entropy"),
    ("max-entropy", "abs-greedy"),
)
"""In the thesis, on both of its data sets, the first of each pair beats the second."""
AUC_CLAIMS = (
    ("items", "fm+a", "fm"),
    ("items", "fm+a+mt", "fm+a"),
    ("candidates", "fm+a", "fm"),
    ("candidates", "fm+a+mt", "fm+a"),
    ("attributes", "fm", "fm+a"),
    ("attributes", "fm+a+mt", "fm"),
    ("attributes", "fm+a+mt", "fm+a"),
)
AUC_EDGES = (0.0, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)


def figures(found: Measurements) -> Figures:
    """A figure is `[value, low, high]`, with its 95% interval; null where no row gives one."""
    turns = {name: np.array(values, np.float64) for name, values in found.turns.items()}
    aucs = {
        name: {kind: np.array(values, np.float64) for kind, values in kinds.items()}
        for name, kinds in found.aucs.items()
    }
    pairs = [*RUN_CLAIMS, *(("ear", other) for other in VARIANTS)]
    pairs += [(later, earlier) for earlier, later in pairwise(WALK)]
    return {
        "runs": {name: _run(values, turns["crm"]) for name, values in turns.items()},
        "comparisons": {f"{a} against {b}": _compare(turns[a], turns[b]) for a, b in pairs},
        "auc": {
            name: {kind: _mean(values) for kind, values in kinds.items()}
            for name, kinds in aucs.items()
        },
        "auc_comparisons": {
            f"{kind}: {a} against {b}": _gap(aucs[a][kind], aucs[b][kind])
            for kind, a, b in AUC_CLAIMS
        },
        "updates": _updates(found, aucs["fm+a+mt"]["items"]),
        "batch_agreement": float(np.mean(turns["ear"] == found.updates["turns"])),
        "samples": found.samples,
        "settings": found.settings,
    }


def _run(turns: Floats, crm: Floats) -> Figures:
    """SR@t counts the opening as the first turn, so it is the share won in under t actions."""
    by_turn = range(1, TURNS + 1)
    won = {turn: int((turns < turn).sum()) for turn in by_turn}
    return {
        **{f"sr{t}": [won[t] / len(turns), *wilson(won[t], len(turns))] for t in (5, 10, 15)},
        "at": _mean(turns),
        "sr_by_turn": [won[turn] / len(turns) for turn in by_turn],
        "sr_over_crm_by_turn": [_mean(1.0 * (turns < turn) - (crm < turn)) for turn in by_turn],
    }


def _compare(first: Floats, second: Floats) -> Figures:
    return {"sr15": _gap(1.0 * (first < TURNS), 1.0 * (second < TURNS)), "at": _gap(first, second)}


def _gap(first: Floats, second: Floats) -> Figures:
    both = ~np.isnan(first - second)
    return {"difference": _mean(first - second), "p": paired_p(first[both], second[both])}


def _mean(values: Floats) -> list[float] | None:
    known = values[~np.isnan(values)]
    return list(mean_interval(known)) if len(known) else None


def _updates(found: Measurements, aucs: Floats) -> Figures:
    """Figure 4.2. Updates within a user are not independent, so each user is one observation."""
    _, user = np.unique(found.users, return_inverse=True)
    updates, bad, good = (
        np.bincount(user, found.updates[key]) for key in ("updates", "bad", "good")
    )
    scored = np.bincount(user, ~np.isnan(aucs))
    kept = (updates > 0) & (scored > 0)
    auc = np.bincount(user, np.nan_to_num(aucs))[kept] / scored[kept]
    bad_share, good_share = bad[kept] / updates[kept], good[kept] / updates[kept]
    band = np.digitize(auc, AUC_EDGES[1:-1])
    varies = len(auc) > 2 and np.ptp(auc) > 0 and np.ptp(bad_share) > 0
    correlation, p = spearmanr(auc, bad_share) if varies else (0.0, 1.0)
    return {
        "updates": int(updates.sum()),
        "bad": int(bad.sum()),
        "good": int(good.sum()),
        "correlation": float(correlation),
        "p": float(p),
        "bands": [
            {
                "auc": edges,
                "users": int(inside.sum()),
                "bad": _mean(bad_share[inside]),
                "good": _mean(good_share[inside]),
            }
            for at, edges in enumerate(pairwise(AUC_EDGES))
            if (inside := band == at).any()
        ],
    }
