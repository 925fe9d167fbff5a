"""The action space of Section 3.2.2, and the two-level taxonomy of Section 4.1.1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.action.moves import Questions, shows_options
from earmark.arrays import Ints, Mask, Tensors, largest
from earmark.catalog.catalog import Catalog


class Taxonomy:
    """The questions that a policy can ask: first the binary ones, then the enumerated ones.

    A facet is a parent attribute, and its values are the children. The questions are fixed in
    training, since each has an output of the network. A value added later joins its parent's.
    """

    def __init__(self, catalog: Catalog, tensors: Tensors) -> None:
        self.binary = len(tensors["attributes"])
        """How many are binary."""
        self.children: list[Ints] = [
            *tensors["attributes"][:, None],
            *(catalog.members[facet] for facet in tensors["facets"]),
        ]
        sizes = np.array([len(children) for children in self.children], np.int64)
        self._order = np.concatenate([np.zeros(0, np.int64), *self.children])
        self._starts = sizes.cumsum() - sizes
        self.question_of = np.full(len(catalog.attributes), -1)
        """(attributes,) the question that covers each, or -1."""
        self.question_of[self._order] = np.arange(len(sizes)).repeat(sizes)

    def __len__(self) -> int:
        return len(self.children)

    def pooled(self, how: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """From (conversations, attributes) to (conversations, questions)."""
        pooled = values.take(self._order, axis=1)
        return pooled if self.binary == len(self) else how.reduceat(pooled, self._starts, axis=1)

    def covered(self, questions: Ints) -> Mask:
        """(len(questions), attributes) the children of each question."""
        covered: Mask = self.question_of == questions[:, None]
        return covered


def choose_questions(catalog: Catalog, questions: Questions, most_binary: int) -> Tensors:
    """A taxonomy's tensors. Like the thesis, it drops the rarest attributes when there are many."""
    facets, attributes = [], []
    for at, (facet, members) in enumerate(zip(catalog.facets, catalog.members, strict=True)):
        if len(members) and shows_options(facet, questions):
            facets.append(at)
        else:
            attributes += members[: 1 if facet.kind == "flag" else None].tolist()
    binary = np.array(attributes, np.int64)
    holders = np.diff(catalog.by_attribute.indptr)[binary].astype(np.float64)
    return {
        "attributes": np.sort(binary[largest(holders, most_binary)]),
        "facets": np.array(facets, np.int64),
    }
