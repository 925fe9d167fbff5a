"""Fitting the FM's handful of calibration weights on validation rows."""

from typing import NamedTuple

import numpy as np

from earmark.arrays import Floats, Tensors
from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.estimation.fm import ON_ITEM, Calibration, FactorizationMachine

START = Calibration(popularity=1.0)
PULL_TO_START = 1.0
"""The precision of a Gaussian prior on each weight. It matters only where rows are few."""
HEAD, TAIL = 192, 192
"""A user's softmax is summed over this many best items exactly, and estimated from the rest."""


class Fit(NamedTuple):
    calibration: Calibration
    loss: float
    """The mean negative log-probability of a validation row, in nats."""


def calibrate(
    catalog: Catalog, tensors: Tensors, known: Interactions, valid: Interactions, most_users: int
) -> Fit:
    """Maximise the likelihood of the validation rows, given each user's `known` history."""
    fm = FactorizationMachine(catalog, tensors)
    random = np.random.default_rng(0)
    users = random.permutation(np.unique(valid.user_rows))[:most_users]
    pool = np.zeros((len(users), HEAD + TAIL, len(START)), np.float32)
    log_counts = np.full(pool.shape[:2], -np.inf, np.float32)
    wanted, rows = np.zeros(len(START)), np.zeros(len(users))
    # Half of the draws come from the items not seen in training, whose weight is still unknown.
    kinds = [items for kind in (fm.seen, ~fm.seen) if len(items := np.flatnonzero(kind))]
    start = np.array(START, np.float32)
    offsets = start[ON_ITEM] @ fm.traits

    for at, user in enumerate(users):
        history, weights = known.history(valid.users.ids[user])
        scores = fm.vectors @ fm.user_vector(history, weights)
        own = np.zeros((3, len(catalog)), np.float32)
        near, strength = fm.neighbourhood(history)
        own[0, near], own[1, history], own[2, history] = strength, 1, np.log(weights)

        guess = scores + offsets + own[0] + 5 * own[1]
        head = np.argpartition(-guess, min(HEAD, len(guess)) - 1)[:HEAD]
        in_head = np.zeros(len(catalog), np.bool_)
        in_head[head] = True
        chosen, counts = [head], [np.zeros(len(head))]
        for items in kinds:
            if len(left := items[~in_head[items]]):
                drawn, log_count = _sample(guess[left], TAIL // len(kinds), random)
                chosen.append(left[drawn])
                counts.append(log_count)
        targets, times = valid.history(valid.users.ids[user])
        items = np.concatenate([*chosen, targets])
        inputs = np.vstack(
            [scores[items] * fm.tempers[:, items], own[:, items], fm.traits[:, items]]
        ).T
        size = len(items) - len(targets)
        pool[at, :size], log_counts[at, :size] = inputs[:size], np.concatenate(counts)
        times = np.minimum(times, 1)
        wanted += times @ inputs[size:]
        rows[at] = times.sum()
    return _newton(pool, log_counts, wanted, rows)


def _sample(
    guess: Floats, count: int, random: np.random.Generator
) -> tuple[np.typing.NDArray[np.intp], Floats]:
    """A systematic sample that favours high guesses, and the log of what each draw stands for."""
    if len(guess) <= count:
        return np.arange(len(guess)), np.zeros(len(guess))
    chances = np.exp(0.7 * (guess - guess.max()), dtype=np.float64)
    cumulative = np.cumsum(chances)
    stride = cumulative[-1] / count
    drawn = np.searchsorted(cumulative, (np.arange(count) + random.random()) * stride)
    return drawn, np.log(stride / chances[drawn])


def _newton(pool: Floats, log_counts: Floats, wanted: Floats, rows: Floats) -> Fit:
    """Damped Newton steps on the convex loss. `pool` is (users, items, weights)."""
    start = np.array(START)

    def measure(weights: Floats) -> tuple[float, float, Floats]:
        logits = pool @ weights.astype(np.float32) + log_counts
        peak = logits.max(axis=1, keepdims=True)
        shares = np.exp(logits - peak)
        total = shares.sum(axis=1, keepdims=True)
        loss = float(rows @ (np.log(total) + peak)[:, 0] - wanted @ weights)
        return (
            loss + PULL_TO_START / 2 * float(np.sum((weights - start) ** 2)),
            loss,
            shares / total,
        )

    weights = start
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
    return Fit(Calibration(*weights.tolist()), loss / rows.sum())
