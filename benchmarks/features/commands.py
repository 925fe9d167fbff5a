"""The command line. Each time is a whole process's."""

import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.features.service import TEXT
from benchmarks.features.shop import TEST_ROWS, run
from benchmarks.features.timing import median, once


def commands(shop):
    numpy = [sys.executable, "-c", "import numpy"]
    yield "starting Python and importing NumPy", median(subprocess.check_call, [numpy] * 5)
    yield "--help", median(run, ["--help"] * 3)
    typed, rows = f"{TEXT}\nw\nq\n", ("--test", shop.test)
    yield "chat: a text, then quit", once(run, "chat", "--model", shop.model, typed=typed)
    yield (
        f"evaluate: {TEST_ROWS} conversations",
        once(run, "evaluate", "--model", shop.model, *rows),
    )
    with tempfile.TemporaryDirectory() as scratch, shop.serving(wait=False) as server:
        folder, url = Path(scratch), ("--url", server.url)
        yield "serve: until it answers", once(server.wait)
        yield "chat --url", once(run, "chat", *url, typed=typed)
        yield "load: the same", once(run, "load", *url, "--items", shop.items, *rows, "--learn")
        yield "export of those", once(run, "export", "--db", server.db, "--out", folder)
        yield "train --items", once(run, "train", "--items", shop.items, "--out", folder / "model")
        write_as_movielens(shop, folder)
        flags = ("--out", folder / "data", "--min-user-interactions", 3)
        yield "data movielens", once(run, "data", "movielens", folder, *flags)


def write_as_movielens(shop, folder):
    movies = pl.read_csv(shop.items).select(movieId="item_id", title="name", genres="tags")
    movies.write_csv(folder / "movies.csv")
    ratings = pl.read_csv(shop.train).select(userId="user_id", movieId="item_id", rating=5)
    ratings.write_csv(folder / "ratings.csv")
