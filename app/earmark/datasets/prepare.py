"""From a download to items.csv, train.csv, valid.csv and test.csv."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from earmark.catalog.reading.headers import comparable
from earmark.catalog.reading.table import counted, quoted, some
from earmark.datasets.attributes import NO_PARENT, frequent, merged, read_mapping, with_facets
from earmark.datasets.sources import SOURCES, Raw
from earmark.errors import InputError

PARTS = {"train": 0.7, "valid": 0.2, "test": 0.1}
FILES = ("items.csv", *(f"{part}.csv" for part in PARTS), "SOURCE.txt")


@dataclass(frozen=True)
class Preparation:
    """Each field has the flag of the same name."""

    min_user_interactions: int
    min_item_interactions: int
    min_attribute_items: int
    max_attributes: int | None
    min_rating: float | None
    synonyms: Path | None
    parents: Path | None
    seed: int


def prepare(name: str, download: Path, out: Path, how: Preparation, force: bool) -> list[str]:
    """Write the folder `out`, and return sentences on what was kept."""
    if not force and (there := [file for file in FILES if (out / file).exists()]):
        raise InputError(f"{out} already holds {some(there, 5)}. --force replaces them.")
    source = SOURCES[name]
    synonyms = read_mapping(how.synonyms, "synonym") if how.synonyms else {}
    parents = read_mapping(how.parents, "parent") if how.parents else None
    if taken := {comparable(to or "") for to in (parents or {}).values()} & {"item_id", "name"}:
        raise InputError(f"{how.parents}: a parent cannot be called {min(taken)!r}.")

    raw = source.read(download)
    notes = [f"Read {_census(raw.interactions, len(raw.items))}."]
    rows = _likings(raw, how.min_rating)
    labels = merged(raw.labels.join(rows, "item_id", "semi", maintain_order="left"), synonyms)
    before = labels["value"].n_unique()
    labels = frequent(labels, how.min_attribute_items, how.max_attributes)
    rows = _pruned(rows.join(labels, "item_id", "semi", maintain_order="left"), how)
    if rows.is_empty():
        raise InputError(
            f"Nothing in {download} is left after pruning. Lower --min-user-interactions, "
            "--min-item-interactions, --min-attribute-items or --min-rating."
        )
    labels = labels.join(rows, "item_id", "semi", maintain_order="left")
    labels = with_facets(labels, parents, source.facet)
    items, parts = _item_table(raw.items, labels), _split(rows, how.seed)

    notes += [
        f"Kept {_census(rows, len(items))}.",
        f"Kept {labels['value'].n_unique():,} of {counted(before, 'attribute')}, "
        f"in {counted(labels['facet'].n_unique(), 'facet')}.",
        "Split into " + ", ".join(f"{len(rows):,} {part}" for part, rows in parts.items()) + ".",
    ]
    if orphans := labels.filter(facet=NO_PARENT)["value"].unique(maintain_order=True).to_list():
        listed = some(map(quoted, orphans))
        notes.append(
            f"The facet {NO_PARENT!r} has {counted(len(orphans), 'attribute')} ({listed})."
        )
    _write(out, {"items": items, **parts}, [source.terms, "", *_settings(name, how), "", *notes])
    return notes


def _census(rows: pl.DataFrame, items: int) -> str:
    users = counted(rows["user_id"].n_unique(), "user")
    return f"{counted(len(rows), 'interaction')} of {users} with {counted(items, 'item')}"


def _likings(raw: Raw, min_rating: float | None) -> pl.DataFrame:
    """Each pair of user and known item once, so that no pair lands on both sides of the split."""
    rows = raw.interactions
    if min_rating is not None:
        if "rating" not in rows.columns:
            raise InputError("This data set has no ratings, so --min-rating does not apply.")
        rows = rows.filter(pl.col("rating").cast(pl.Float64, strict=False) >= min_rating)
    rows = rows.select("user_id", "item_id").drop_nulls().unique(maintain_order=True)
    return rows.join(raw.items, "item_id", "semi", maintain_order="left")


def _pruned(rows: pl.DataFrame, how: Preparation) -> pl.DataFrame:
    """The largest part in which every user and every item has enough interactions."""
    while True:
        kept = rows.filter(
            pl.len().over("user_id") >= how.min_user_interactions,
            pl.len().over("item_id") >= how.min_item_interactions,
        )
        if len(kept) == len(rows):
            return rows
        rows = kept


def _split(rows: pl.DataFrame, seed: int) -> dict[str, pl.DataFrame]:
    """Each user's rows at random, 7:2:1. A random offset makes the rounding even out."""
    random = np.random.default_rng(seed)
    drawn = rows.with_columns(draw=random.random(len(rows)), offset=random.random(len(rows)))
    place = (pl.col("draw").rank("ordinal") - 1 + pl.col("offset").first()) / pl.len()
    shares = drawn.select(place.over("user_id")).to_series().to_numpy()
    part_of = np.searchsorted(np.cumsum(list(PARTS.values()))[:-1], shares, "right")
    return {part: rows.filter(part_of == at) for at, part in enumerate(PARTS)}


def _item_table(items: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    table = items.unique("item_id", keep="first", maintain_order=True)
    table = table.join(labels, "item_id", "semi", maintain_order="left")
    for (facet,), held in labels.sort("facet", maintain_order=True).group_by(
        "facet", maintain_order=True
    ):
        cells = held.group_by("item_id").agg(pl.col("value").str.join("|").alias(str(facet)))
        table = table.join(cells, "item_id", "left", maintain_order="left")
    return table


def _settings(name: str, how: Preparation) -> list[str]:
    flags = (f"--{key.replace('_', '-')} {v}" for key, v in vars(how).items() if v is not None)
    return [f"Made by: earmark data {name} {' '.join(flags)}"]


def _write(out: Path, tables: dict[str, pl.DataFrame], about: list[str]) -> None:
    """No file in `out` changes until all have been written."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out) as scratch:
            for name, table in tables.items():
                table.write_csv(Path(scratch, f"{name}.csv"))
            Path(scratch, "SOURCE.txt").write_text("\n".join(about) + "\n", "utf-8")
            for name in FILES:
                Path(scratch, name).replace(out / name)
    except OSError as error:
        raise InputError(f"Cannot write to {out}: {error.strerror or error}.") from None
