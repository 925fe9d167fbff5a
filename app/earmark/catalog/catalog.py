"""The catalogue: items, and the attributes that questions are made of."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csc_array, csr_array

from earmark.arrays import Floats, Ints, Mask
from earmark.catalog.vocabulary import Vocabulary
from earmark.errors import InputError, RequestError

FacetKind = Literal["single", "multi", "flag", "range"]

MASK_CACHE_BYTES = 32 << 20
"""Masks of attributes' holders are kept for every conversation's use, up to about this."""
FEW_COLUMNS = 24
"""Up to this many are quicker to read one by one than through SciPy."""
_MASK_KEY_BYTES = 16 << 10


def folded(text: str) -> str:
    """The form in which headers and values are compared: no case, no surrounding space."""
    return text.strip().casefold()


@dataclass(frozen=True)
class Facet:
    """One column of the catalogue that questions can be about.

    An item holds any number of a `multi` facet's values and at most one of any other's. A `flag`
    has its affirmative value first. A `range` has one value more than it has `edges`: value `i`
    covers the numbers from `edges[i - 1]` up to, but not including, `edges[i]`.
    """

    name: str
    kind: FacetKind
    values: tuple[str, ...]
    edges: tuple[float, ...] = ()

    def value_of(self, number: float) -> str:
        """The value of a `range` facet that covers `number`."""
        return self.values[bisect_right(self.edges, number)]


@dataclass(frozen=True, eq=False)
class Catalog:
    """An immutable catalogue. Item rows and attribute columns keep their numbers under edits."""

    items: Vocabulary
    names: list[str]
    facets: tuple[Facet, ...]
    attributes: Vocabulary
    """The ids, `facet:value`, of the matrix's columns."""
    facet_of: Ints
    """(attributes,) the position in `facets` of each attribute's facet."""
    matrix: "csr_array[np.float32]"
    """(items, attributes) one where the item holds the attribute."""
    hidden: Mask
    numbers: dict[str, Floats] = field(default_factory=dict)
    """Per `range` facet, (items,) the numbers themselves, NaN where there is none."""
    details: dict[str, list[str]] = field(default_factory=dict)
    """Text for display, such as `description`, `url` and `image`; empty where there is none."""
    deleted: frozenset[int] = frozenset()
    """Items that a live edit deleted. They keep their rows, and are hidden."""

    @classmethod
    def build(
        cls,
        item_ids: Sequence[str],
        names: Sequence[str],
        facets: Sequence[tuple[Facet, Ints, Ints]],
        numbers: dict[str, Floats] | None = None,
        details: dict[str, list[str]] | None = None,
    ) -> "Catalog":
        """Make a catalogue from each facet and its pairs of (item row, position of the value)."""
        ids = [f"{facet.name}:{value}" for facet, _, _ in facets for value in facet.values]
        if len(set(ids)) != len(ids):
            twice = next(key for at, key in enumerate(ids) if key in ids[:at])
            raise InputError(f"Two attributes share the id {twice!r}. Rename one of the columns.")
        sizes = [len(facet.values) for facet, _, _ in facets]
        starts = np.cumsum([0, *sizes])
        none = np.zeros(0, np.int32)
        rows = np.concatenate([none, *(held for _, held, _ in facets)], dtype=np.int32)
        columns = np.concatenate(
            [none, *(starts[at] + codes for at, (_, _, codes) in enumerate(facets))], dtype=np.int32
        )
        return cls(
            items=Vocabulary(item_ids),
            names=list(names),
            facets=tuple(facet for facet, _, _ in facets),
            attributes=Vocabulary(ids),
            facet_of=np.repeat(np.arange(len(facets)), sizes),
            matrix=incidence(rows, columns, (len(item_ids), len(ids))),
            hidden=np.zeros(len(item_ids), np.bool_),
            numbers=numbers or {},
            details=details or {},
        )

    def __len__(self) -> int:
        return len(self.items)

    def facet(self, attribute: int) -> Facet:
        """The facet that an attribute belongs to."""
        return self.facets[self.facet_of.item(attribute)]

    def value(self, attribute: int) -> str:
        """An attribute's value, as the catalogue spells it."""
        return self.attributes.ids[attribute][len(self.facet(attribute).name) + 1 :]

    def held_by(self, item: int) -> Ints:
        """The attributes of one item."""
        matrix = self.matrix
        return matrix.indices[matrix.indptr.item(item) : matrix.indptr.item(item + 1)]

    def holdings(self, items: Ints) -> tuple[Ints, Ints]:
        """Each attribute of each of some items: the item's place among them, and the attribute."""
        sizes = self.sizes.take(items)
        places = np.arange(len(items)).repeat(sizes)
        cells = (self.matrix.indptr[1:].take(items) - sizes.cumsum()).take(places)
        cells += np.arange(len(cells))
        return places, self.matrix.indices.take(cells).astype(np.intp)

    def holders(self, attribute: int) -> Ints:
        """The items that hold one attribute."""
        columns = self.by_attribute
        return columns.indices[columns.indptr[attribute] : columns.indptr[attribute + 1]]

    def holds(self, attribute: int) -> Mask:
        """(items,) read-only: which items hold the attribute."""
        return self.holds_any((attribute,))

    def holds_any(self, attributes: tuple[int, ...]) -> Mask:
        """(items,) read-only: which items hold at least one of the attributes."""
        return self.marks(attributes, 1).view(np.bool_)

    def marks(self, attributes: tuple[int, ...], mark: int) -> Ints:
        """(items,) read-only bytes: `mark` for an item that holds any of the attributes, else 0."""
        marks = self._masks.get((attributes, mark))
        if marks is None:
            marks = np.zeros(len(self), np.uint8)
            if len(attributes) > FEW_COLUMNS:
                marks[self.by_attribute[:, np.array(attributes)].indices] = mark
            else:
                for attribute in attributes:
                    marks[self.holders(attribute)] = mark
            marks.flags.writeable = False
            if len(self._masks) * (len(self) + _MASK_KEY_BYTES) > MASK_CACHE_BYTES:
                self._masks.clear()
            self._masks[attributes, mark] = marks
        return marks

    def find_attributes(self, ids: Iterable[str]) -> list[int]:
        """The columns of attribute ids, without repeats. Case and stray space do not matter."""
        found = []
        for key in ids:
            column = self.attributes.row(key)
            if column is None:
                column = self._by_folded_id.get(_folded_id(key))
            if column is None:
                raise RequestError(
                    f"Unknown attribute {key!r}. An id is facet:value; GET /attributes lists them."
                )
            found.append(column)
        return list(dict.fromkeys(found))

    def find_facet(self, name: str) -> Facet | None:
        """The facet of that name, whatever its case."""
        return next((facet for facet in self.facets if folded(facet.name) == folded(name)), None)

    @cached_property
    def by_attribute(self) -> "csc_array[np.float32]":
        """`matrix`, stored by column."""
        return self.matrix.tocsc()

    @cached_property
    def members(self) -> tuple[Ints, ...]:
        """Per facet, its attributes in the order of its values."""
        return tuple(np.flatnonzero(self.facet_of == at) for at in range(len(self.facets)))

    @cached_property
    def sizes(self) -> Ints:
        """(items,) how many attributes each item holds."""
        return np.diff(self.matrix.indptr).astype(np.intp)

    @cached_property
    def _masks(self) -> dict[tuple[tuple[int, ...], int], Ints]:
        return {}

    @cached_property
    def _by_folded_id(self) -> dict[str, int]:
        return {_folded_id(key): column for column, key in enumerate(self.attributes)}


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> "csr_array[np.float32]":
    """A matrix with a one at each (row, column), however often the pair is given."""
    matrix = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
    matrix.data[:] = 1
    return matrix


def _folded_id(key: str) -> str:
    return ":".join(map(folded, key.split(":")))
