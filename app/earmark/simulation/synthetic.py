"""Generated catalogues with skewed attributes and popularity, and users with planted tastes."""

from collections.abc import Sequence

import numpy as np

from earmark.arrays import Floats, Ints
from earmark.catalog.catalog import Catalog, Facet
from earmark.catalog.interactions import Interactions
from earmark.catalog.vocabulary import Vocabulary

Shape = tuple[int, float]
"""A facet's number of values, and how many an item holds on average (0 for exactly one)."""

SHOP: tuple[Shape, ...] = ((12, 0), (5, 0), (2, 0), (30, 2.5))


def planted(
    items: int,
    users: int,
    rows: int,
    facets: Sequence[Shape] = SHOP,
    *,
    genres: int = 12,
    skew: float = 0.9,
    seed: int = 0,
) -> tuple[Catalog, Interactions]:
    """A catalogue and `rows` interactions.

    Each item belongs to a hidden genre, which shifts the attributes that it tends to hold. Each
    user takes four in five items from two genres. `skew` is the Zipf exponent of popularity.
    """
    random = np.random.default_rng(seed)
    genre = np.arange(items) % genres
    popularity = random.permutation(_zipf(items, skew))
    columns = []
    for at, (size, mean) in enumerate(facets):
        # Better-known items tend to carry more tags.
        fame = popularity**0.25 / np.mean(popularity**0.25)
        draws = 1 + random.poisson(max(mean - 1, 0) * fame * random.gamma(2, 0.5, items))
        holders = np.repeat(np.arange(items), draws)
        codes = _draw(_zipf(size, 1.0), len(holders), random)
        shift = random.integers(size, size=genres)[genre[holders]]
        codes = np.where(random.random(len(holders)) < 0.5, (codes + shift) % size, codes)
        values = tuple(f"v{code}" for code in range(size))
        columns.append((Facet(f"f{at}", "multi" if mean else "single", values), holders, codes))
    ids = [f"i{row}" for row in range(items)]
    catalog = Catalog.build(ids, [f"Item {row}" for row in range(items)], columns)

    user_rows = _draw(random.lognormal(0, 0.8, users), rows, random)
    liked = random.integers(genres, size=(users, 2))[user_rows, random.integers(2, size=rows)]
    liked = np.where(random.random(rows) < 0.8, liked, random.integers(genres, size=rows))
    item_rows = np.zeros(rows, np.int32)
    order = np.argsort(liked, kind="stable")
    for one, chosen in enumerate(np.split(order, np.cumsum(np.bincount(liked))[:-1])):
        item_rows[chosen] = one + genres * _draw(popularity[one::genres], len(chosen), random)
    people = Vocabulary(f"u{row}" for row in range(users))
    return catalog, Interactions(people, user_rows, item_rows, np.ones(rows, np.float32), items)


def _zipf(size: int, exponent: float) -> Floats:
    return (np.arange(size) + 2.0) ** -exponent


def _draw(weights: Floats, count: int, random: np.random.Generator) -> Ints:
    return random.choice(len(weights), count, p=weights / weights.sum()).astype(np.int32)
