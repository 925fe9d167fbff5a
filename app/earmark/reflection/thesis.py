"""The thesis's reflection stage: Eq. 3.12."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from earmark.arrays import Floats, Ints


class Reflection(NamedTuple):
    """Batch gradient descent on a conversation's own copy of the user's vector."""

    step_size: float
    epochs: int
    regularisation: float

    def __call__(
        self,
        items: Floats,
        users: Floats,
        wishes: Floats,
        liked: Ints,
        starts: Ints,
        rejected: Ints,
    ) -> Floats:
        """The users' vectors after descending Eq. 3.12.

        L_ref = Σ -ln σ(ŷ(u, v, P_u) - ŷ(u, v', P_u)) + λ‖u‖², over D_4: every v of the user's
        history with every rejected v'. Without a history D_4 is empty, and nothing changes.

        `users` and `wishes` are (conversations, dimensions), and `rejected` is (conversations, k).
        Conversation `i` has the history `liked[starts[i] : starts[i + 1]]`.
        """
        if not (self.step_size and len(liked)):
            return users
        lengths = np.diff(starts)
        owner = np.arange(len(users)).repeat(lengths)
        good, bad = items[liked], items[rejected]
        ones = np.ones(len(liked), np.float32)
        by_owner = csr_array((ones, np.arange(len(liked)), starts), (len(users), len(liked)))
        weighted = by_owner.copy()
        decay = (2 * self.regularisation * (lengths > 0)).astype(np.float32)[:, None]
        for _ in range(self.epochs):
            query = users + wishes
            bad_scores = (bad @ query[:, :, None])[:, :, 0]
            gaps = np.einsum("ij,ij->i", good, query[owner])[:, None] - bad_scores[owner]
            surprise = (1 - np.tanh(gaps / 2)) / 2
            weighted.data = np.einsum("ij->i", surprise)
            ascent = weighted @ good - ((by_owner @ surprise)[:, None] @ bad)[:, 0]
            users = users + self.step_size * (ascent - decay * users)
        return users
