"""The thesis's factorization machine, as it is served: Eq. 3.1 and 3.6."""

import numpy as np

from earmark.arrays import Floats, Ints, Mask, Tensors
from earmark.catalog.catalog import Catalog

_OWN_SHARE = 0.01
"""What an unknown item keeps of its embedding, so that rounding does not order its lookalikes."""


class ThesisFM:
    """One embedding per user, item and attribute.

    The thesis knows no newcomers. Here an item that is new, or not marked as `known`, is the mean
    of the items that share its attributes. A new attribute counts for nothing, and a new user is
    the mean user, moved towards the items that they like.
    """

    def __init__(self, catalog: Catalog, tensors: Tensors) -> None:
        self.users: Floats = np.vstack([tensors["users"], tensors["users"].mean(axis=0)])
        """(users + 1, dimensions) The last row, -1, is the mean user."""
        added = len(catalog.attributes) - len(tensors["attributes"])
        self.attributes: Floats = np.pad(tensors["attributes"], [(0, added), (0, 0)])
        added = len(catalog) - len(tensors["items"])
        self.items: Floats = np.pad(tensors["items"], [(0, added), (0, 0)])
        if not (known := np.pad(tensors["known"], (0, added))).all():
            self.items[~known] *= _OWN_SHARE
            self.items[~known] += lookalikes(catalog, known, self.items[known])
        self._liked_centre: Floats = tensors["liked_centre"]
        self._liked_pull: Floats = tensors["liked_pull"]

    def user_vector(self, user: int | None, history: Ints) -> Floats:
        vector: Floats = self.users[-1 if user is None else user]
        if user is None and len(history):
            vector = vector + self._liked_pull * (self.items[history].mean(0) - self._liked_centre)
        return vector

    def wishes(self, confirmed: Mask) -> Floats:
        """(conversations, dimensions) the sum of p_i over P_u, from (conversations, attributes)."""
        used = np.flatnonzero(confirmed.any(axis=0))
        total: Floats = confirmed[:, used].astype(np.float32) @ self.attributes[used]
        return total

    def item_scores(self, users: Floats, wishes: Floats) -> Floats:
        """Eq. 3.1, (conversations, items): ŷ(u, v, P_u) = uᵀv + Σ vᵀp_i."""
        scores: Floats = (users + wishes) @ self.items.T
        return scores

    def attribute_scores(self, users: Floats, wishes: Floats) -> Floats:
        """Eq. 3.6, (conversations, attributes): ĝ(p | u, P_u) = uᵀp + Σ pᵀp_i."""
        scores: Floats = (users + wishes) @ self.attributes.T
        return scores


def lookalikes(catalog: Catalog, known: Mask, vectors: Floats) -> Floats:
    """A vector for each item that is not `known`, from the `vectors` of those that are.

    It is the mean, over the item's attributes, of their known holders' mean.
    """
    centre = vectors.mean(axis=0)
    old, new = catalog.matrix[known], catalog.matrix[~known]
    typical = old.T @ (vectors - centre) / np.maximum(old.sum(axis=0), 1)[:, None]
    made: Floats = centre + new @ typical / np.maximum(new.sum(axis=1), 1)[:, None]
    return made.astype(np.float32)
