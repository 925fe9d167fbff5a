"""The default strategy's factorization machine, as it is served.

An item's log-probability is a weighted sum of a few terms, which `terms` lists. Training learns
the embeddings, and calibration the weights. For serving, both are folded into one table, so that
scoring items is one product of that table with the user's vector.
"""

from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from earmark.arrays import Floats, Ints, Tensors
from earmark.catalog.catalog import Catalog

NEIGHBOUR_GAIN = 20.0
"""Closeness is summed, multiplied by this, and put through log(1 + x)."""
MOST_NEIGHBOURS = 1000
"""A user keeps only this many, so that a conversation holds kilobytes."""
CONTENT_DIMENSIONS = 24

MATCHES = ("own", "popular_own", "attributes", "unseen_attributes", "content", "unseen_content")
"""`u · v`, split into the item's own embedding and its attributes', then likeness in content."""
HISTORY = ("neighbours", "repeat", "repeat_weight")
"""Often liked together with the user's items; one of those items; log of its weight there."""
TRAITS = (
    "unseen",
    "fame",
    "fame2",
    "size",
    "size2",
    "unseen_size",
    "fame_size",
    "bias",
    "unseen_bias",
)
"""Fame is log(1 + likings), size is log(1 + attributes), and an unseen item had no liking."""
HABITS = ("length", "mainstream", "niche")
"""Of a history: the log of its length, its items' mean fame, and their mean of 1 / likings."""
_BENT = 4
"""How many of the first TRAITS have a weight that depends on the user's HABITS."""
TERMS = (*MATCHES, *HISTORY, *TRAITS, *(f"{h}_{t}" for h in HABITS for t in TRAITS[:_BENT]))


def calibration_of(**weights: float) -> Floats:
    """(TERMS,) the named weights, and zero for the rest."""
    calibration = np.zeros(len(TERMS), np.float32)
    calibration[[TERMS.index(name) for name in weights]] = list(weights.values())
    return calibration


class Taste(NamedTuple):
    """A user, as the FM sees them."""

    vector: Floats
    """To multiply with the FM's table: their taste, their content, then a weight per trait."""
    items: Ints
    """The items whose log-probability has a term of its own: the history and its neighbours."""
    terms: Floats


class FactorizationMachine:
    """Scores items for a user.

    An item's vector is its own embedding plus its attributes', and a user's is pooled from their
    history. So items, attributes and users that came after training have vectors too.
    """

    def __init__(self, catalog: Catalog, tensors: Tensors) -> None:
        items, attributes = catalog.matrix.shape
        self._tensors, self._matrix = tensors, catalog.matrix
        self._weights = dict(zip(TERMS, tensors["calibration"].tolist(), strict=True))
        self.counts = _padded(tensors["counts"], items)
        seen, fame, size = self.counts > 0, np.log1p(self.counts), np.log1p(catalog.sizes)

        # The last column of an embedding is its bias.
        own = _padded(tensors["items"], items)
        shared = catalog.matrix @ _padded(tensors["attributes"], attributes)
        shared *= attribute_shares(catalog)[:, None]
        bias = own[:, -1] + shared[:, -1]
        self._own, self._shared = own[:, :-1], shared[:, :-1]
        self._content = _unit(catalog.matrix @ _padded(tensors["content"], attributes))

        weights, dimensions = self._weights, self._own.shape[1]
        self.steerable = dimensions + self._content.shape[1]
        """How many of the table's first columns are taste and content."""
        self.table: Floats = np.empty((items, self.steerable + len(TRAITS)), np.float32)
        taste, content = self.table[:, :dimensions], self.table[:, dimensions : self.steerable]
        np.multiply(self._own, (weights["own"] + weights["popular_own"] * fame)[:, None], out=taste)
        taste += self._shared * self._by_seen("attributes")
        np.multiply(self._content, self._by_seen("content"), out=content)
        traits = (
            ~seen,
            fame,
            fame**2,
            size,
            size**2,
            size * ~seen,
            size * fame,
            bias * seen,
            bias * ~seen,
        )
        for column, trait in enumerate(traits, self.steerable):
            self.table[:, column] = trait
        self.centre: Floats = (self.counts + 1) @ self.table / (self.counts + 1).sum()
        """The table's row for a typical liked item."""

    def taste(self, history: Ints, weights: Floats) -> Taste:
        calibration = self._tensors["calibration"][len(MATCHES) + len(HISTORY) :]
        vector, content, habits = self.encode(history, weights)
        on_traits = calibration[: len(TRAITS)].copy()
        on_traits[:_BENT] += habits @ calibration[len(TRAITS) :].reshape(-1, _BENT)
        near, strength = self._neighbourhood(history)
        repeats = self._weights["repeat"] + self._weights["repeat_weight"] * np.log(weights)
        return Taste(
            np.concatenate([vector, content, on_traits], dtype=np.float32),
            np.concatenate([near, history], dtype=np.int32),
            np.concatenate([self._weights["neighbours"] * strength, repeats], dtype=np.float32),
        )

    def logits(self, taste: Taste, rows: Ints | None = None) -> Floats:
        """A new array of log-probabilities, up to a constant, of some items or of all."""
        if rows is None or 3 * len(rows) > len(self.table):  # Then gathering would cost more.
            logits: Floats = self.table @ taste.vector
            np.add.at(logits, taste.items, taste.terms)
            return logits if rows is None else logits.take(rows)
        terms = np.zeros(len(self.table), np.float32)
        np.add.at(terms, taste.items, taste.terms)
        logits = self.table.take(rows, axis=0) @ taste.vector
        logits += terms.take(rows)
        return logits

    def terms(self, history: Ints, weights: Floats, rows: Ints) -> Floats:
        """(rows, TERMS) what the calibration's weights multiply to give `logits`."""
        vector, content, habits = self.encode(history, weights)
        own, shared = self._own[rows] @ vector, self._shared[rows] @ vector
        alike = self._content[rows] @ content
        traits = self.table[rows, self.steerable :].T
        unseen, seen = traits[0], 1 - traits[0]
        personal = np.zeros((len(HISTORY), len(self.table)), np.float32)
        near, strength = self._neighbourhood(history)
        personal[0, near], personal[1, history], personal[2, history] = strength, 1, np.log(weights)
        matches = own, own * traits[1], shared * seen, shared * unseen, alike * seen, alike * unseen
        bent = (habit * traits[:_BENT] for habit in habits)
        return np.vstack([*matches, personal[:, rows], traits, *bent]).T

    def encode(self, history: Ints, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """A history's taste, its mean content, and its habits as departures from the usual."""
        pull = pulls(weights)
        pooled = pull @ self._own[history] + pull @ self._shared[history]
        vector = self._tensors["anonymous"] + pooled / np.sqrt(pull.sum() or 1)
        # Habits are held within those that calibration saw.
        least, usual, most = self._tensors["habits"]
        habits = habits_of(self.counts, history, usual).clip(least, most) - usual
        return vector, _unit(pull @ self._content[history]), habits

    def _neighbourhood(self, history: Ints) -> tuple[Ints, Floats]:
        """The items often liked together with a history's, and how strongly."""
        neighbours, closeness = self._tensors["neighbours"], self._tensors["closeness"]
        known = history[history < len(neighbours)]
        items, place = np.unique(neighbours[known].ravel(), return_inverse=True)
        total = np.bincount(place, closeness[known].ravel(), len(items))
        if len(items) > MOST_NEIGHBOURS:
            strongest = np.argpartition(-total, MOST_NEIGHBOURS)[:MOST_NEIGHBOURS]
            items, total = items[strongest], total[strongest]
        return items, np.log1p(NEIGHBOUR_GAIN / np.sqrt(len(known) or 1) * total)

    def _by_seen(self, term: str) -> Floats:
        weights = np.where(self.counts > 0, self._weights[term], self._weights[f"unseen_{term}"])
        return np.asarray(weights, np.float32)[:, None]


_in_use: WeakValueDictionary[tuple[int, int], FactorizationMachine] = WeakValueDictionary()


def shared_fm(catalog: Catalog, tensors: Tensors) -> FactorizationMachine:
    """One FM for all catalogues with the same matrix, which most live edits leave alone."""
    key = id(catalog.matrix), id(tensors)  # The FM holds both, so neither id can be reused.
    if (fm := _in_use.get(key)) is None:
        fm = _in_use[key] = FactorizationMachine(catalog, tensors)
    return fm


def habits_of(counts: Floats, history: Ints, usual: Floats) -> Floats:
    """(HABITS,) of one history. An empty one is short, and otherwise `usual`."""
    if not len(history):
        return np.array([0, *usual[1:]], np.float32)
    likings = counts.take(history)
    sums = np.log1p(likings).sum(), (1 / np.maximum(likings, 1)).sum()
    return np.array([np.log1p(len(history)), *(one / len(history) for one in sums)], np.float32)


def attribute_shares(catalog: Catalog) -> Floats:
    """(items,) the factor on the sum of an item's attribute embeddings."""
    return (1 / np.sqrt(np.maximum(catalog.sizes, 1))).astype(np.float32)


def pulls(weights: Floats) -> Floats:
    """How much each history item counts. One liking gives 1; repeats add less and less."""
    return np.log2(1 + weights, dtype=np.float32)


def untrained(catalog: Catalog, seed: int = 0) -> Tensors:
    """An FM from the catalogue alone. Its prior is flat, and liked items raise those like them."""
    return {
        "items": np.zeros((0, 1), np.float32),
        "attributes": np.zeros((0, 1), np.float32),
        "anonymous": np.zeros(0, np.float32),
        "counts": np.zeros(0, np.float32),
        "neighbours": np.zeros((0, 0), np.int32),
        "closeness": np.zeros((0, 0), np.float32),
        "content": _content_directions(catalog, seed),
        "habits": np.zeros((3, len(HABITS)), np.float32),
        "calibration": calibration_of(content=3, unseen_content=3, repeat=-4),
    }


def _content_directions(catalog: Catalog, seed: int) -> Floats:
    """(attributes, at most CONTENT_DIMENSIONS) the main axes of rarity-weighted attributes."""
    holders = np.diff(catalog.by_attribute.indptr)
    rarity = np.log((len(catalog) + 1) / (holders + 0.5)).astype(np.float32)[:, None]
    lengths = np.maximum(catalog.matrix @ rarity**2, 1e-9)
    axes = np.random.default_rng(seed).standard_normal(
        (len(holders), CONTENT_DIMENSIONS), np.float32
    )
    for _ in range(4):  # Subspace iteration.
        axes = np.linalg.qr(
            rarity * (catalog.matrix.T @ (catalog.matrix @ (rarity * axes) / lengths))
        ).Q
    return rarity * axes


def _unit(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    unit: Floats = vectors / lengths.clip(1e-9)
    return unit


def _padded(table: Floats, rows: int) -> Floats:
    """The table with rows of zeros for whatever came after training."""
    if len(table) == rows:
        return table
    return np.pad(table, [(0, rows - len(table))] + [(0, 0)] * (table.ndim - 1))
