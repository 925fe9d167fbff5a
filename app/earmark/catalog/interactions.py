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
        )

    def history(self, user_id: str | None) -> tuple[Ints, Floats]:
        """A user's distinct items and their summed weights; none for an unknown user."""
        user = None if user_id is None else self.users.row(user_id)
        span = slice(0) if user is None else slice(*self.matrix.indptr[user : user + 2])
        return self.matrix.indices[span], self.matrix.data[span]

    @cached_property
    def matrix(self) -> "csr_array[np.float32]":
        """(users, items), sparse: the summed weights."""
        return csr_array(
            (self.weights.astype(np.float32), (self.user_rows, self.item_rows)),
            shape=(len(self.users), self.item_count),
        )
