"""The attributes with which a person can start a conversation in one click."""

from itertools import chain, zip_longest

import numpy as np

from earmark.arrays import largest
from earmark.catalog.catalog import Catalog
from earmark.dialogue.hearing import hear_opening
from earmark.dialogue.requests import Opening

STARTERS = 10
COMMONEST_SHARE = 0.5
"""An attribute that more of the items hold narrows them down too little."""


def starters(catalog: Catalog, opening: Opening) -> list[str]:
    """The ids of attributes common among the items that the opening allows, a facet at a time."""
    allowed = hear_opening(catalog, opening).candidates(catalog)
    counts = catalog.by_attribute.T @ allowed.astype(np.float32)
    counts[counts > COMMONEST_SHARE * np.count_nonzero(allowed)] = 0
    by_facet = []
    for facet, members in zip(catalog.facets, catalog.members, strict=True):
        wishes = members[:1] if facet.kind == "flag" else members
        held = wishes[counts[wishes] > 0]
        by_facet.append(held[largest(counts[held], STARTERS)].tolist())
    in_turn = chain.from_iterable(zip_longest(*by_facet))
    return [catalog.attributes.ids[one] for one in in_turn if one is not None][:STARTERS]
