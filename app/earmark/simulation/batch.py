"""Hundreds of the benchmark's conversations at once, under the thesis's rules, for training.

It plays truthful users against the same policies, FM and reflection as the served strategies. A
test holds the two to the same actions, turn for turn.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from earmark.action.thesis.policies import RECOMMEND, Policy
from earmark.action.thesis.state import LIKED, REJECTED, K, Situation, T
from earmark.action.thesis.taxonomy import Taxonomy
from earmark.arrays import Floats, Ints, Mask
from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.catalog.vocabulary import Vocabulary
from earmark.estimation.thesis import ThesisFM
from earmark.reflection.thesis import Reflection
from earmark.simulation.metrics import ACTIONS, TURNS
from earmark.simulation.user import SimulatedUser

_BATCH_CELLS = 1 << 25
_CACHED_CELLS = 1 << 19
_COLUMNS = 128


@dataclass(frozen=True)
class Cast:
    """Simulated users. Each array is (conversations,)."""

    users: Ints
    """Rows of the known interactions' users; -1 for a stranger."""
    targets: Ints
    openings: Ints
    """The attribute that each opens with; -1 where the target has none."""

    @classmethod
    def of(
        cls, catalog: Catalog, known: Interactions, rows: Interactions, random: np.random.Generator
    ) -> "Cast":
        """One user per row, who opens with a random attribute of the target."""
        users = np.array([_row(known.users, key) for key in rows.users])[rows.user_rows]
        return cls(users, rows.item_rows, rows.item_rows).reopened(catalog, random)

    @classmethod
    def like(cls, catalog: Catalog, known: Interactions, users: Iterable[SimulatedUser]) -> "Cast":
        """The same people as these, with the same openings."""
        rows = [
            (
                _row(known.users, user.opening.user_id),
                _row(catalog.items, user.target),
                _row(catalog.attributes, next(iter(user.opening.attributes), None)),
            )
            for user in users
        ]
        return cls(*np.array(rows, np.int64).T)

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, rows: Ints | slice) -> "Cast":
        return Cast(self.users[rows], self.targets[rows], self.openings[rows])

    def reopened(self, catalog: Catalog, random: np.random.Generator) -> "Cast":
        """The same users, with openings drawn anew."""
        return replace(self, openings=draw_columns(catalog.matrix, self.targets, random))


@dataclass(frozen=True)
class Stage:
    """All but the policy and the users."""

    catalog: Catalog
    known: Interactions
    taxonomy: Taxonomy
    fm: ThesisFM
    reflection: Reflection
    heed_no: bool = False

    @cached_property
    def histories(self) -> "csr_array[np.float32]":
        """(users + 1, items) The last row, a stranger's, is empty."""
        liked, (users, items) = self.known.matrix, self.known.matrix.shape
        starts = np.pad(liked.indptr, (0, 1), "edge")
        return csr_array((liked.data, liked.indices, starts), (users + 1, items))

    @cached_property
    def exclusive(self) -> Mask:
        """(attributes,) those of a facet in which an item holds one value."""
        single = [facet.kind != "multi" for facet in self.catalog.facets]
        return np.array(single, np.bool_)[self.catalog.facet_of]

    def batches(self, cast: Cast) -> "Iterator[Batch]":
        """The cast, in batches that fit in memory."""
        cells = len(self.catalog) + 16 * len(self.catalog.attributes)
        size = min(1024, max(1, _BATCH_CELLS // cells))
        for start in range(0, len(cast), size):
            yield Batch(self, cast.take(slice(start, start + size)))

    def turns(self, cast: Cast, policy: Policy) -> Ints:
        """(conversations,) each one's share of AT: its actions, a failure counting 15."""
        return np.concatenate([batch.play(policy) for batch in self.batches(cast)])


class Batch:
    """Conversations in step. `live` holds the rows of those that go on."""

    def __init__(self, stage: Stage, cast: Cast) -> None:
        self.stage, self.cast, catalog = stage, cast, stage.catalog
        self.turn = 0
        self.live: Ints = np.arange(len(cast))
        self.turns = np.full(len(cast), TURNS)
        self.vectors = stage.fm.users[cast.users]
        self.feedback = np.zeros((len(cast), T), np.float32)
        self.candidates = np.tile(~catalog.hidden, (len(cast), 1))
        self.confirmed = np.zeros((len(cast), len(catalog.attributes)), np.bool_)
        self.settled = self.confirmed.copy()
        self._held = catalog.matrix[cast.targets].toarray() > 0
        opened = np.flatnonzero(cast.openings >= 0)
        self._confirm(opened, cast.openings[opened])
        _, first, alike = np.unique(cast.openings, return_index=True, return_inverse=True)
        sizes, counts = self._tally(first)
        self.sizes, self.counts = sizes[alike], counts[alike]

    def situation(self) -> Situation:
        live = self.live
        return Situation(
            fm=self.stage.fm,
            taxonomy=self.stage.taxonomy,
            k=K,
            turn=self.turn,
            users=self.cast.users[live],
            vectors=self.vectors[live],
            confirmed=self.confirmed[live],
            settled=self.settled[live],
            sizes=self.sizes[live],
            counts=self.counts[live],
            feedback=self.feedback[live],
        )

    def play(self, policy: Policy) -> Ints:
        while len(self.live):
            self.step(policy(self.situation()))
        return self.turns

    def step(self, actions: Ints) -> None:
        """Take one action in each live conversation, and hear the replies."""
        listing = actions == RECOMMEND
        if not listing.all():
            self._ask(self.live[~listing], actions[~listing])
        if listing.any():
            self._recommend(self.live[listing])
        self.turn += 1
        self.live = self.live[(self.turns[self.live] == TURNS) & (self.turn < ACTIONS)]

    def _ask(self, rows: Ints, questions: Ints) -> None:
        shown = self.stage.taxonomy.covered(questions) & ~self.settled[rows]
        picked = shown & self._held[rows]
        self.settled[rows] |= shown
        at, attributes = np.nonzero(picked)
        self._confirm(rows[at], attributes)
        changed = rows[picked.any(axis=1)]
        self.feedback[changed, self.turn] = LIKED
        if self.stage.heed_no:
            holders = sparse(shown & ~picked) @ self.stage.catalog.by_attribute.T
            self.candidates[rows.repeat(np.diff(holders.indptr)), holders.indices] = False
            changed = rows
        self.sizes[changed], self.counts[changed] = self._tally(changed)

    def _recommend(self, rows: Ints) -> None:
        stage, fm = self.stage, self.stage.fm
        wishes, lists = fm.wishes(self.confirmed[rows]), np.zeros((len(rows), K), np.int64)
        for part in chunks(len(rows), len(stage.catalog)):
            scores = fm.item_scores(self.vectors[rows[part]], wishes[part])
            lists[part] = top_lists(scores, self.candidates[rows[part]], K)
        accepted = (lists == self.cast.targets[rows, None]).any(axis=1)
        self.turns[rows[accepted]] = self.turn + 1

        # A list that lacks the target is full, since the target is always a candidate.
        rows, lists, wishes = rows[~accepted], lists[~accepted], wishes[~accepted]
        self.feedback[rows, self.turn] = REJECTED
        self.candidates[rows[:, None], lists] = False
        self.sizes[rows] -= K
        starts, ones = np.arange(len(rows) + 1) * K, np.ones(lists.size, np.float32)
        shown = csr_array((ones, lists.ravel(), starts), (len(rows), len(stage.catalog)))
        self.counts[rows] -= (shown @ stage.catalog.matrix).toarray()
        if stage.reflection.step_size:
            liked = stage.histories[self.cast.users[rows]]
            self.vectors[rows] = stage.reflection(
                fm.items, self.vectors[rows], wishes, liked.indices, liked.indptr, lists
            )

    def _confirm(self, rows: Ints, attributes: Ints) -> None:
        catalog = self.stage.catalog
        self.confirmed[rows, attributes] = self.settled[rows, attributes] = True
        for row, attribute in zip(rows.tolist(), attributes.tolist(), strict=True):
            self.candidates[row] &= catalog.holds(attribute)
            if self.stage.exclusive[attribute]:
                self.settled[row, catalog.members[catalog.facet_of[attribute]]] = True

    def _tally(self, rows: Ints) -> tuple[Ints, Floats]:
        """The number of candidates, and how many hold each attribute."""
        candidates = sparse(self.candidates[rows])
        sizes = np.diff(candidates.indptr).astype(np.int64)
        return sizes, (candidates @ self.stage.catalog.matrix).toarray()


def top_lists(scores: Floats, allowed: Mask, k: int) -> Ints:
    """(rows, k) each row's best allowed columns, ties going to the earlier; then -1."""
    count, width = scores.shape
    masked = np.where(allowed, scores, -np.inf)
    bar = np.full((count, 1), np.finfo(scores.dtype).min)
    if k <= _COLUMNS <= width:
        # The k-th best of some groups' maxima is cheap, and few scores reach it.
        peaks = masked[:, : width - width % _COLUMNS].reshape(count, -1, _COLUMNS).max(axis=1)
        bar = np.maximum(bar, np.partition(peaks, -k, axis=1)[:, -k, None])
    rows, columns = np.divmod(np.flatnonzero(masked >= bar), width)
    columns = columns[np.lexsort((-masked[rows, columns], rows))]
    places = np.arange(len(rows)) - np.searchsorted(rows, rows)
    lists = np.full((count, k), -1)
    lists[rows[places < k], places[places < k]] = columns[places < k]
    return lists


def chunks(rows: int, width: int) -> Iterator[slice]:
    """Slices of rows whose scores stay in the processor's cache."""
    size = max(1, _CACHED_CELLS // width)
    return (slice(start, start + size) for start in range(0, rows, size))


def sparse(mask: Mask) -> "csr_array[np.float32]":
    """A mask as a sparse matrix, several times faster than SciPy's own conversion."""
    count, width = mask.shape
    cells = np.flatnonzero(mask)
    starts = np.searchsorted(cells, np.arange(count + 1) * width).astype(np.int32)
    columns = (cells - (np.arange(count) * width).repeat(np.diff(starts))).astype(np.int32)
    return csr_array((np.ones(len(cells), np.float32), columns, starts), mask.shape)


def draw_columns(matrix: "csr_array[np.float32]", rows: Ints, random: np.random.Generator) -> Ints:
    """For each of the rows, one of its stored columns at random; -1 for an empty row."""
    starts, ends = matrix.indptr[rows], matrix.indptr[rows + 1]
    drawn, filled = np.full(len(rows), -1), ends > starts
    drawn[filled] = matrix.indices[random.integers(starts[filled], ends[filled])]
    return drawn


def _row(vocabulary: Vocabulary, key: str | None) -> int:
    row = None if key is None else vocabulary.row(key)
    return -1 if row is None else row
