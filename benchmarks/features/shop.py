"""A generated shop: its files, and a bundle that is trained just enough to have its full size."""

import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl

from earmark.catalog.catalog import Catalog
from earmark.simulation.synthetic import planted
from tests.http_talk import ADMIN_ENV
from tests.servers import clean_environment, serving
from tests.tables import write_interactions, write_items

COLOURS = ("red", "blue", "green", "white", "black", "grey", "pink", "brown", "olive", "navy")
KINDS = ("lamp", "chair", "kettle", "rug", "mirror", "vase", "clock", "shelf", "basket", "stool")
MATERIALS = ("oak", "steel", "glass", "wool", "cork", "linen", "copper", "bamboo")
QUICKLY = ("--set", "rounds=1", "--set", "conversations=0")
TEST_ROWS = 200


def run(*arguments, typed=""):
    """Run an `earmark` command in silence."""
    command = [sys.executable, "-m", "earmark", *map(str, arguments)]
    done = subprocess.run(
        command, input=typed, capture_output=True, text=True, env=clean_environment()
    )
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


class Shop:
    def __init__(self, folder, size):
        self.size, self.model = size, folder / "bundle"
        self.items, self.train, self.test = (
            folder / f"{name}.csv" for name in ("items", "train", "test")
        )
        if not self.model.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            self._write_files()
            files = ("--items", self.items, "--interactions", self.train)
            run("train", *files, "--out", self.model, *QUICKLY)

    def serving(self, env=None, **options):
        return serving("--model", self.model, env=ADMIN_ENV | (env or {}), **options)

    def _write_files(self):
        """With 200,000 items there are 8,000 brands and 2,000 tags, each of two made-up words."""
        size, random = self.size, np.random.default_rng(0)
        syllables = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]

        def phrases(count):
            made = random.choice(syllables, (count, 6))
            return tuple("{}{}{} {}{}{}".format(*parts) for parts in made)

        facets = {
            "colour": (COLOURS, 0),
            "kind": (KINDS, 0),
            "material": (MATERIALS, 1.5),
            "brand": (phrases(size // 25), 0),
            "tags": (phrases(20 + size // 100), 3),
        }
        shapes = [(len(values), mean) for values, mean in facets.values()]
        catalog, rows = planted(size, size // 10, 2000 + size, shapes)
        columns = []
        for at, (name, (values, _)) in enumerate(facets.items()):
            held = catalog.matrix[:, catalog.members[at]].tocoo()
            columns.append((replace(catalog.facets[at], name=name, values=values), *held.coords))
        names = [f"{words.title()} {KINDS[row % 10]}" for row, words in enumerate(phrases(size))]
        write_items(self.items, Catalog.build(catalog.items.ids, names, columns))
        pl.read_csv(self.items).with_columns(
            price=random.lognormal(3.5, 1, size).round(2),
            rating=random.integers(10, 51, size) / 10,
            description=pl.format("The {} suits any room, and comes with a guarantee.", "name"),
        ).write_csv(self.items)
        write_interactions(self.train, catalog, rows.take(slice(TEST_ROWS, None)))
        write_interactions(self.test, catalog, rows.take(slice(TEST_ROWS)))
