"""The offline AUCs of Section 4.3, over every negative rather than a sample of them."""

from typing import NamedTuple

import numpy as np

from earmark.action.thesis.taxonomy import Taxonomy
from earmark.arrays import Floats, Ints, Mask
from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.estimation.thesis import ThesisFM
from earmark.simulation.batch import Cast, chunks, draw_columns
from earmark.training.thesis.histories import simulate_histories


class AUCs(NamedTuple):
    """Each is (rows,), and NaN where a row has no pair."""

    items: Floats
    """The target against V⁻_u, every other item outside the user's known history."""
    candidates: Floats
    """The target against those of them that hold all of P_u."""
    attributes: Floats
    """The target's attributes outside P_u against the attributes that it lacks."""


class Exam:
    """Rows to score an FM on, each at one random moment of its simulated history."""

    def __init__(
        self,
        catalog: Catalog,
        taxonomy: Taxonomy,
        known: Interactions,
        cast: Cast,
        random: np.random.Generator,
    ) -> None:
        histories, each = simulate_histories(catalog, taxonomy, cast, random), np.arange(len(cast))
        moments = draw_columns(histories.grouped(each, len(cast)), each, random)
        self.catalog, self.known, self.cast = catalog, known, cast
        self.confirmed = histories.confirmed[moments]

    def __call__(self, fm: ThesisFM) -> AUCs:
        width = max(len(self.catalog), len(self.catalog.attributes))
        parts = [self._score(fm, part) for part in chunks(len(self.cast), width)]
        return AUCs(*np.concatenate(parts, axis=1))

    def _score(self, fm: ThesisFM, part: slice) -> Floats:
        catalog, cast, confirmed = (
            self.catalog,
            self.cast.take(part),
            self.confirmed[part].toarray(),
        )
        each = np.arange(len(cast))
        users, wishes = fm.users[cast.users], fm.wishes(confirmed > 0)

        others = np.ones((len(cast), len(catalog)), np.bool_)
        members = each[cast.users >= 0]
        liked = self.known.matrix[cast.users[members]].tocoo()
        others[members[liked.row], liked.col] = others[each, cast.targets] = False
        rivals = others.copy()
        for row, attribute in np.argwhere(confirmed).tolist():
            rivals[row] &= catalog.holds(attribute)
        scores = fm.item_scores(users, wishes)
        points = _points(scores[each, cast.targets], scores)

        held = catalog.matrix[cast.targets].toarray() > 0
        rows, unsaid = np.nonzero(held & (confirmed == 0))
        scores = fm.attribute_scores(users, wishes)
        shares = _share(_points(scores[rows, unsaid], scores[rows]), ~held[rows])
        with np.errstate(invalid="ignore"):
            by_row = np.bincount(rows, shares, len(cast)) / np.bincount(rows, None, len(cast))
        return np.array([_share(points, others), _share(points, rivals), by_row])


def mean_auc(aucs: Floats) -> float:
    """The mean over the rows that have a pair; one half when none has."""
    scored = aucs[~np.isnan(aucs)]
    return float(scored.mean()) if len(scored) else 0.5


def _points(positives: Floats, scores: Floats) -> Ints:
    """Two for each score that a row's positive beats, and one for a tie."""
    points: Ints = (positives[:, None] > scores).view(np.uint8) + (positives[:, None] >= scores)
    return points


def _share(points: Ints, negatives: Mask) -> Floats:
    with np.errstate(invalid="ignore"):
        won = (points * negatives).sum(axis=1, dtype=np.uint32)
        share: Floats = won / (2 * negatives.view(np.uint8).sum(axis=1, dtype=np.uint32))
    return share
