"""The time of every feature, through every interface, on a small and a large generated shop.

    python -m benchmarks.features [--only http edits python commands pages] [--folder DIR]

Each time is the median of some repeats, as the caller sees it. In brackets is its ratio to the
first row of its table. The server is one process on SQLite, with one client unless a row says so.
"""

import argparse
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.features import commands, pages, python, service
from benchmarks.features.shop import Shop

PARTS = {
    "http": service.conversations,
    "edits": service.administration,
    "python": python.clients,
    "commands": commands.commands,
    "pages": pages.pages,
}
"""Each takes a shop, and yields rows of a label and either seconds or a text."""


def cell(figure, baseline):
    if isinstance(figure, str):
        return figure
    ms, ratio = 1000 * figure, figure / baseline
    return f"{ms:,.{int(ms < 100)}f} ms ({ratio:,.{int(ratio < 10)}f}×)"


def main():
    flags = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    flags.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    flags.add_argument("--items", nargs="+", type=int, default=[500, 200_000])
    flags.add_argument("--folder", type=Path, help="keep files and bundles here, and reuse them")
    options = flags.parse_args()
    threadpool_limits(1)
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.folder or Path(scratch)).resolve()
        shops = [Shop(root / str(items), items) for items in options.items]
        for name in options.only:
            columns = [dict(PARTS[name](shop)) for shop in shops]
            print(f"\n| {name} |", *(f"{items:,} items |" for items in options.items))
            print("| --- |", *["---: |"] * len(shops))
            for label in columns[0]:
                cells = (cell(one[label], next(iter(one.values()))) for one in columns)
                print(f"| {label} |", *(f"{one} |" for one in cells), flush=True)


if __name__ == "__main__":
    main()
