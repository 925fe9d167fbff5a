"""Who chose which item."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from earmark.arrays import Floats, Ints, Mask
from earmark.catalog.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Interactions:
    """One row per liking, oldest first where times are known. A repeat is another row."""

    users: Vocabulary
    user_rows: Ints
    """(rows,) positions in `users`."""
    item_rows: Ints
    """(rows,) the catalogue's row numbers."""
    weights: Floats
    """(rows,) above zero; one is an ordinary liking."""
    item_count: int
    timed: bool = False
    """Whether the order is known to be that of time. Only training asks."""

    @classmethod
    def empty(cls, item_count: int) -> "Interactions":
        none = np.zeros(0, np.int32)
        return cls(Vocabulary([]), none, none, np.zeros(0, np.float32), item_count)

    def __len__(self) -> int:
        return len(self.item_rows)

    def take(self, rows: Ints | Mask) -> "Interactions":
        """Some of the rows, over the same users."""
        return Interactions(
            self.users,
            self.user_rows[rows],
            self.item_rows[rows],
            self.weights[rows],
            self.item_count,
            self.timed,
        )

    def joined(self, later: "Interactions") -> "Interactions":
        """These rows followed by `later`'s, with users matched by id."""
        users = Vocabulary(dict.fromkeys([*self.users, *later.users]))
        renumbered = np.array(users.rows(later.users), np.int32)
        return Interactions(
            users,
            np.concatenate([self.user_rows, renumbered[later.user_rows]]),
            np.concatenate([self.item_rows, later.item_rows]),
            np.concatenate([self.weights, later.weights]),
            max(self.item_count, later.item_count),
            all(part.timed for part in (self, later) if len(part)),
        )

    def history(self, user_id: str | None) -> tuple[Ints, Floats]:
        """A user's distinct items, oldest first, and their weights; none for an unknown user."""
        user = None if user_id is None else self.users.row(user_id)
        starts, rows = self.by_user
        rows = rows[:0] if user is None else rows[starts.item(user) : starts.item(user + 1)]
        return merged(self.item_rows.take(rows), self.weights.take(rows))

    def places(self) -> tuple[Ints, Ints]:
        """(rows,) each row's place among its user's, from zero, and how many those are."""
        starts, rows = self.by_user
        places = np.empty(len(self), np.int32)
        places[rows] = np.arange(len(self))
        return places - starts.take(self.user_rows), np.diff(starts).take(self.user_rows)

    @cached_property
    def by_user(self) -> tuple[Ints, Ints]:
        """Where each user's run starts, and the row numbers in those runs, oldest first."""
        rows = np.arange(len(self), dtype=np.int32)
        shape = len(self.users), len(self)
        runs = csr_array((np.ones(len(self), np.bool_), (self.user_rows, rows)), shape=shape)
        return runs.indptr, runs.indices

    @cached_property
    def matrix(self) -> "csr_array[np.float32]":
        """(users, items), sparse: the summed weights."""
        return csr_array(
            (self.weights.astype(np.float32), (self.user_rows, self.item_rows)),
            shape=(len(self.users), self.item_count),
        )


def merged(items: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Each item once, in the place of its last liking, with the sum of its weights."""
    rows = items.tolist()
    if len(set(rows)) == len(rows):
        return items, weights
    summed: dict[int, float] = {}
    for row, weight in zip(rows, weights.tolist(), strict=True):
        summed[row] = summed.pop(row, 0) + weight
    return np.array(list(summed), np.int32), np.array(list(summed.values()), np.float32)
