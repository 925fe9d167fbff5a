"""Each publisher's files, read into one form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import orjson
import polars as pl

from earmark.catalog.options import FileOptions
from earmark.datasets.download import opened, read_columns
from earmark.errors import InputError


@dataclass(frozen=True)
class Raw:
    """A data set before pruning. Every column is text."""

    items: pl.DataFrame
    """`item_id`, `name`"""
    labels: pl.DataFrame
    """`item_id`, `value`: the publisher's tags, genres or categories."""
    interactions: pl.DataFrame
    """`user_id`, `item_id`, and `rating` where the publisher has one."""


@dataclass(frozen=True)
class Source:
    read: Callable[[Path], Raw]
    facet: str
    """The column that holds the attributes when they have no parents."""
    terms: str


def _lastfm(download: Path) -> Raw:
    utf8 = FileOptions(quote="none")
    artists = read_columns(download, "artists.dat", ["id", "name"], utf8)
    listened = read_columns(download, "user_artists.dat", ["userID", "artistID"], utf8)
    tagged = read_columns(download, "user_taggedartists.dat", ["artistID", "tagID"], utf8)
    latin = FileOptions(quote="none", encoding="latin-1")
    tags = read_columns(download, "tags.dat", ["tagID", "tagValue"], latin)
    return Raw(
        artists.select(item_id="id", name="name"),
        tagged.join(tags, "tagID", maintain_order="left").select(
            item_id="artistID", value="tagValue"
        ),
        listened.select(user_id="userID", item_id="artistID"),
    )


def _movielens(download: Path) -> Raw:
    movies = read_columns(download, "movies.csv", ["movieId", "title", "genres"])
    ratings = read_columns(download, "ratings.csv", ["userId", "movieId", "rating"])
    genres = movies.select(item_id="movieId", value=pl.col("genres").str.split("|"))
    return Raw(
        movies.select(item_id="movieId", name="title"),
        genres.explode("value").filter(pl.col("value") != "(no genres listed)"),
        ratings.select(user_id="userId", item_id="movieId", rating="rating"),
    )


def _yelp(download: Path) -> Raw:
    businesses = _yelp_fields(download, "business", ["business_id", "name", "categories"])
    reviews = _yelp_fields(download, "review", ["user_id", "business_id", "stars"])
    categories = businesses.select(item_id="business_id", value=pl.col("categories").str.split(","))
    return Raw(
        businesses.select(item_id="business_id", name="name"),
        categories.explode("value"),
        reviews.select(user_id="user_id", item_id="business_id", rating="stars"),
    )


def _yelp_fields(download: Path, kind: str, fields: Sequence[str]) -> pl.DataFrame:
    """Some fields of each line. The reviews' text, gigabytes of it, is never held."""
    name = f"yelp_academic_dataset_{kind}.json"
    schema = dict.fromkeys(fields, pl.String)
    batches = [pl.DataFrame(schema=schema)]
    with opened(download, name) as file:
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
        while rows := [
            _yelp_row(line, fields, f"{download}: {name}, line {number}")
            for number, line in islice(lines, 50_000)
        ]:
            batches.append(pl.DataFrame(rows, schema, orient="row"))
    return pl.concat(batches)


def _yelp_row(line: bytes, fields: Sequence[str], place: str) -> list[str | None]:
    try:
        record = orjson.loads(line)
        values = [record[field] for field in fields]
    except orjson.JSONDecodeError as error:
        raise InputError(f"{place}: not valid JSON ({error.msg}).") from None
    except (KeyError, TypeError):
        raise InputError(f"{place}: expected an object with {', '.join(fields)}.") from None
    texts = (",".join(map(str, value)) if isinstance(value, list) else value for value in values)
    return [None if text is None else str(text) for text in texts]


SOURCES = {
    "lastfm": Source(
        _lastfm,
        "tag",
        "HetRec 2011 Last.fm 2K is for non-commercial use; for other use, ask Last.fm. Cite "
        "Last.fm (http://www.lastfm.com), and optionally Cantador, Brusilovsky and Kuflik, HetRec "
        "2011. The download's readme.txt has the full terms.",
    ),
    "movielens": Source(
        _movielens,
        "genre",
        "MovieLens is for research. Commercial use needs permission from GroupLens at the "
        "University of Minnesota, whose endorsement may not be implied. Publications must cite "
        "Harper and Konstan, The MovieLens Datasets: History and Context, ACM TiiS 5(4), 2015. "
        "The download's README.txt has the full terms, and says whether it may be passed on.",
    ),
    "yelp": Source(
        _yelp,
        "category",
        "The Yelp Open Dataset is bound by the agreement that comes with the download, which "
        "allows no redistribution: do not pass these files on, and read it before any other use. "
        "This converter follows Yelp's documented format and has not been run on the real set.",
    ),
}
