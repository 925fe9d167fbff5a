"""Fitting the weights of the FM's terms on validation rows."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import logit, logsumexp

from earmark.arrays import Floats, Ints, Tensors, largest
from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.estimation.fm import FactorizationMachine
from earmark.estimation.terms import TERMS, calibration_of

START = calibration_of(
    own=0.5,
    attributes=0.7,
    unseen_attributes=0.7,
    content=1,
    unseen_content=1,
    repeat=-2,
    fame=1,
    bias=1,
    unseen_bias=1,
)
PULL_TO_START = 2.0
"""The precision of a Gaussian prior on each weight. It matters only where rows are few."""
HEAD, TAIL = 96, 160
"""A user's softmax is summed over this many best items exactly, and estimated from the rest."""
ROWS_PER_USER = 50
"""The most validation items that one user contributes."""
LEAST_UNSEEN = 0.25
"""Without validation rows, unseen items get at least this much of what a flat prior gives them."""
_HEDGE_USERS = 100
MOST_FITS, MOST_ERROR = 6, 0.1
"""A fit is repeated while its logits are typically further than this from those it expected."""
_PROBED_USERS = 30
Scorer = Callable[[Catalog, Tensors], FactorizationMachine]


class Fit(NamedTuple):
    tensors: Tensors
    loss: float
    """The mean negative log-probability of a validation row, in nats."""


def calibrate(
    catalog: Catalog,
    tensors: Tensors,
    known: Interactions,
    valid: Interactions,
    most_users: int,
    scorer: Scorer = FactorizationMachine,
) -> Fit:
    """Maximise the likelihood of the validation rows, given each user's `known` history."""
    users = np.random.default_rng(0).permutation(np.unique(valid.user_rows))[:_PROBED_USERS]
    histories = [known.history(valid.users.ids[user]) for user in users]
    for _ in range(MOST_FITS):
        start, fit = (
            tensors["calibration"],
            linear_fit(catalog, tensors, known, valid, most_users, scorer),
        )
        tensors = fit.tensors
        if _error(partial(scorer, catalog), tensors, start, histories) < MOST_ERROR:
            break
    return fit


def _error(
    scorer: Callable[[Tensors], FactorizationMachine],
    tensors: Tensors,
    start: Floats,
    histories: list[tuple[Ints, Floats]],
) -> float:
    """How far the best items' logits lie from what the slopes at the `start` foretold."""
    fm, foretold = scorer(tensors | {"calibration": start}), []
    for history in histories:
        profile = fm.profiler.profile(*history)
        rows = largest(logits := fm.logits(fm.weighed(profile)), HEAD)
        change = fm.slopes(profile, rows) @ (tensors["calibration"] - start)
        foretold.append((profile, rows, logits[rows] + change))
    del fm  # A large catalogue has the memory for one.
    fm = scorer(tensors)
    errors = [np.std(fm.logits(fm.weighed(one), rows) - guess) for one, rows, guess in foretold]
    return float(np.mean(errors))


def linear_fit(
    catalog: Catalog,
    tensors: Tensors,
    known: Interactions,
    valid: Interactions,
    most_users: int,
    scorer: Scorer = FactorizationMachine,
) -> Fit:
    """One fit, which takes the logits as linear in the weights. From far off, it can overshoot."""
    random = np.random.default_rng(0)
    users = [
        valid.users.ids[u] for u in random.permutation(np.unique(valid.user_rows))[:most_users]
    ]
    histories = [known.history(user) for user in users]
    tensors = tensors | {"habits": _habit_bounds(scorer(catalog, tensors), histories)}
    fm = scorer(catalog, tensors)

    pool = np.zeros((len(users), HEAD + TAIL, len(TERMS)), np.float32)
    offsets = np.full(pool.shape[:2], -np.inf, np.float32)
    wanted, rows, rest = np.zeros(len(TERMS)), np.zeros(len(users)), 0.0
    # The guess may be far off for unseen items and for the history, so both are sure to be drawn.
    kinds = [items for seen in (0, 1) if len(items := np.flatnonzero((fm.counts > 0) == seen))]
    for at, (user, history) in enumerate(zip(users, histories, strict=True)):
        profile = fm.profiler.profile(*history)
        logits = fm.logits(fm.weighed(profile))
        guess = logits.copy()
        guess[history[0][: HEAD // 2]] = np.inf
        head = np.argpartition(-guess, min(HEAD, len(guess)) - 1)[:HEAD]
        guess[head] = -np.inf
        chosen: list[Ints] = [head]
        counts: list[Floats] = [np.zeros(len(head))]
        for items in kinds:
            drawn, log_count = _sample(guess.take(items), TAIL // len(kinds), random)
            chosen.append(items[drawn])
            counts.append(log_count)
        targets = random.permutation(valid.history(user)[0])[:ROWS_PER_USER]
        scored = np.concatenate([*chosen, targets])
        slopes, size = fm.slopes(profile, scored), len(scored) - len(targets)
        intercepts = logits.take(scored) - slopes @ tensors["calibration"]
        pool[at, :size] = slopes[:size]
        offsets[at, :size] = intercepts[:size] + np.concatenate(counts)
        wanted += slopes[size:].sum(axis=0)
        rest += float(intercepts[size:].sum())
        rows[at] = len(targets)
    calibration, loss = _newton(tensors["calibration"], pool, offsets, wanted, rows)
    return Fit(tensors | {"calibration": calibration.astype(np.float32)}, loss - rest / rows.sum())


def hedged(catalog: Catalog, tensors: Tensors, known: Interactions) -> Tensors:
    """The FM, with the items that nobody has liked yet raised to their least share.

    Rows held out at random come from the same past as the rest, so they cannot show that people
    will want other things. Calibrated on those alone, the FM can all but rule such items out.
    """
    fm = FactorizationMachine(catalog, tensors)
    unseen = fm.counts == 0
    if not unseen.any():
        return tensors
    odds = []
    for user in np.random.default_rng(0).permutation(len(known.users))[:_HEDGE_USERS]:
        logits = fm.logits(fm.taste(*known.history(known.users.ids[user])))
        odds.append(logsumexp(logits[unseen]) - logsumexp(logits[~unseen]))
    shortfall = logit(LEAST_UNSEEN * unseen.mean()) - np.mean(odds)
    raised = tensors["calibration"] + calibration_of(unseen=max(float(shortfall), 0))
    return tensors | {"calibration": raised}


def _habit_bounds(fm: FactorizationMachine, histories: list[tuple[Ints, Floats]]) -> Floats:
    """(3, HABITS) the least, usual and greatest habits among these users."""
    habits = np.array([fm.profiler.pooled(*history)[2] for history in histories])
    habits[:, np.isnan(habits).all(axis=0)] = 0
    return np.nanquantile(habits, [0.01, 0.5, 0.99], axis=0).astype(np.float32)


def _sample(guess: Floats, count: int, random: np.random.Generator) -> tuple[Ints, Floats]:
    """A systematic sample that favours high guesses, and the log of what each draw stands for."""
    left = np.isfinite(guess)
    if np.count_nonzero(left) <= count:
        return np.flatnonzero(left), np.zeros(np.count_nonzero(left))
    chances = np.exp(0.7 * (guess - guess.max()))
    cumulative = np.cumsum(chances, dtype=np.float64)
    stride = cumulative[-1] / count
    drawn = np.searchsorted(cumulative, (np.arange(count) + random.random()) * stride)
    return drawn, np.log(stride / chances[drawn])


def _newton(
    weights: Floats, pool: Floats, offsets: Floats, wanted: Floats, rows: Floats
) -> tuple[Floats, float]:
    """Damped Newton steps on the convex loss. `pool` is (users, items, TERMS)."""
    start = START.astype(np.float64)

    def measure(weights: Floats) -> tuple[float, float, Floats]:
        logits = pool @ weights.astype(np.float32) + offsets
        peak = logits.max(axis=1, keepdims=True)
        shares = np.exp(logits - peak)
        total = shares.sum(axis=1, keepdims=True)
        loss = float(rows @ (np.log(total) + peak)[:, 0] - wanted @ weights)
        return (
            loss + PULL_TO_START / 2 * float(np.sum((weights - start) ** 2)),
            loss,
            shares / total,
        )

    objective, loss, shares = measure(weights)
    flat = pool.reshape(-1, len(start))
    for _ in range(50):
        means = (shares[:, None] @ pool)[:, 0]
        gradient = rows @ means - wanted + PULL_TO_START * (weights - start)
        spread = flat.T @ (flat * (shares * rows[:, None].astype(np.float32)).reshape(-1, 1))
        hessian = spread - means.T @ (means * rows[:, None]) + PULL_TO_START * np.eye(len(start))
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < 1e-4 * rows.sum():
            break
        for size in 0.5 ** np.arange(12):
            if (trial := measure(weights - size * step))[0] < objective:
                break
        else:
            break
        weights, (objective, loss, shares) = weights - size * step, trial
    return weights, loss / float(rows.sum())
