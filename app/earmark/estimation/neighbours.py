"""Items that the same people like: a sharp, local signal that embeddings blur."""

import numpy as np
from scipy.sparse import csr_array

from earmark.arrays import Floats, Tensors, largest
from earmark.catalog.interactions import Interactions

SHRINKAGE = 3.0
"""Added to each item's number of users, so that one shared user proves little."""
LONGEST_HISTORY = 500
"""A longer history is thinned to about this, since its cost grows with its square."""
_PAIRS_AT_ONCE = 4_000_000
SHARPNESS, USUAL_COSINE = 4.0, 0.7
_ITEMS_AT_ONCE = 512


def nearest_items(interactions: Interactions, count: int, seed: int) -> Tensors:
    """Each item's `count` neighbours and their closeness: a cosine that discounts busy users.

    An item with fewer is padded with itself, at closeness zero.
    """
    liked = interactions.matrix.copy()
    lengths = np.diff(liked.indptr)
    own_length = np.repeat(lengths, lengths)
    kept = np.random.default_rng(seed).random(liked.nnz) * own_length < LONGEST_HISTORY
    liked.data = (kept * (own_length / max(lengths.mean(), 1)) ** -0.25).astype(np.float32)
    liked.eliminate_zeros()
    norms = np.sqrt(np.bincount(liked.indices, liked.data**2, liked.shape[1]) + SHRINKAGE)
    liked.data /= norms[liked.indices].astype(np.float32)
    by_item = csr_array(liked.T)

    items = interactions.item_count
    neighbours = np.repeat(np.arange(items, dtype=np.int32)[:, None], count, axis=1)
    closeness = np.zeros((items, count), np.float32)
    pairs = np.cumsum(
        np.bincount(liked.indices, np.minimum(own_length, LONGEST_HISTORY)[kept], items)
    )
    cuts = np.flatnonzero(np.diff(pairs // _PAIRS_AT_ONCE)) + 1
    for block in np.split(np.arange(items), cuts):
        shared = by_item[block] @ liked
        shared.data[shared.indices == np.repeat(block, np.diff(shared.indptr))] = 0
        for item, start, stop in zip(block, shared.indptr, shared.indptr[1:], strict=False):
            best = start + largest(shared.data[start:stop], count)
            neighbours[item, : len(best)] = shared.indices[best]
            closeness[item, : len(best)] = shared.data[best]
    return {"neighbours": neighbours, "closeness": closeness}


def sharpened(tensors: Tensors, vectors: Floats) -> Tensors:
    """With closeness raised where the items' unit vectors agree, and lowered where they do not.

    Two items may share a user by chance. Their embeddings, which pool more evidence, tell.
    """
    neighbours, closeness = tensors["neighbours"], tensors["closeness"].copy()
    for start in range(0, len(neighbours), _ITEMS_AT_ONCE):
        block = slice(start, start + _ITEMS_AT_ONCE)
        cosines = (vectors[neighbours[block]] @ vectors[block, :, None])[:, :, 0]
        closeness[block] *= np.exp(SHARPNESS * (cosines - USUAL_COSINE))
    return tensors | {"closeness": closeness}
