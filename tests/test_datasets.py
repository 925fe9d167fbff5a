import json
import shutil
from pathlib import Path

import polars as pl
import pytest
import typer
from typer.testing import CliRunner

from earmark.catalog.files import read_interactions, read_items
from earmark.cli.data import DataSet, data
from earmark.datasets.sources import SOURCES
from earmark.errors import InputError

PARTS = ("train", "valid", "test")
BUSINESSES = "yelp_academic_dataset_business.json"
REVIEWS = "yelp_academic_dataset_review.json"


def run(*arguments):
    app = typer.Typer()
    app.command()(data)
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def table(folder, name):
    return pl.read_csv(folder / f"{name}.csv", infer_schema=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def yelp(write):
    """Twenty businesses that ten users each reviewed, and one of each thing that pruning drops."""
    kinds = ["Wine Bars, Pizza", "Pubs, pizza, Beer"]
    businesses = [
        {"business_id": f"b{at}", "name": f"Place, {at}", "stars": 4.5, "categories": kinds[at % 2]}
        for at in range(20)
    ]
    businesses[0]["categories"] += ", Rare"
    businesses += [
        {"business_id": "bare", "name": "Bare", "categories": None},
        {"business_id": "unvisited", "name": "Unvisited", "categories": "Pizza"},
    ]
    pairs = [(f"u{user}", at) for user in range(10) for at in range(20)]
    pairs += [("u0", 0), *(("casual", at) for at in [*range(9), 0, "are", "unknown"])]
    reviews = [
        {"user_id": user, "business_id": f"b{at}", "stars": 2 if at == 3 else 5, "text": "a\nb"}
        for user, at in pairs
    ]
    write("\n".join(map(json.dumps, businesses)), f"raw/yelp/{BUSINESSES}")
    return write("\n".join(map(json.dumps, reviews)) + "\n\n", f"raw/yelp/{REVIEWS}").parent


def test_yelp_is_pruned_and_split(yelp, tmp_path):
    out = tmp_path / "out"
    output = run("yelp", yelp, "--out", out)
    assert "no redistribution" in output
    assert "no redistribution" in (out / "SOURCE.txt").read_text()
    catalog, _ = read_items(out / "items.csv")
    assert catalog.names == [f"Place, {at}" for at in range(20)]
    assert set(catalog.facets[0].values) == {"Wine Bars", "Pizza", "Pubs", "Beer"}
    parts = [table(out, part) for part in PARTS]
    assert [part["user_id"].value_counts()["count"].to_list() for part in parts] == [
        [14] * 10,
        [4] * 10,
        [2] * 10,
    ]
    assert pl.concat(parts).n_unique() == 200


def test_synonyms_merge_before_the_cut_off_and_parents_become_facets(yelp, write, tmp_path):
    synonyms = write("attribute,synonym\nwine bars,Pubs\nPubs,Bars\nBeer,\n", "synonyms.csv")
    parents = write("Attribute;Parent\nbars;nightlife\n", "parents.csv")
    flags = ["--synonyms", synonyms, "--parents", parents, "--min-attribute-items", 15]
    run("yelp", yelp, "--out", tmp_path / "out", *flags)
    catalog, _ = read_items(tmp_path / "out/items.csv")
    assert catalog.attributes.ids == ["nightlife:Bars", "other:Pizza"]
    assert catalog.sizes.tolist() == [2] * 20


def test_the_other_cut_offs(yelp, tmp_path):
    run("yelp", yelp, "--out", tmp_path / "out", "--max-attributes", 1, "--min-rating", 4)
    items = table(tmp_path / "out", "items")
    assert set(items["category"]) == {"Pizza"}
    assert len(items) == 19 and "b3" not in items["item_id"]


def test_an_archive_gives_the_same_files_as_its_folder(yelp, tmp_path):
    run("yelp", yelp, "--out", tmp_path / "expected")
    tar = shutil.make_archive(tmp_path / "outer/yelp", "gztar", yelp.parent)
    downloads = [
        yelp.parent,
        tar,
        shutil.make_archive(tmp_path / "yelp", "zip", yelp.parent),
        shutil.make_archive(tmp_path / "nested", "zip", Path(tar).parent),
    ]
    for download in downloads:
        run("yelp", download, "--out", tmp_path / "out", "--force")
        assert contents(tmp_path / "out") == contents(tmp_path / "expected")
    run("yelp", yelp, "--out", tmp_path / "out", "--force", "--seed", 1)
    assert not table(tmp_path / "out", "test").equals(table(tmp_path / "expected", "test"))


def test_nothing_is_overwritten_unasked(yelp, write, tmp_path):
    mine = write("mine", "out/items.csv")
    with pytest.raises(InputError, match="--force"):
        run("yelp", yelp, "--out", mine.parent)
    assert contents(mine.parent) == {"items.csv": b"mine"}


def test_bad_input_gets_one_message_and_writes_nothing(yelp, write, tmp_path):
    twice = write("attribute,parent\nPizza,food\npizza,drink\n", "twice.csv")
    for arguments, message in [
        (["lastfm", yelp], "holds no artists.dat"),
        (["yelp", tmp_path / "none"], "does not exist"),
        (["yelp", twice], "cannot be read as a folder, a zip or a tar"),
        (["yelp", yelp, "--parents", twice], "row 3: 'pizza' has two entries"),
        (["yelp", yelp, "--synonyms", twice], "must name 'attribute' and 'synonym'"),
        (["yelp", yelp, "--min-user-interactions", 21], "left after pruning"),
        (["yelp", yelp, "--min-item-interactions", 12], "left after pruning"),
        (["yelp", yelp, "--min-rating", 6], "left after pruning"),
    ]:
        with pytest.raises(InputError, match=message):
            run(*arguments, "--out", tmp_path / "out")
    (yelp / REVIEWS).write_text('\n{"user_id": "u"}')
    with pytest.raises(InputError, match="line 2: expected an object with user_id, business_id"):
        run("yelp", yelp, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_every_source_is_offered():
    assert set(DataSet) == set(SOURCES)


@pytest.mark.parametrize(
    ("name", "folder", "item", "attribute"),
    [
        ("lastfm", "hetrec-raw", "Björk", "tag:icelandic"),
        ("movielens", "movielens-raw", "Toy Story (1995)", "genre:Animation"),
    ],
)
def test_published_files(data_dir, tmp_path, name, folder, item, attribute):
    assert "commercial" in run(name, data_dir / folder, "--out", tmp_path).lower()
    catalog, _ = read_items(tmp_path / "items.csv")
    assert catalog.attributes.row(attribute) in catalog.held_by(catalog.names.index(item))
    assert catalog.sizes.min() > 0
    rows = pl.concat(table(tmp_path, part) for part in PARTS)
    assert rows["user_id"].value_counts()["count"].min() >= 10
    assert rows.n_unique() == len(rows)
    sizes = [len(read_interactions(tmp_path / f"{part}.csv", catalog)[0]) for part in PARTS]
    assert [size / len(rows) for size in sizes] == pytest.approx([0.7, 0.2, 0.1], abs=0.002)
