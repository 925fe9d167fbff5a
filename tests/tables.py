"""Small catalogues for tests, and their files."""

import csv

import numpy as np

from earmark.catalog.catalog import Catalog, Facet
from earmark.catalog.interactions import Interactions
from earmark.training.job import Job
from earmark.training.pipeline import train_bundle


def catalog_of(items, prices=None):
    """A catalogue from {item id: [attribute ids]}, with a numeric `price` cut at 10 and 20."""
    held = [(row, *key.split(":", 1)) for row, keys in enumerate(items.values()) for key in keys]
    facets = []
    for name in dict.fromkeys(facet for _, facet, _ in held):
        pairs = [(row, value) for row, facet, value in held if facet == name]
        values = tuple(dict.fromkeys(value for _, value in pairs))
        rows = np.array([row for row, _ in pairs])
        kind = "multi" if len(set(rows)) < len(rows) else "single"
        codes = np.array([values.index(value) for _, value in pairs])
        facets.append((Facet(name, kind, values), rows, codes))
    numbers = {}
    if prices is not None:
        numbers["price"] = price = np.array(prices, float)
        facet = Facet("price", "range", ("under 10", "10 to 20", "20 or more"), (10, 20))
        rows = np.flatnonzero(~np.isnan(price))
        facets.append((facet, rows, np.searchsorted(facet.edges, price[rows], side="right")))
    return Catalog.build(list(items), [key.title() for key in items], facets, numbers)


def flat_bundle(catalog, questions="auto"):
    """The default strategy on a catalogue alone."""
    return train_bundle(Job(catalog, Interactions.empty(len(catalog)), questions=questions))


def write_items(path, catalog):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["item_id", "name", *(facet.name for facet in catalog.facets)])
        for row, item_id in enumerate(catalog.items):
            cells = [[] for _ in catalog.facets]
            for attribute in catalog.held_by(row):
                cells[catalog.facet_of[attribute]].append(catalog.value(attribute))
            writer.writerow([item_id, catalog.names[row], *map("|".join, cells)])


def write_interactions(path, catalog, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["user_id", "item_id"])
        for user, item in zip(rows.user_rows, rows.item_rows, strict=True):
            writer.writerow([rows.users.ids[user], catalog.items.ids[item]])
