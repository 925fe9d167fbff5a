"""Live changes to a catalogue.

Edits form a log. Applying it in one piece or in several gives the same catalogue, and rows and
columns are only ever appended, so every replica numbers items and attributes alike.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from earmark.catalog.catalog import Catalog, Facet, folded, incidence
from earmark.errors import RequestError

Value = str | float | bool

_TRUTH = {"yes": True, "true": True, "no": False, "false": False}


@dataclass(frozen=True)
class Put:
    """Add an item, or replace all that is known of it. A hidden item stays hidden."""

    item_id: str
    name: str
    attributes: Mapping[str, Sequence[Value]]
    details: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Hide:
    """Hide an item or show it again. An unknown or deleted item is left alone."""

    item_id: str
    hidden: bool


@dataclass(frozen=True)
class Delete:
    """Remove an item until it is put again. An unknown item is left alone."""

    item_id: str


Edit = Put | Hide | Delete


def edited(catalog: Catalog, edits: Iterable[Edit]) -> Catalog:
    """The catalogue after the edits. Raises RequestError for a value that its facet cannot take."""
    draft = _Draft(catalog)
    for edit in edits:
        row = draft.row(edit.item_id)
        if isinstance(edit, Put):
            draft.put(edit)
        elif row is not None and row not in draft.deleted:
            draft.hidden[row] = isinstance(edit, Delete) or edit.hidden
            if isinstance(edit, Delete):
                draft.deleted.add(row)
    return draft.catalog()


@dataclass
class _Row:
    put: Put
    attributes: set[int]
    numbers: dict[str, float]


class _Draft:
    """The differences from a catalogue, gathered so that its arrays are copied once."""

    def __init__(self, base: Catalog) -> None:
        self.base = base
        self.facets = list(base.facets)
        self.new_items: dict[str, int] = {}
        self.new_attributes: dict[str, int] = {}
        """Each id, with its facet's position. The facets get their new values at the end."""
        self.rows: dict[int, _Row] = {}
        self.hidden: dict[int, bool] = {}
        self.deleted = set(base.deleted)
        self._columns: dict[int, dict[str, int]] = {}

    def row(self, item_id: str) -> int | None:
        return self.new_items.get(item_id, self.base.items.row(item_id))

    def put(self, put: Put) -> None:
        row = self.row(put.item_id)
        if row is None:
            row = self.new_items[put.item_id] = len(self.base) + len(self.new_items)
        if row in self.deleted:
            self.deleted.remove(row)
            self.hidden[row] = False
        entry = self.rows[row] = _Row(put, set(), {})
        by_facet: dict[int, list[Value]] = {}
        for name, values in put.attributes.items():
            if given := [value for value in values if str(value).strip()]:
                by_facet.setdefault(self._facet(name), []).extend(given)
        for at, values in by_facet.items():
            columns = {self._column(at, self._spell(at, value, entry)) for value in values}
            facet = self.facets[at]
            if facet.kind == "range" and len(values) > 1:
                raise RequestError(f"{facet.name!r} is numeric and takes one number.")
            if len(columns) > 1:
                self.facets[at] = replace(facet, kind="multi")
            entry.attributes |= columns

    def _facet(self, name: str) -> int:
        if not name.strip():
            raise RequestError("A facet needs a name.")
        for at, facet in enumerate(self.facets):
            if folded(facet.name) == folded(name):
                return at
        self.facets.append(Facet(name.strip(), "single", ()))
        return len(self.facets) - 1

    def _spell(self, at: int, value: Value, entry: _Row) -> str:
        """The value as text: a number's range, a flag's own word for yes or no, or as given."""
        facet = self.facets[at]
        if isinstance(value, bool):
            value = "yes" if value else "no"
        text = value.strip() if isinstance(value, str) else f"{value:.15g}"
        if facet.kind == "range":
            try:
                number = float(text)
            except ValueError:
                number = math.nan
            if not math.isfinite(number):
                raise RequestError(f"{facet.name!r} is numeric, and {text!r} is not a number.")
            entry.numbers[facet.name] = number
            return facet.value_of(number)
        if facet.kind == "flag" and len(facet.values) == 2 and folded(text) in _TRUTH:
            return facet.values[0 if _TRUTH[folded(text)] else 1]
        return text

    def _column(self, at: int, value: str) -> int:
        facet = self.facets[at]
        if at not in self._columns:
            members = self.base.members[at].tolist() if at < len(self.base.facets) else []
            self._columns[at] = dict(zip(map(folded, facet.values), members, strict=True))
        columns = self._columns[at]
        if folded(value) not in columns:
            key = f"{facet.name}:{value}"
            if key in self.base.attributes or key in self.new_attributes:
                raise RequestError(f"The attribute id {key!r} belongs to another facet.")
            columns[folded(value)] = len(self.base.attributes) + len(self.new_attributes)
            self.new_attributes[key] = at
            if facet.kind == "flag" and len(columns) > 2:
                self.facets[at] = replace(facet, kind="single")
        return columns[folded(value)]

    def catalog(self) -> Catalog:
        """It shares with the base whatever is unchanged, so that an engine can keep its work."""
        base, added = self.base, len(self.new_items)
        hidden = np.pad(base.hidden, (0, added))
        hidden[list(self.hidden)] = list(self.hidden.values())
        changes: dict[str, Any] = {"hidden": hidden, "deleted": frozenset(self.deleted)}
        if self.rows:
            changes |= self._described()
        if added:
            changes["items"] = base.items.extended(self.new_items)
        if self.new_attributes:
            changes["attributes"] = base.attributes.extended(self.new_attributes)
            changes["facet_of"] = np.append(base.facet_of, list(self.new_attributes.values()))
        if added or self.new_attributes or any(map(self._has_moved, self.rows)):
            return replace(base, matrix=self._matrix(), **changes)
        # A catalogue's cached properties rest on its matrix and its attributes alone.
        catalog = copy(base)
        vars(catalog).update(changes)
        return catalog

    def _has_moved(self, row: int) -> bool:
        return self.rows[row].attributes != set(self.base.held_by(row).tolist())

    def _described(self) -> dict[str, Any]:
        base, added = self.base, len(self.new_items)
        names = base.names + [""] * added
        numbers = {
            name: np.pad(column, (0, added), constant_values=np.nan)
            for name, column in base.numbers.items()
        }
        details = {name: column + [""] * added for name, column in base.details.items()}
        for row, entry in self.rows.items():
            names[row] = entry.put.name
            for name, figures in numbers.items():
                figures[row] = entry.numbers.get(name, np.nan)
            for name in entry.put.details.keys() - details.keys():
                details[name] = [""] * len(names)
            for name, texts in details.items():
                texts[row] = entry.put.details.get(name, "")
        return {
            "names": names,
            "facets": self._facets(),
            "numbers": numbers,
            "details": {name: texts for name, texts in details.items() if any(texts)},
        }

    def _facets(self) -> tuple[Facet, ...]:
        added: list[list[str]] = [[] for _ in self.facets]
        for key, at in self.new_attributes.items():
            added[at].append(key.removeprefix(f"{self.facets[at].name}:"))
        return tuple(
            replace(facet, values=facet.values + tuple(values))
            for facet, values in zip(self.facets, added, strict=True)
        )

    def _matrix(self) -> "csr_array[np.float32]":
        """The put rows go below the old ones, and then each item takes its latest."""
        old, count = self.base.matrix, len(self.base)
        width = len(self.base.attributes) + len(self.new_attributes)
        pairs = [(at, one) for at, row in enumerate(self.rows.values()) for one in row.attributes]
        places, columns = np.array(pairs, np.int32).reshape(-1, 2).T
        parts = [
            csr_array((old.data, old.indices, old.indptr), shape=(count, width)),
            incidence(places, columns, (len(self.rows), width)),
        ]
        latest = np.arange(count + len(self.new_items))
        latest[list(self.rows)] = count + np.arange(len(self.rows))
        return vstack(parts, format="csr", dtype=np.float32)[latest]
