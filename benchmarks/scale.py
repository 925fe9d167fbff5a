"""Training and turns on generated catalogues with planted tastes, up to a million items.

    python -m benchmarks.scale [--only yelp-sized]

It also holds the same conversations with every question scored on the whole belief, to show what
sampling costs in SR@15 and AT.
"""

import argparse
import json
import tempfile
import tracemalloc
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.common import earmark
from benchmarks.speed import turn_figures
from earmark.bundles import read_bundle
from earmark.catalog.files import read_interactions
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import mean_interval, summarise
from earmark.simulation.synthetic import planted
from earmark.simulation.user import users_for
from tests.tables import write_items

FACETS = ((4, 0), (6, 0), (10, 0), (20, 0), (50, 0), (100, 1.5), (150, 2), (250, 2))
"""590 attributes."""
SIZES = {"yelp-sized": (70_000, 28_000, 1_400_000), "million": (1_000_000, 300_000, 10_000_000)}
TEST_ROWS = 1000
PAIRED = 300
"""How many of them are held both with and without sampling."""


def write_files(folder, items, users, rows):
    catalog, likings = planted(items, users, rows + TEST_ROWS, FACETS, genres=60, skew=0.8)
    write_items(folder / "items.csv", catalog)
    table = pl.DataFrame(
        {
            "user_id": pl.Series(likings.users.ids).gather(likings.user_rows),
            "item_id": pl.Series(catalog.items.ids).gather(likings.item_rows),
        }
    )
    table.head(rows).write_csv(folder / "train.csv")
    table.tail(TEST_ROWS).write_csv(folder / "test.csv")


def kilobytes_per_conversation(engine, users):
    """The memory that the states of open conversations hold after one reply."""

    def hold(user):
        state = engine.open(user.opening)
        return engine.turn(state, user.reply(state.said))

    for user in users:
        hold(user)  # Fills the catalogue's shared caches.
    tracemalloc.start()
    states = [hold(user) for user in users]
    with_states = tracemalloc.get_traced_memory()[0]
    states.clear()
    held = with_states - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return round(held / len(users) / 1024, 1)


def measure(folder):
    bundle = read_bundle(folder / "bundle")
    rows, engine = read_interactions(folder / "test.csv", bundle.catalog)[0], bundle.engine()

    def users(limit=None):
        return list(users_for(bundle.catalog, rows, max_options=12, limit=limit))

    sampled = simulate(engine, users(PAIRED))
    figures = turn_figures(engine, users(300))
    figures["conversation_kb"] = kilobytes_per_conversation(engine, users(50))
    with patch("earmark.action.sample.DRAWS", len(bundle.catalog)):
        exact = simulate(engine, users(PAIRED))
    for label, results in (("", sampled), ("exact_", exact)):
        figures |= {label + key: summarise(results)[key] for key in ("sr15", "at")}
    lost = [one.turns - other.turns for one, other in zip(sampled, exact, strict=True)]
    return figures | {"turns_lost_to_sampling": np.round(mean_interval(lost), 3).tolist()}


def main():
    flags = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    flags.add_argument("--only", nargs="+", choices=SIZES, default=list(SIZES))
    flags.add_argument("--folder", type=Path, help="keep files and bundles here, and reuse them")
    options = flags.parse_args()
    threadpool_limits(1)
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only:
            folder = (options.folder or Path(scratch)) / name
            if not (folder / "bundle").is_dir():
                folder.mkdir(parents=True, exist_ok=True)
                write_files(folder, *SIZES[name])
                files = ["--items", folder / "items.csv", "--interactions", folder / "train.csv"]
                print(name, earmark("train", *files, "--out", folder / "bundle"), flush=True)
            print(name, json.dumps(measure(folder)), flush=True)


if __name__ == "__main__":
    main()
