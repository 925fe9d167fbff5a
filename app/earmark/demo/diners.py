"""Simulated diners, so that the demo has histories to learn from. None is a real person."""

import numpy as np

from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.catalog.vocabulary import Vocabulary

DINERS = 600
MEAN_DISHES = 18
FAME_OFFSET = 25
"""A dish's popularity is 1 / (its row + this): dishes.csv lists the best known first."""

FAVOURITES = {"region": 1.2, "cuisine": 1.8, "kind": 1.2, "main_ingredient": 1.0, "heat": 0.8}
"""Per facet, what a diner's favourite value adds to the log weight of a dish that holds it."""

DIETS = {"diet:vegan": 0.03, "diet:vegetarian": 0.09, "diet:pescatarian": 0.04}
"""The share of diners who eat only such dishes."""


def simulate_diners(catalog: Catalog, seed: int) -> Interactions:
    """Histories of the diners "1", "2", ...: famous dishes, tilted by each one's planted taste."""
    random = np.random.default_rng(seed)
    fame = -np.log(np.arange(len(catalog)) + FAME_OFFSET)
    holders = np.diff(catalog.by_attribute.indptr)
    menus = [np.flatnonzero(catalog.holds(diet)) for diet in catalog.find_attributes(DIETS)]
    menus.append(np.arange(len(catalog)))
    shares = [*DIETS.values(), 1 - sum(DIETS.values())]

    histories = []
    for _ in range(DINERS):
        taste = np.zeros(len(catalog.attributes))
        for facet, members in zip(catalog.facets, catalog.members, strict=True):
            if facet.name in FAVOURITES:
                favourite = random.choice(members, p=holders[members] / holders[members].sum())
                taste[favourite] = FAVOURITES[facet.name]
        menu = menus[random.choice(len(menus), p=shares)]
        weights = np.exp(fame + catalog.matrix @ taste)[menu]
        size = min(3 + random.poisson(MEAN_DISHES - 3), len(menu))
        histories.append(random.choice(menu, size, replace=False, p=weights / weights.sum()))

    item_rows = np.concatenate(histories).astype(np.int32)
    return Interactions(
        users=Vocabulary(str(number) for number in range(1, DINERS + 1)),
        user_rows=np.repeat(np.arange(DINERS, dtype=np.int32), [len(each) for each in histories]),
        item_rows=item_rows,
        weights=np.ones(len(item_rows), np.float32),
        item_count=len(catalog),
    )
