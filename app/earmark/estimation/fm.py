"""The default strategy's factorization machine, as it is served."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from earmark.arrays import Floats, Ints, Tensors
from earmark.catalog.catalog import Catalog

NEIGHBOUR_GAIN = 20.0
"""Closeness is summed, multiplied by this, and put through log(1 + x)."""
MOST_NEIGHBOURS = 1000
"""A user keeps only this many, so that a conversation holds kilobytes."""


class Calibration(NamedTuple):
    """The weights that turn the FM's scores into log-probabilities.

    An item's popularity is log(1 + its likings), its size is log(1 + its attributes), and it is
    unseen when training had no liking of it.
    """

    # On `u · v`: together, the item's inverse temperature.
    taste: float = 1.0
    unseen_taste: float = 1.0
    popular_taste: float = 0.0
    # On the user's own history.
    neighbours: float = 0.0
    repeat: float = -3.0
    repeat_weight: float = 0.0
    # On the item alone.
    bias: float = 1.0
    unseen_bias: float = 1.0
    unseen: float = 0.0
    popularity: float = 0.0
    popularity_squared: float = 0.0
    size: float = 0.0
    size_squared: float = 0.0
    unseen_size: float = 0.0
    popular_size: float = 0.0


ON_TASTE, ON_ITEM = slice(0, 3), slice(6, None)


class Taste(NamedTuple):
    """A user, as the FM sees them."""

    vector: Floats
    """(dimensions,)"""
    items: Ints
    """The items whose log-probability has a term of its own: the history and its neighbours."""
    terms: Floats


class FactorizationMachine:
    """Scores items for a user: `u · v + bias`, calibrated.

    An item's vector is its own embedding plus its attributes', and a user's is pooled from their
    history. So items, attributes and users that came after training have vectors too.
    """

    def __init__(self, catalog: Catalog, tensors: Tensors) -> None:
        items, attributes = catalog.matrix.shape
        self.calibration = weights = Calibration(*tensors["calibration"].tolist())
        self.anonymous: Floats = tensors["anonymous"]
        counts = _padded(tensors["counts"], items)
        self.seen = counts > 0

        # The last column of an embedding is its bias.
        summed = catalog.matrix @ _padded(tensors["attributes"], attributes)
        summed *= attribute_shares(catalog)[:, None]
        summed[: len(tensors["items"])] += tensors["items"]
        self.vectors: Floats = np.ascontiguousarray(summed[:, :-1])
        """(items, dimensions)"""
        seen, unseen, bias = self.seen, ~self.seen, summed[:, -1]
        size, fame = np.log1p(catalog.sizes), np.log1p(counts)
        self.tempers: Floats = np.stack([seen, unseen, fame], dtype=np.float32)
        """What the weights ON_TASTE multiply, one row each."""
        curves = [fame, fame**2, size, size**2, size * unseen, size * fame]
        self.traits: Floats = np.stack(
            [bias * seen, bias * unseen, unseen, *curves], dtype=np.float32
        )
        """What the weights ON_ITEM multiply, one row each."""
        self._scales = np.array(weights[ON_TASTE], np.float32) @ self.tempers
        self._offsets = np.array(weights[ON_ITEM], np.float32) @ self.traits
        self._neighbours: Ints = tensors["neighbours"]
        self._closeness: Floats = tensors["closeness"]
        self.centre: Floats = (counts + 1) @ self.vectors / (counts + 1).sum()
        """The vector of a typical liked item."""

    def user_vector(self, history: Ints, weights: Floats) -> Floats:
        if not len(history):
            return self.anonymous
        pull = pulls(weights)
        vector: Floats = self.anonymous + pull @ self.vectors[history] / np.sqrt(pull.sum())
        return vector

    def neighbourhood(self, history: Ints) -> tuple[Ints, Floats]:
        """The items often liked together with a history's, and how strongly."""
        known = history[history < len(self._neighbours)]
        items, place = np.unique(self._neighbours[known], return_inverse=True)
        total = np.bincount(place.ravel(), self._closeness[known].ravel(), len(items))
        if len(items) > MOST_NEIGHBOURS:
            strongest = np.argpartition(-total, MOST_NEIGHBOURS)[:MOST_NEIGHBOURS]
            items, total = items[strongest], total[strongest]
        return items, np.log1p(NEIGHBOUR_GAIN / np.sqrt(max(len(known), 1)) * total)

    def taste(self, history: Ints, weights: Floats) -> Taste:
        near, strength = self.neighbourhood(history)
        repeats = self.calibration.repeat + self.calibration.repeat_weight * np.log(weights)
        terms = np.concatenate([self.calibration.neighbours * strength, repeats], dtype=np.float32)
        return Taste(self.user_vector(history, weights), np.concatenate([near, history]), terms)

    def logits(self, taste: Taste, rows: Ints | None = None) -> Floats:
        """A new array of log-probabilities, up to a constant, of some items or of all."""
        terms = np.zeros(len(self.vectors), np.float32)
        np.add.at(terms, taste.items, taste.terms)
        if rows is None or 3 * len(rows) > len(self.vectors):  # Then gathering would cost more.
            logits: Floats = self.vectors @ taste.vector
            logits *= self._scales
            logits += self._offsets
            logits += terms
            return logits if rows is None else logits.take(rows)
        logits = self.vectors.take(rows, axis=0) @ taste.vector
        logits *= self._scales.take(rows)
        logits += self._offsets.take(rows)
        logits += terms.take(rows)
        return logits


def attribute_shares(catalog: Catalog) -> Floats:
    """(items,) the factor on the sum of an item's attribute embeddings."""
    return (1 / np.sqrt(np.maximum(catalog.sizes, 1))).astype(np.float32)


def pulls(weights: Floats) -> Floats:
    """How much each history item counts. One liking gives 1; repeats add less and less."""
    return np.log2(1 + weights, dtype=np.float32)


def untrained(catalog: Catalog, dimensions: int, seed: int) -> Tensors:
    """An FM for a catalogue with no interactions.

    Its prior is flat. Attributes get random directions, longer for rarer ones, so that liked
    items still raise the items that resemble them.
    """
    items, attributes = catalog.matrix.shape
    matrix: csr_array[np.float32] = catalog.matrix
    rarity = np.log((items + 1) / (np.bincount(matrix.indices, minlength=attributes) + 1))
    typical = np.sqrt(np.mean(rarity[matrix.indices] ** 2)) if matrix.nnz else 0.0
    lengths = 1.5 * rarity / max(typical, 1e-6) / np.sqrt(dimensions)
    embeddings = np.random.default_rng(seed).normal(size=(attributes, dimensions + 1))
    embeddings[:, -1] = 0
    return {
        "items": np.zeros((0, dimensions + 1), np.float32),
        "attributes": (embeddings * lengths[:, None]).astype(np.float32),
        "anonymous": np.zeros(dimensions, np.float32),
        "counts": np.zeros(0, np.float32),
        "neighbours": np.zeros((0, 0), np.int32),
        "closeness": np.zeros((0, 0), np.float32),
        "calibration": np.array(Calibration(), np.float32),
    }


def _padded(table: Floats, rows: int) -> Floats:
    """The table with rows of zeros for whatever came after training."""
    return np.pad(table, [(0, rows - len(table))] + [(0, 0)] * (table.ndim - 1))
