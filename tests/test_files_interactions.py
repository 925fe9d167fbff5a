from datetime import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.catalog.catalog import Catalog
from earmark.catalog.files import FileOptions, read_interactions, read_items
from earmark.errors import InputError

CATALOG = Catalog.build(["a", "b", "c", "007", "1"], list("ABCDE"), [])


def listed(rows):
    return [
        (rows.users.ids[user], CATALOG.items.ids[item], weight)
        for user, item, weight in zip(rows.user_rows, rows.item_rows, rows.weights, strict=True)
    ]


@pytest.fixture
def read(write):
    def read(text, name="file.csv", **options):
        rows, notes = read_interactions(write(text, name), CATALOG, FileOptions(**options))
        return listed(rows), " ".join(notes)

    return read


@pytest.fixture
def kept(read):
    """The items left of a, b and c, in order, when they carry these cells in one more column."""

    def kept(column, cells, **options):
        lines = (f"u\t{item}\t{cell}\n" for item, cell in zip("abc", cells, strict=True))
        rows, _ = read(f"user\titem\t{column}\n" + "".join(lines), **options)
        return "".join(item for _, item, _ in rows)

    return kept


def test_ids_stay_text_and_repeats_count(read):
    rows, _ = read("Export\n\nCustomer ID;SKU\n01; 007\n1;007\n\n01;007\nNA;a\n")
    assert rows == [("01", "007", 1), ("1", "007", 1), ("01", "007", 1), ("NA", "a", 1)]


def test_rows_left_out_are_numbered_with_their_cause(read):
    rows, notes = read("userId,movieId\nu,a\n,a\nu,\nu,zz\nu,7\n")
    assert rows == [("u", "a", 1)]
    assert "kept 1 of 5 rows" in notes
    assert "Left out 1 row (3): no userId. Left out 1 row (4): no movieId." in notes
    assert "Left out 2 rows (5, 6): the catalogue has no such item ('zz', '7')" in notes
    assert "leading zeros" in notes


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["5", "3", "3.5"], "ac"),
        (["4,5", "1", ""], "ac"),
        (["10", "5", "7"], "ac"),
        (["100", "69", "70"], "ac"),
        (["1", "-1", "0"], "a"),
        (["no", "yes", "no"], "b"),
    ],
)
def test_a_low_rating_is_not_a_liking(kept, cells, expected):
    assert kept("rating", cells) == expected


def test_the_least_rating_can_be_set(kept):
    assert kept("note", ["1", "2", "3"], rating_column="note", min_rating=2) == "bc"
    assert kept("rating", ["1", "2", "3"], ignore_column=("rating",)) == "abc"


def test_events_and_weights_multiply(read):
    text = "user,item,event,qty\nu,a,View,2\nu,b,purchase,\nu,c,Refund,-1\nu,c,gift,3\nu,a,buy,0\n"
    rows, notes = read(text)
    assert rows == [("u", "a", 0.5), ("u", "b", 1), ("u", "c", 3)]
    assert "1 row (4): an event that is no liking" in notes
    assert "1 row (6): its qty is not above zero" in notes
    assert "'gift'" in notes
    rows, _ = read(text, event_weight=("view=0", "Gift=2"))
    assert rows == [("u", "b", 1), ("u", "c", 6)]


@pytest.mark.parametrize(
    "cells",
    [
        ["1700000000", "999999999", "1600000000.5"],
        ["2024-03-01", "2023-12-31T23:00:00", "2024-01-01 08:00"],
        ["2024-01-01T08:00:00Z", "2024-01-01T09:00:00+05:30", "2024-01-01 07:00:00.5 UTC"],
        ["2024-01-01 03:00:00 -0500", "2024-01-01 06:00:00 +0000", "2024-01-01 07:00:00 +0000"],
        ["01/03/2024", "02/01/2024", "13/01/2024"],
        ["3/1/24 1:00 PM", "1/13/24 9:00 AM", "3/1/24 11:00 AM"],
        ["01.03.2024", "02.01.2024", "03.02.2024"],
        ["1 Mar 2024", "January 2, 2024", "03-Feb-2024"],
        ["2024-03-01", "", "2024-01-01"],
    ],
)
def test_rows_are_ordered_by_time(kept, cells):
    assert kept("timestamp", cells) == "bca"


def test_an_ambiguous_date_needs_its_format(kept):
    cells = ["01/03/2024", "02/01/2024", "03/02/2024"]
    with pytest.raises(InputError, match=r"row 2: .*'01/03/2024'.*--time-format"):
        kept("date", cells)
    assert kept("date", cells, time_format="%d/%m/%Y") == "bca"
    assert kept("date", cells, time_format="%m/%d/%Y") == "abc"


@pytest.mark.parametrize(
    "text",
    [
        "id,user_id,plant_id\n1,u,a\n",
        "id,user_id,product_id,sku\n1,u,99,a\n",
        "order_id,email,Lineitem sku\n1,u,a\n",
        "user_id:token\titem_id:token\trating:float\nu\ta\t5\nu\tb\t1\n",
        "user,item,type\nu,a,purchase\nu,b,return\n",
    ],
)
def test_the_columns_are_found(read, text):
    assert read(text)[0] == [("u", "a", 1)]


def test_typed_formats(read, tmp_path):
    times = [datetime(2024, 2, 1), datetime(2024, 1, 1, 9, 30)]
    frame = pl.DataFrame({"user": [10, 20], "item": [1, 1], "weight": [1.125, 2], "time": times})
    frame.write_parquet(tmp_path / "a.parquet")
    frame.write_excel(tmp_path / "a.xlsx")
    frame.write_ndjson(tmp_path / "a.jsonl")
    for path in tmp_path.iterdir():
        assert listed(read_interactions(path, CATALOG)[0]) == [("20", "1", 2), ("10", "1", 1.125)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,item\nu,a\n", "--user-column; the columns are 'who', 'item'"),
        ("user,what\nu,a\n", "--item-column"),
        ("user,item\nu,x\n", "no such item .'x'.*ids look like 'a'"),
        ("user,item\nu,\n,a\n", "no row is a liking"),
        ("user,item,rating\nu,a,2\n", "no row is a liking.*--min-rating"),
        ("user,item,rating\nu,a,4\nu,a,good\n", "row 3: 'good' in 'rating' is not a number"),
        ("user,item,score\nu,a,400\n", "row 2: .*no usual scale"),
        ("user,item,weight\nu,a,1e40\n", "row 2: .*above the limit"),
        ("user,item,time\nu,a,noon\n", "row 2: 'noon'.*--time-format"),
    ],
)
def test_a_bad_file_gets_one_message(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["1", "01", "u"]),
            st.sampled_from(["a", "007", "7"]),
            st.integers(1, 5),
            st.integers(0, 3),
            st.integers(0, 4),
        ),
        max_size=12,
    )
)
def test_it_agrees_with_a_plain_loop(tmp_path_factory, rows):
    rows = [("u", "b", 5, 1, 2), *rows]
    path = tmp_path_factory.getbasetemp() / "loop.csv"
    lines = (",".join(map(str, row)) for row in rows)
    path.write_text("\n".join(["user,item,rating,count,time", *lines]))
    expected = [
        (user, item, count)
        for user, item, rating, count, _ in sorted(rows, key=lambda row: row[4])
        if item != "7" and rating >= 4 and count
    ]
    assert listed(read_interactions(path, CATALOG)[0]) == expected


def test_movielens_works_as_published(data_dir):
    catalog, _ = read_items(data_dir / "movielens-raw/movies.csv")
    rows, _ = read_interactions(data_dir / "movielens-raw/ratings.csv", catalog)
    ratings = pl.read_csv(data_dir / "movielens-raw/ratings.csv").filter(pl.col("rating") >= 3.5)
    movies = ratings.sort("timestamp", maintain_order=True)["movieId"].cast(pl.String).to_list()
    assert [catalog.items.ids[row] for row in rows.item_rows] == movies
