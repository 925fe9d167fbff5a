"""`earmark data`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class DataSet(StrEnum):
    LASTFM = "lastfm"
    MOVIELENS = "movielens"
    YELP = "yelp"


def data(
    name: Annotated[DataSet, typer.Argument(help="The published data set.")],
    download: Annotated[Path, typer.Argument(help="Its folder, zip or tar archive.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    min_user_interactions: Annotated[
        int, typer.Option(min=1, help="Prune users who have fewer.")
    ] = 10,
    min_item_interactions: Annotated[
        int, typer.Option(min=1, help="Prune items that have fewer.")
    ] = 1,
    min_attribute_items: Annotated[
        int, typer.Option(min=1, help="Drop attributes that fewer items hold.")
    ] = 10,
    max_attributes: Annotated[
        int | None, typer.Option(min=1, help="Keep only so many of the commonest attributes.")
    ] = None,
    min_rating: Annotated[
        float | None, typer.Option(help="Drop lower ratings. The thesis counts every review.")
    ] = None,
    synonyms: Annotated[
        Path | None, typer.Option(help="A table of attribute and synonym; no synonym drops it.")
    ] = None,
    parents: Annotated[
        Path | None, typer.Option(help="A table of attribute and parent; parents become facets.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Decides the split.")] = 0,
    force: Annotated[bool, typer.Option("--force", help="Replace the files in --out.")] = False,
) -> None:
    """Turn a published data set into items.csv and a 7:2:1 split, as the EAR thesis does."""
    from earmark.datasets.prepare import Preparation, prepare
    from earmark.datasets.sources import SOURCES

    how = Preparation(
        min_user_interactions,
        min_item_interactions,
        min_attribute_items,
        max_attributes,
        min_rating,
        synonyms,
        parents,
        seed,
    )
    typer.echo(f"Terms: {SOURCES[name].terms}\n")
    for sentence in prepare(name, download, out, how, force):
        typer.echo(sentence)
    typer.echo(f"Wrote {out}.")
