"""How long reading files takes, and how that grows with their size.

    python -m benchmarks.importing [--rows 1000000] [--formats csv parquet jsonl]

Each file is read in a fresh process. The run fails if a million CSV interactions take more than
10 s, or if ten times as many take more than 15 times as long.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from earmark.catalog.files import read_interactions, read_items

ITEMS = 100_000
SECONDS_PER_MILLION = 10
MOST_GROWTH = 15
WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "parquet": pl.DataFrame.write_parquet,
    "jsonl": pl.DataFrame.write_ndjson,
}


def labels(prefix: str, numbers: np.ndarray) -> pl.Series:
    return prefix + pl.Series(numbers).cast(pl.String)


def write_items(path: Path) -> None:
    random, numbers = np.random.default_rng(0), np.arange(ITEMS)
    tags = [labels("tag ", random.integers(500, size=ITEMS)) for _ in range(3)]
    columns = {
        "sku": labels("sku-", numbers),
        "title": labels("Product ", numbers),
        "brand": labels("brand ", random.integers(300, size=ITEMS)),
        "tags": tags[0] + "|" + tags[1] + "|" + tags[2],
        "price": random.lognormal(3, 1, ITEMS).round(2),
        "in_stock": random.random(ITEMS) < 0.8,
        "description": labels("A sentence or two about the product with the number ", numbers),
    }
    pl.DataFrame(columns).write_csv(path)


def write_interactions(path: Path, rows: int) -> None:
    random = np.random.default_rng(1)
    seconds = pl.Series(random.integers(1_600_000_000, 1_700_000_000, rows))
    columns = {
        "user_id": labels("user-", random.integers(max(1, rows // 20), size=rows)),
        "item_id": labels("sku-", (ITEMS * random.random(rows) ** 3).astype(int)),
        "rating": random.integers(4, 11, rows) / 2,
        "timestamp": pl.from_epoch(seconds).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
    }
    WRITERS[path.suffix[1:]](pl.DataFrame(columns), path)


def measure(items: Path, interactions: Path) -> tuple[float, float, float, float]:
    """Seconds for the items; then seconds, CPU seconds and peak MB for the interactions."""
    start = time.perf_counter()
    catalog, _ = read_items(items)
    middle, cpu = time.perf_counter(), time.process_time()
    read_interactions(interactions, catalog)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return middle - start, time.perf_counter() - middle, time.process_time() - cpu, megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description="Time the import of generated files.")
    parser.add_argument("--rows", type=int, default=1_000_000, help="the smaller size")
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    arguments = parser.parse_args()
    missed = False
    print("| format | rows | seconds | CPU seconds | peak MB | against the smaller |")
    print("| --- | --- | --- | --- | --- | --- |")
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with TemporaryDirectory() as folder, fresh:
        items = Path(folder, "items.csv")
        fresh.submit(write_items, items).result()
        for form in arguments.formats:
            path, walls = Path(folder, f"interactions.{form}"), []
            for rows in (arguments.rows, 10 * arguments.rows):
                fresh.submit(write_interactions, path, rows).result()
                item_seconds, wall, cpu, peak = fresh.submit(measure, items, path).result()
                walls.append(wall)
                figures = f"{wall:.1f} | {cpu:.1f} | {peak:,.0f} | {wall / walls[0]:.1f}×"
                print(f"| {form} | {rows:,} | {figures} |", flush=True)
            path.unlink()
            slow = walls[0] > SECONDS_PER_MILLION * max(1, arguments.rows / 1e6)
            missed |= form == "csv" and (slow or walls[1] > MOST_GROWTH * walls[0])
    print(f"\n{ITEMS:,} items in seven columns: {item_seconds:.1f} s.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
