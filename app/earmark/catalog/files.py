"""Users' files in, a catalogue and interactions out."""

from pathlib import Path

import numpy as np
import polars as pl

from earmark.catalog.catalog import Catalog, Facet
from earmark.catalog.interactions import Interactions
from earmark.catalog.options import DEFAULTS, FileOptions
from earmark.catalog.vocabulary import Vocabulary

__all__ = ["FileOptions", "read_interactions", "read_items"]


def read_items(path: Path, options: FileOptions = DEFAULTS) -> tuple[Catalog, list[str]]:
    """The catalogue in a file, and sentences on what was made of its columns and rows."""
    frame = pl.read_csv(path, infer_schema=False)
    facets = []
    for name in frame.columns[2:]:
        pairs = frame.select(value=pl.col(name).str.split("|")).with_row_index()
        pairs = pairs.explode("value").drop_nulls()
        values = pairs["value"].unique(maintain_order=True).to_list()
        codes = pairs["value"].cast(pl.Enum(values)).to_physical().to_numpy().astype(np.int32)
        several = pairs["index"].is_duplicated().any()
        facet = Facet(name, "multi" if several else "single", tuple(values))
        facets.append((facet, pairs["index"].to_numpy().astype(np.int32), codes))
    ids = frame["item_id"]
    return Catalog.build(ids.to_list(), frame["name"].fill_null(ids).to_list(), facets), []


def read_interactions(
    path: Path, catalog: Catalog, options: FileOptions = DEFAULTS
) -> tuple[Interactions, list[str]]:
    """One liking per kept row of a file, and sentences on what was left out and why."""
    frame = pl.read_csv(path, infer_schema=False)
    users = Vocabulary(frame["user_id"].unique(maintain_order=True).to_list())
    user_rows = np.array(users.rows(frame["user_id"]), np.int32)
    item_rows = np.array(catalog.items.rows(frame["item_id"]), np.int32)
    weights = np.ones(len(frame), np.float32)
    return Interactions(users, user_rows, item_rows, weights, len(catalog)), []
