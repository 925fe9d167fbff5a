"""The state vector of Section 3.2.1: Eq. 3.10.

Every array has one row per conversation, so serving one and simulating hundreds share this code.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.action.thesis.taxonomy import Taxonomy
from earmark.arrays import Floats, Ints, Mask
from earmark.estimation.thesis import ThesisFM

T = 15
"""The thesis's greatest number of turns, and the size of s_his."""
K = 10
"""The thesis's length of a list."""
LENGTH_EDGES = (1, 2, 5, 10, 20, 30, 50, 100, 200)
"""The upper ends of s_len's first nine bins, in lists."""
LIKED, DISLIKED, REJECTED = 1, 0, -1
"""The entries of s_his."""


@dataclass(frozen=True)
class Situation:
    """What the thesis's policies may know of some conversations."""

    fm: ThesisFM
    taxonomy: Taxonomy
    k: int
    turn: int
    """How many actions have been taken."""
    users: Ints
    """(conversations,) rows of the FM's users; -1 for a stranger."""
    vectors: Floats
    """(conversations, dimensions) u, after any reflection."""
    confirmed: Mask
    """(conversations, attributes) P_u."""
    settled: Mask
    """(conversations, attributes) asked already, or known without asking."""
    sizes: Ints
    """(conversations,) the number of candidates."""
    counts: Floats
    """(conversations, attributes) how many candidates hold each."""
    feedback: Floats
    """(conversations, T) LIKED, DISLIKED or REJECTED for each turn so far, then zeros."""

    @cached_property
    def askable(self) -> Mask:
        """(conversations, questions) those that have an unsettled attribute."""
        return self.taxonomy.pooled(np.logical_or, ~self.settled)


def s_ent(now: Situation) -> Floats:
    """Each attribute's entropy among the candidates, in bits. A parent has its children's sum."""
    share = now.counts / now.sizes[:, None].astype(np.float32)
    rest = 1 - share
    bits = -share * np.log2(np.maximum(share, 1e-30)) - rest * np.log2(np.maximum(rest, 1e-30))
    return now.taxonomy.pooled(np.add, bits * ~now.settled)


def s_pre(now: Situation) -> Floats:
    """Each attribute's score by Eq. 3.6. A parent has its best child's."""
    scores = now.fm.attribute_scores(now.vectors, now.fm.wishes(now.confirmed))
    return now.taxonomy.pooled(np.maximum, scores)


def s_his(now: Situation) -> Floats:
    return now.feedback


def s_len(now: Situation) -> Floats:
    """The number of candidates, as one of ten bins."""
    bins = np.searchsorted(LENGTH_EDGES, now.sizes / now.k)
    return np.eye(len(LENGTH_EDGES) + 1, dtype=np.float32)[bins]


def s_belief(now: Situation) -> Floats:
    """CRM's whole state: its belief tracker's record of the preferred attributes."""
    return now.taxonomy.pooled(np.logical_or, now.confirmed).astype(np.float32)


PARTS: dict[str, Callable[[Situation], Floats]] = {
    "ent": s_ent,
    "pre": s_pre,
    "his": s_his,
    "len": s_len,
    "belief": s_belief,
}
EAR_PARTS = ("ent", "pre", "his", "len")


def state_vector(now: Situation, parts: Sequence[str] = EAR_PARTS) -> Floats:
    """Eq. 3.10, (conversations, inputs): s = s_ent ⊕ s_pre ⊕ s_his ⊕ s_len."""
    return np.concatenate([PARTS[part](now) for part in parts], axis=1, dtype=np.float32)
