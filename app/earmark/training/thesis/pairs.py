"""The pairwise training instances D_1, D_2 and D_3: Eq. 3.3, 3.4 and 3.8."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from earmark.action.thesis.taxonomy import Taxonomy
from earmark.arrays import Ints
from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.simulation.batch import Cast, draw_columns
from earmark.training.thesis.histories import RIVALS, simulate_histories

EXTRA_HISTORIES = 20_000
"""Beyond one for each item that has a row."""
_DRAWS = 4


class Pairs(NamedTuple):
    """Each array is (rows,). A negative is -1 where none was found."""

    users: Ints
    confirmed: "csr_array[np.float32]"
    """(rows, attributes) P_u."""
    positives: Ints
    negatives: tuple[Ints, ...]


class PairSampler:
    """The rule does not look at the user, so all the rows of an item share its histories."""

    def __init__(
        self, catalog: Catalog, taxonomy: Taxonomy, rows: Interactions, random: np.random.Generator
    ) -> None:
        self._catalog, self._rows, self._random = catalog, rows, random
        _, firsts = np.unique(rows.item_rows, return_index=True)
        chosen = np.concatenate([firsts, random.permutation(len(rows))[:EXTRA_HISTORIES]])
        cast = Cast.of(catalog, rows, rows.take(chosen), random)
        self._histories = simulate_histories(catalog, taxonomy, cast, random)
        self._by_item = self._histories.grouped(cast.targets, len(catalog))

    def items(self, chosen: Ints, *, aware: bool) -> Pairs:
        """Eq. 3.3 and 3.4: v' from V⁻_u for D_1 and, if `aware`, from V_cand \\ V⁺_u for D_2."""
        users, targets, moments = self._moments(chosen)
        random, liked, rivals = self._random, self._rows.matrix, self._histories.rivals
        negatives = [
            _outside(liked, users, lambda at: random.integers(liked.shape[1], size=len(at)))
        ]
        if aware:
            negatives.append(
                _outside(
                    liked,
                    users,
                    lambda at: rivals[moments[at], random.integers(RIVALS, size=len(at))],
                )
            )
        return Pairs(users, self._histories.confirmed[moments], targets, tuple(negatives))

    def attributes(self, chosen: Ints) -> Pairs:
        """Eq. 3.8: p from P_v and p' from P \\ P_v, for D_3."""
        held, random = self._catalog.matrix, self._random
        chosen = chosen[self._catalog.sizes[self._rows.item_rows[chosen]] > 0]
        users, targets, moments = self._moments(chosen)
        lacking = _outside(held, targets, lambda at: random.integers(held.shape[1], size=len(at)))
        positives = draw_columns(held, targets, random)
        return Pairs(users, self._histories.confirmed[moments], positives, (lacking,))

    def _moments(self, chosen: Ints) -> tuple[Ints, Ints, Ints]:
        targets = self._rows.item_rows[chosen]
        moments = draw_columns(self._by_item, targets, self._random)
        return self._rows.user_rows[chosen], targets, moments


def _outside(matrix: "csr_array[np.float32]", rows: Ints, draw: Callable[[Ints], Ints]) -> Ints:
    """For each row, a drawn column that it lacks; -1 when several draws find none."""
    found, missing = np.full(len(rows), -1), np.arange(len(rows))
    for _ in range(_DRAWS):
        if len(missing):
            columns = draw(missing)
            fits = matrix[rows[missing], columns] == 0
            found[missing[fits]], missing = columns[fits], missing[~fits]
    return found
