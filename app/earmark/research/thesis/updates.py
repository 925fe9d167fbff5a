"""Section 4.5's bad updates: reflections that lower the target among the remaining candidates."""

import numpy as np

from earmark.action.thesis.policies import Policy
from earmark.action.thesis.state import REJECTED
from earmark.arrays import Floats, Ints
from earmark.simulation.batch import Batch, Cast, Stage, chunks


def count_updates(stage: Stage, cast: Cast, policy: Policy) -> dict[str, Ints]:
    """Per conversation: its turns, its updates, and those that lowered or raised the target."""
    tallies = []
    for batch in stage.batches(cast):
        updates, bad, good = np.zeros((3, len(batch.cast)), np.int64)
        while len(batch.live):
            before = batch.vectors.copy()
            batch.step(policy(batch.situation()))
            rejecting = np.flatnonzero(batch.feedback[:, batch.turn - 1] == REJECTED)
            for part in chunks(len(rejecting), len(stage.catalog)):
                rows = rejecting[part]
                fall = _ranks(batch, rows, batch.vectors) - _ranks(batch, rows, before)
                updates[rows] += 1
                bad[rows] += fall > 0
                good[rows] += fall < 0
        tallies.append([batch.turns, updates, bad, good])
    columns = map(np.concatenate, zip(*tallies, strict=True))
    return dict(zip(("turns", "updates", "bad", "good"), columns, strict=True))


def _ranks(batch: Batch, rows: Ints, vectors: Floats) -> Ints:
    fm = batch.stage.fm
    scores = fm.item_scores(vectors[rows], fm.wishes(batch.confirmed[rows]))
    target = scores[np.arange(len(rows)), batch.cast.targets[rows], None]
    ahead: Ints = ((scores > target) & batch.candidates[rows]).sum(axis=1, dtype=np.int32)
    return ahead
