"""Dialogue histories from the max-entropy rule (Section 4.1.3), which the FM learns from."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from earmark.action.thesis.policies import max_entropy
from earmark.action.thesis.state import LIKED
from earmark.action.thesis.taxonomy import Taxonomy
from earmark.arrays import Ints
from earmark.catalog.catalog import Catalog, incidence
from earmark.catalog.interactions import Interactions
from earmark.estimation.thesis import ThesisFM
from earmark.reflection.thesis import Reflection
from earmark.simulation.batch import Cast, Stage, draw_columns, sparse

RIVALS = 32
"""How many of its candidates a moment keeps, to draw negatives from."""


@dataclass(frozen=True)
class Histories:
    """Moments of conversations: the opening, and each turn that confirmed an attribute."""

    conversations: Ints
    """(moments,) positions in the cast."""
    confirmed: "csr_array[np.float32]"
    """(moments, attributes) P_u."""
    rivals: Ints
    """(moments, RIVALS) drawn from V_cand, with replacement."""

    def grouped(self, keys: Ints, count: int) -> "csr_array[np.float32]":
        """(count, moments) the moments under each key, given a key per conversation."""
        moments = np.arange(len(self.conversations))
        return incidence(keys[self.conversations], moments, (count, len(moments)))


def simulate_histories(
    catalog: Catalog, taxonomy: Taxonomy, cast: Cast, random: np.random.Generator
) -> Histories:
    """There is no FM yet, so the rule's lists follow one random order of the items."""
    unranked = {
        "users": np.ones((cast.users.max(initial=0) + 1, 1), np.float32),
        "items": random.random((len(catalog), 1), np.float32),
        "known": np.ones(len(catalog), np.bool_),
        "attributes": np.zeros((len(catalog.attributes), 1), np.float32),
        **dict.fromkeys(("liked_centre", "liked_pull"), np.zeros(1, np.float32)),
    }
    nobody = Interactions.empty(len(catalog))
    stage = Stage(catalog, nobody, taxonomy, ThesisFM(catalog, unranked), Reflection(0, 0, 0))
    conversations, confirmed, rivals, done = [], [], [], 0
    for batch in stage.batches(cast):
        news = batch.live
        while True:
            candidates, each = sparse(batch.candidates[news]), np.arange(len(news))
            conversations.append(done + news)
            confirmed.append(sparse(batch.confirmed[news]))
            rivals.append(draw_columns(candidates, each.repeat(RIVALS), random).astype(np.int32))
            if not len(batch.live):
                break
            batch.step(max_entropy(batch.situation()))
            news = np.flatnonzero(batch.feedback[:, batch.turn - 1] == LIKED)
        done += len(batch.cast)
    return Histories(
        np.concatenate(conversations),
        vstack(confirmed, format="csr"),
        np.concatenate(rivals).reshape(-1, RIVALS),
    )
