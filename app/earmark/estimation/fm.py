"""The default strategy's factorization machine, as it is served.

An item's log-probability is made of the terms in `terms.py`, each with a weight. Training learns
the embeddings, and calibration the weights. For serving, both are folded into one table, so that
scoring items is one product of that table with the user's vector.
"""

from dataclasses import dataclass
from functools import lru_cache, partial
from weakref import WeakValueDictionary

import numpy as np

from earmark.arrays import Floats, Ints, Mask, Tensors
from earmark.catalog.catalog import Catalog
from earmark.estimation.likings import LIKINGS
from earmark.estimation.profiles import Profile, Profiler
from earmark.estimation.terms import (
    BENDS,
    BENT,
    FIXED,
    HABITS,
    MATCHES,
    NEIGHBOURS,
    REPEATS,
    SHIFTS,
    calibration_of,
    weights_of,
)

CONTENT_DIMENSIONS = 24
FEW_ITEMS = 12_000
"""Up to this many, it is quickest to score all items once for a taste, whichever are needed."""
SCORE_CACHE_BYTES = 8 << 20
"""The scores of all items are kept for the latest 256 tastes, up to this."""


@dataclass(frozen=True, eq=False, slots=True)
class Taste:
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
        self._weights = {
            names: weights_of(tensors["calibration"], names)
            for names in (MATCHES, SHIFTS, NEIGHBOURS, REPEATS, BENT, FIXED, BENDS)
        }
        self.counts = _padded(tensors["counts"], items)
        unseen, fame = self.counts == 0, np.log1p(self.counts)
        size = np.log1p(catalog.sizes, dtype=np.float32)
        late, fresh, audience = _padded(tensors["likings"], items).T

        # The last column of an embedding is its bias.
        own = _padded(tensors["items"], items)
        shared = catalog.matrix @ _padded(tensors["attributes"], attributes)
        shared *= attribute_shares(catalog)[:, None]
        content = _unit(catalog.matrix @ _padded(tensors["content"], attributes))
        bias, self._own, shared = own[:, -1] + shared[:, -1], own[:, :-1], shared[:, :-1]
        cut, widths = shared.shape[1], [shared.shape[1], content.shape[1]]
        self.steerable = sum(widths)
        """How many of the table's first columns are taste and content."""
        self._parts = taste, alike = slice(cut), slice(cut, self.steerable)
        self._shifts = self._weights[SHIFTS].reshape(2, 2).T.repeat(widths, axis=1)

        typical = content @ (self.counts @ content) / max(self.counts.sum(), 1)
        self._fixed = np.array([
            size**2, size * unseen, size * fame, bias * ~unseen, bias * unseen, fame * late,
            fame * fresh, audience, fame * audience, typical, typical * unseen,
        ])  # fmt: skip
        traits = unseen, fame, fame**2, size, late, fresh, self._weights[FIXED] @ self._fixed
        factors = (_factors(unseen, fame, size) * self._weights[MATCHES][:, None])[:, :, None]
        # BLAS is twice as quick on rows of whole cache lines, so zeros fill the last one.
        used = self.steerable + len(traits)
        self.table: Floats = np.zeros((items, used + -used % 16), np.float32)
        self._vector_end = np.eye(1, 1 + -used % 16, dtype=np.float32)[0]
        np.multiply(self._own, factors[0] + factors[1], out=self.table[:, taste])
        self.table[:, taste] += shared * (factors[2] + factors[3])
        np.multiply(content, factors[4:].sum(axis=0), out=self.table[:, alike])
        self.table[:, self.steerable : used] = np.transpose(traits)
        self.centre: Floats = (self.counts + 1) @ self.table / (self.counts + 1).sum()
        """The table's row for a typical liked item."""

        shared += self._own
        habits = np.transpose([fame, 1 / np.maximum(self.counts, 1), late, fresh])
        self._sources = np.hstack([shared, content, habits])
        self.profiler = Profiler(tensors, self._sources, fame)
        kept = min(SCORE_CACHE_BYTES // (4 * items + 1), 256)
        self._all_logits = lru_cache(kept)(partial(_all_logits, self.table))

    def taste(self, history: Ints, weights: Floats) -> Taste:
        return self.weighed(self.profiler.profile(history, weights))

    def directions(self) -> Floats:
        """(items, dimensions) each item's vector, at unit length."""
        return _unit(self._sources[:, self._parts[0]])

    def weighed(self, profile: Profile) -> Taste:
        weights = self._weights
        on_traits = weights[BENT] + profile.habits @ weights[BENDS].reshape(len(HABITS), -1)
        terms = weights[NEIGHBOURS] @ profile.ties, weights[REPEATS] @ profile.repeats
        return Taste(
            np.concatenate([self._shifted(profile), on_traits, self._vector_end], dtype=np.float32),
            np.concatenate([profile.near, profile.history], dtype=np.int32),
            np.concatenate(terms, dtype=np.float32),
        )

    def logits(self, taste: Taste, rows: Ints | None = None) -> Floats:
        """A new array of log-probabilities, up to a constant, of some items or of all."""
        if rows is None:
            return _all_logits(self.table, taste)
        if len(self.table) <= max(3 * len(rows), FEW_ITEMS):
            return self._all_logits(taste).take(rows)
        terms = np.zeros(len(self.table), np.float32)
        np.add.at(terms, taste.items, taste.terms)
        logits: Floats = self.table.take(rows, axis=0) @ taste.vector
        logits += terms.take(rows)
        return logits

    def slopes(self, profile: Profile, rows: Ints) -> Floats:
        """(rows, TERMS) the derivative of `logits` by each calibration weight."""
        taste, content = self._parts
        table, sources = self.table.take(rows, axis=0), self._sources.take(rows, axis=0)
        user, bent = self._shifted(profile), table.T[self.steerable :][: len(BENT)]
        own, alike = self._own[rows] @ user[taste], sources[:, content] @ user[content]
        matches = np.repeat([own, sources[:, taste] @ user[taste] - own, alike], [2, 2, 4], axis=0)
        unseen, fame, _, size, *_ = bent
        shifts = [
            table[:, part] @ vector[part]
            for part in self._parts
            for vector in (profile.habits[0] * profile.whole, profile.latest)
        ]
        return np.vstack([
            matches * _factors(unseen, fame, size),
            shifts,
            self._at(rows, profile.near, profile.ties),
            self._at(rows, profile.history, profile.repeats),
            bent,
            self._fixed[:, rows],
            (profile.habits[:, None, None] * bent).reshape(-1, len(rows)),
        ]).T  # fmt: skip

    def _shifted(self, profile: Profile) -> Floats:
        longer, later = self._shifts
        shifted: Floats = (1 + longer * profile.habits[0]) * profile.whole + later * profile.latest
        return shifted

    def _at(self, rows: Ints, items: Ints, columns: Floats) -> Floats:
        """For each row, the column that belongs to it among the items', or zeros."""
        places = np.zeros(len(self.table), np.int32)
        places[items] = np.arange(1, len(items) + 1)
        return np.hstack([np.zeros((len(columns), 1)), columns], dtype=np.float32)[:, places[rows]]


_in_use: WeakValueDictionary[tuple[int, int], FactorizationMachine] = WeakValueDictionary()


def shared_fm(catalog: Catalog, tensors: Tensors) -> FactorizationMachine:
    """One FM for all catalogues with the same matrix, which most live edits leave alone."""
    key = id(catalog.matrix), id(tensors)  # The FM holds both, so neither id can be reused.
    if (fm := _in_use.get(key)) is None:
        fm = _in_use[key] = FactorizationMachine(catalog, tensors)
    return fm


def _all_logits(table: Floats, taste: Taste) -> Floats:
    logits: Floats = table @ taste.vector
    np.add.at(logits, taste.items, taste.terms)
    return logits


def _factors(unseen: Floats | Mask, fame: Floats, size: Floats) -> Floats:
    """(MATCHES, items) what multiplies each match."""
    seen = 1 - unseen
    return np.array([np.ones(len(fame)), fame, seen, unseen, seen, unseen, fame, size], np.float32)


def attribute_shares(catalog: Catalog) -> Floats:
    """(items,) the factor on the sum of an item's attribute embeddings."""
    return (1 / np.sqrt(np.maximum(catalog.sizes, 1))).astype(np.float32)


def untrained(catalog: Catalog, seed: int = 0) -> Tensors:
    """An FM from the catalogue alone. Its prior is flat, and liked items raise those like them."""
    return {
        "items": np.zeros((0, 1), np.float32),
        "attributes": np.zeros((0, 1), np.float32),
        "anonymous": np.zeros(0, np.float32),
        "counts": np.zeros(0, np.float32),
        "likings": np.zeros((0, len(LIKINGS)), np.float32),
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
