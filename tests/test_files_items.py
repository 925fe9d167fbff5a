import csv
import io
import json
import re
import subprocess
import sys
from dataclasses import fields

import numpy as np
import polars as pl
import pytest
import typer
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from earmark.catalog.files import FileOptions, read_items
from earmark.catalog.reading.ranges import range_facet
from earmark.cli.files import with_file_options
from earmark.errors import InputError

HEADER = ["sku", "title", "colour", "tags", "price", "vegan", "description"]
ROWS = [
    ["007", "Crème brûlée", "Gold", "sweet|cold", 6.5, False, 'Custard, "burnt"\non top'],
    ["7", "Dal", "Gold", "hot", 12.25, True, "Lentils"],
    ["A9", "Feast", "Red", "hot|sweet", 1250.0, False, "Everything"],
    ["B2", "Salad", "Green", "cold", 9.0, True, "Leaves"],
]
SHOP = {
    "007": {"colour:Gold", "tags:sweet", "tags:cold", "price:under 10", "vegan:false"},
    "7": {"colour:Gold", "tags:hot", "price:10 or more", "vegan:true"},
    "A9": {"colour:Red", "tags:hot", "tags:sweet", "price:10 or more", "vegan:false"},
    "B2": {"colour:Green", "tags:cold", "price:under 10", "vegan:true"},
}


def held(catalog):
    return {
        item: {catalog.attributes.ids[a] for a in catalog.held_by(row)}
        for row, item in enumerate(catalog.items)
    }


def delimited(rows, **dialect):
    text = io.StringIO()
    cells = [[str(c).lower() if isinstance(c, bool) else c for c in row] for row in rows]
    csv.writer(text, lineterminator="\n", **dialect).writerows(cells)
    return text.getvalue()


def assert_is_the_shop(catalog):
    assert held(catalog) == SHOP
    assert catalog.names == [row[1] for row in ROWS]
    assert [facet.kind for facet in catalog.facets] == ["single", "multi", "range", "flag"]
    assert catalog.numbers["price"].tolist() == [6.5, 12.25, 1250, 9]
    assert catalog.details == {"description": [row[6] for row in ROWS]}


@pytest.fixture
def column(write):
    """Read a file of ids and one more column."""

    def column(cells, name="x", separator=",", **options):
        rows = [["id", name], *([f"i{at}", cell] for at, cell in enumerate(cells))]
        return read_items(write(delimited(rows, delimiter=separator)), FileOptions(**options))[0]

    return column


CLEAN = delimited([HEADER, *ROWS])
SEMICOLONS = delimited([HEADER, *ROWS], delimiter=";")
SAVED = {
    "clean": CLEAN,
    "tabs": delimited([HEADER, *ROWS], delimiter="\t"),
    "bars": delimited([HEADER, *ROWS], delimiter="|"),
    "semicolons": SEMICOLONS,
    "decimal commas": re.sub(r"(\d)\.(\d)", r"\1,\2", SEMICOLONS).replace("1250", "1.250"),
    "byte-order mark": "\ufeff" + delimited([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Products, spring\nTitle,Our export\n\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\nA9", "\n\n  \n,,,,,,\nA9") + "\n,,,\n",
    "spaces": SEMICOLONS.replace(";", " ; ").replace("\nA9", " \n A9"),
    "header case": CLEAN.replace("sku,title", "SKU,Product Title"),
    "trailing separator": delimited([[*row, ""] for row in [HEADER, *ROWS]]),
    "index column": delimited([[at or "", *row] for at, row in enumerate([HEADER, *ROWS])]),
    "totals": CLEAN + "Total,,,,1277.75,,\n",
    "comment": CLEAN.replace("\nA9", "\n# seasonal\nA9"),
    "header again": CLEAN.replace("\nA9", "\n" + ",".join(HEADER) + "\nA9"),
    "comma lists": delimited([HEADER, *([*r[:3], r[3].replace("|", ", "), *r[4:]] for r in ROWS)]),
    "python lists": delimited([HEADER, *([*r[:3], r[3].split("|"), *r[4:]] for r in ROWS)]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_same_catalogue(write, form):
    assert_is_the_shop(read_items(write(SAVED[form]))[0])


def records():
    return [dict(zip(HEADER, row, strict=True)) | {"tags": row[3].split("|")} for row in ROWS]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, records())),
        json.dumps(records(), indent=2),
        "\n".join(
            json.dumps({"SKU" if at else "sku": row.pop("sku"), "attributes": row})
            for at, row in enumerate(records())
        ),
    ],
    ids=["lines", "array", "nested"],
)
def test_json(write, text):
    assert_is_the_shop(read_items(write(text, "items.jsonl"))[0])


def test_parquet(tmp_path):
    pl.DataFrame(records()).write_parquet(tmp_path / "items [1].parquet")
    assert_is_the_shop(read_items(tmp_path / "items [1].parquet")[0])


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 1, row)
    return path


def test_a_workbook_is_read_from_the_sheet_that_holds_items(tmp_path):
    path = workbook(
        tmp_path / "shop.xlsx",
        Blank=[],
        Notes=[["Read me", "first"], ["a", "b"]],
        Stock=[[], ["Spring range"], [], HEADER, *ROWS, [None, "no id"]],
    )
    catalog, notes = read_items(path)
    assert_is_the_shop(catalog)
    assert "Left out 1 row (9): no sku." in notes
    with pytest.raises(InputError, match="--sheet names 'Old', but the sheets are 'Blank'"):
        read_items(path, FileOptions(sheet="Old"))


def test_recbole_declares_its_columns(write):
    text = (
        "item_id:token\tmovie_title:token_seq\tbrand:token\tclass:token_seq\tprice:float\n"
        '1\t"Toy" Story\t31\tAnimation Comedy\t1.125\n2\tHeat\t32\tAction\t9\n'
    )
    catalog, _ = read_items(write(text, "ml.item"))
    assert catalog.names == ['"Toy" Story', "Heat"]
    assert held(catalog)["1"] == {"brand:31", "class:Animation", "class:Comedy", "price:under 5"}


def test_ids_stay_as_written_in_typed_formats(write, tmp_path):
    book = workbook(tmp_path / "a.xlsx", S=[["id"], [12], [4006381333931], ["007"], [1.5]])
    assert read_items(book)[0].items.ids == ["12", "4006381333931", "007", "1.5"]
    lines = '{"id": 12345678901234567890123}\n{"id": 1.50}\n{"id": "01"}\n{"id": 1}'
    ids = read_items(write(lines, "a.jsonl"))[0].items.ids
    assert ids == ["12345678901234567890123", "1.50", "01", "1"]
    for stored, ids in (([2**62 + 1, 3], [str(2**62 + 1), "3"]), ([1.0, None, 20.0], ["1", "20"])):
        pl.DataFrame({"id": stored}).write_parquet(tmp_path / "a.parquet")
        assert read_items(tmp_path / "a.parquet")[0].items.ids == ids


def test_a_stored_number_is_not_subject_to_the_decimal_flag(tmp_path):
    book = workbook(tmp_path / "a.xlsx", S=[["id", "a", "b"], [1, 1.125, "1.125"], [2, 3, "3"]])
    with pytest.raises(InputError, match=r"row 2: in 'b'.*--decimal"):
        read_items(book)
    numbers = read_items(book, FileOptions(decimal=","))[0].numbers
    assert (numbers["a"][0], numbers["b"][0]) == (1.125, 1125)


def test_values_match_without_case_and_keep_their_commonest_spelling(column):
    catalog = column(
        ["RED", "Red", " Red ", "red", "Cafe\u0301", "Café", "Men’s", "men's", "men's"]
    )
    assert catalog.facets[0].values == ("Red", "Café", "men's")


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "None", "null", "nan", "true"],
        ["Portland, OR", "Salem, OR", "Paris"],
        ["below $15", "$15-$30", "over $50"],
        ["00501", "10001", "94103"],
        ["80s", "90s"],
        ["S", "M", "38", "40"],
        ["512 GB", "1 TB"],
        ["F"],
        ["=1+1", "<b>x</b>"],
    ],
)
def test_values_stay_text(column, cells):
    (facet,) = column(cells).facets
    assert (facet.kind, facet.values) == ("single", tuple(cells))


def test_commas_split_where_the_parts_recur_or_a_flag_says(column):
    cells = ["wool, silk", "wool", "silk, linen", "linen"]
    assert column(cells).facets[0].values == ("wool", "silk", "linen")
    assert column(cells, facet_column=("X",)).facets[0].values == tuple(cells)
    assert column(["a, b", "c, d"], list_column=("x",)).facets[0].values == ("a", "b", "c", "d")
    assert column(["a>b", "c"], list_separator=">").facets[0].values == ("a", "b", "c")
    assert column(["38|39", "40", "41", "42", "43"]).facets[0].kind == "multi"


@pytest.mark.parametrize(
    ("cells", "values", "expected"),
    [
        (["No", "Yes", "yes", "Yes", ""], ("Yes", "No"), ["No", "Yes", "Yes", "Yes", None]),
        (["0", "1"], ("1", "0"), ["0", "1"]),
        (["x", "", "x"], ("x", "no"), ["x", "no", "x"]),
        (["Y", "TRUE", "TRUE", "n"], ("TRUE", "n"), ["TRUE", "TRUE", "TRUE", "n"]),
    ],
)
def test_yes_or_no(column, cells, values, expected):
    catalog = column(cells)
    assert (catalog.facets[0].kind, catalog.facets[0].values) == ("flag", values)
    assert list(held(catalog).values()) == [{f"x:{v}"} if v else set() for v in expected]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,234.50", "2,000", "3"], ",", [1234.5, 2000, 3]),
        (["1.234,50", "2.000", "3"], ";", [1234.5, 2000, 3]),
        (["1\u00a0234,5", "0,125"], ";", [1234.5, 0.125]),
        (["1.125", "2.250"], ",", [1.125, 2.25]),
        (["$5", "$1,200.00", "-$2", "($3)"], ",", [5, 1200, -2, -3]),
        (["12,99 €", "5 €"], ";", [12.99, 5]),
        (["2kg", "3.5 KG", "1e2"], ",", [2, 3.5, 100]),
        (["−4", "4-", "１２"], ",", [-4, -4, 12]),
        (["1", "2", "3", "n/a", "inf", "#DIV/0!", "ask us"], ",", [1, 2, 3, *[np.nan] * 4]),
    ],
)
def test_numbers_as_people_write_them(column, cells, separator, expected):
    np.testing.assert_array_equal(column(cells, separator=separator).numbers["x"], expected)


def test_an_ambiguous_number_names_its_row_and_the_flag(column, write):
    for cells, separator in ((["5", "1,250"], ","), (["5", "1.250"], ";")):
        with pytest.raises(InputError, match=r"file.csv, row 3: in 'x'.*'1.250'.*--decimal"):
            column(cells, separator=separator)
    with pytest.raises(InputError, match="--decimal"):
        read_items(write("id\tprice\tkg\na\t1.250\t2,5\n"))
    with pytest.raises(InputError, match="--decimal"):
        read_items(write("id:token\tprice:float\tkg:float\na\t1.250\t2,5\n", "a.item"))
    assert column(["5", "1,250"], decimal=".").numbers["x"].tolist() == [5, 1250]
    assert column(["5", "1,250"], decimal=",").numbers["x"].tolist() == [5, 1.25]


def test_ranges_read_well(column):
    prices = column([f"${cents / 100:.2f}" for cents in range(199, 10_000, 100)]).facets[0]
    assert prices.values == (
        "under $20",
        "$20 to under $40",
        "$40 to under $60",
        "$60 to under $80",
        "$80 or more",
    )
    assert column([1, 2, 3, 4] * 2).facets[0].values == ("1 or less", "2", "3", "4 or more")
    assert column(range(1970, 2020)).facets[0].values[:2] == ("under 1980", "1980 to 1989")


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=60)
    | st.lists(st.integers(-20, 20) | st.just(0), min_size=1, max_size=60)
)
def test_ranges_are_ordered_distinct_and_none_is_empty(numbers):
    facet = range_facet("x", np.array(numbers, np.float64))
    assert list(facet.edges) == sorted(set(facet.edges))
    assert len(set(facet.values)) == len(facet.edges) + 1
    used = {facet.value_of(number) for number in numbers}
    assert used == set(facet.values) or len(set(numbers)) == 1


def test_prose_links_dates_and_codes_are_never_questions(write):
    header = ["id", "Body (HTML)", "page", "shot", "story", "added", "ean", "maker", "kind"]
    rows = [
        [
            at,
            "Nice",
            f"https://example.com/{at}",
            f"https://example.com/{at}.jpg|https://example.com/b.jpg",
            f"This is the long story of how item {at} came about",
            f"2024-01-{at % 9 + 1:02}",
            4006381333900 + at,
            f"maker {at}",
            "ab"[at % 2],
        ]
        for at in range(40)
    ]
    path = write(delimited([header, *rows]))
    catalog, notes = read_items(path)
    assert [facet.name for facet in catalog.facets] == ["kind"]
    assert set(catalog.details) == {"description", "url", "image", "story", "added", "ean", "maker"}
    assert catalog.details["image"][3] == "https://example.com/3.jpg"
    assert all(any(note.startswith(f"{name}: ") for note in notes) for name in header)

    options = FileOptions(facet_column=("maker",), display_column=("kind",), ignore_column=("EAN",))
    catalog, _ = read_items(path, options)
    assert [facet.name for facet in catalog.facets] == ["maker"]
    assert "kind" in catalog.details and "ean" not in catalog.details


def test_private_columns_are_left_out_unless_asked_for(write):
    path = write("id,cost,Cost per item,supplierName,Internal notes\na,9,4,Acme,late\n")
    catalog, _ = read_items(path)
    assert ([facet.name for facet in catalog.facets], catalog.details) == (["cost"], {})
    catalog, _ = read_items(path, FileOptions(facet_column=("suppliername",)))
    assert "supplierName:Acme" in catalog.attributes


def test_an_item_called_sum_is_not_a_row_of_totals(write):
    assert read_items(write("name,kind,price\nAdd,op,1\nSum,op,2\n"))[0].names == ["Add", "Sum"]


def test_rows_that_share_an_id_are_one_item(write):
    text = "id,name,size,price\na,Tee,S,10\nb,Cap,M,30\na,,M,12\na,TEE,S,10\n"
    catalog, notes = read_items(write(text))
    assert catalog.names == ["Tee", "Cap"]
    assert held(catalog)["a"] == {"size:S", "size:M", "price:under 20"}
    assert any(note.startswith("Merged 2 rows (4, 5)") for note in notes)
    assert any(note.startswith("price: in 1 row (4) it differs") for note in notes)


def test_one_id_for_two_names_is_refused(write):
    with pytest.raises(InputError, match="row 4: the id 'a' is 'Cap' here and 'Tee' in row 2"):
        read_items(write("id,name\na,Tee\nb,Hat\na,Cap\n"))


def test_items_without_attributes_are_kept(write):
    catalog, notes = read_items(write("id,name,colour\na,Tee,red\nb,,\nc,Cap\n"))
    assert held(catalog) == {"a": {"colour:red"}, "b": set(), "c": set()}
    assert catalog.names == ["Tee", "b", "Cap"]
    assert "Kept 2 items with no attribute ('b', 'c')." in notes
    assert read_items(write("id\na\nb\n"))[0].matrix.shape == (2, 0)


def test_other_columns_stand_in_for_ids(write):
    assert read_items(write("Dish,heat\nDal,hot\n"))[0].items.ids == ["Dal"]
    assert read_items(write("plantId,name\n4,Fern\n"))[0].items.ids == ["4"]
    path = write("ref,label,type\n1,Tee,Product\n2,Cut,Service\n")
    with pytest.raises(InputError, match="--id-column; the columns are 'ref', 'label', 'type'"):
        read_items(path)
    catalog, _ = read_items(path, FileOptions(id_column="REF", name_column="label"))
    assert (catalog.items.ids, catalog.names) == (["1", "2"], ["Tee", "Cut"])


def test_flags_settle_encoding_quotes_separator_and_header(write):
    for encoding in ("cp1252", "utf-16"):
        path = write(CLEAN.encode(encoding))
        assert_is_the_shop(read_items(path, FileOptions(encoding=encoding))[0])
    path = write('id:name\nid:name\n1:"Weird Al" Yankovic\n')
    options = FileOptions(separator=":", quote="none", header_row=2)
    assert read_items(path, options)[0].names == ['"Weird Al" Yankovic']
    assert read_items(write('id,name\n1,12" pizza\n2,9" pie\n'))[0].names == ['12" pizza', '9" pie']


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv is empty"),
        ("a.csv", "id,name\n", "no rows below the header"),
        ("a.csv", b"id,name\n" + b"1,a\n" * 5000 + b"2,\xe9\n", "line 5002: .*--encoding"),
        ("a.csv", 'id,name\n1,a\n2,"b\n3,c\n', "row 3: a cell opens with .*--quote none"),
        ("a.csv", "id,name\n1,a\n\n2,b, c\n", "row 4: it has 3 cells under a header of 2"),
        ("a.csv", "id,Tag,tag \n1,a,b\n", "two columns are called 'tag'"),
        ("a.csv", "id" + ",x" * 2000, "2,001 columns; the limit is 2,000"),
        ("a.jsonl", '{"id": 1}\n{"id": }\n', "line 2, column 8: not valid JSON"),
        ("a.jsonl", '{"id": 1}\n\n3\n', "row 3: expected an object"),
        ("a.jsonl", '{"id": "\\ud83d"}', "half of a"),
        ("a.jsonl", "{}", "no columns"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.xlsx", "id,name\n", "not a readable workbook"),
        ("a.parquet", "id,name\n", "not a readable Parquet file"),
        ("a.csv.gz", "", "is an archive"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_one_message(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_items(write(content, name))


def test_a_workbook_with_a_stray_far_cell_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["id", "1"])
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="A1:XFD1048576"):
        read_items(tmp_path / "a.xlsx")


def test_a_missing_file_or_a_folder(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_items(tmp_path / "none.xlsx")
    with pytest.raises(InputError, match="is a folder"):
        read_items(tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        {"id_column": "nope"},
        {"number_column": ("colour",)},
        {"facet_column": ("tags",), "list_column": ("tags",)},
        {"encoding": "nope"},
        {"separator": "::"},
        {"quote": ","},
        {"decimal": "x"},
        {"header_row": 0},
        {"header_row": 99},
        {"event_weight": ("view",)},
    ],
)
def test_a_bad_flag_is_named(write, options):
    with pytest.raises(InputError, match="--" + next(iter(options)).replace("_", "-")):
        read_items(write(CLEAN), FileOptions(**options))


def test_a_column_to_ignore_that_is_absent_is_reported(write):
    _, notes = read_items(write(CLEAN), FileOptions(ignore_column=("prize",)))
    assert any("--ignore-column names 'prize'" in note for note in notes)


CELLS = st.text("ab1 0.,;|\"'\n\t-$[]é:#", max_size=7) | st.sampled_from(
    ["yes", "no", "n/a", "1,234", "[1]", "[1],[2]", "['a']", "http://a", "1e999", "id", "Total"]
)


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=6))
def test_any_table_gives_a_sound_catalogue_or_one_message(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(delimited([["id", "tags", "x"], *rows]), "utf-8")
    try:
        catalog, _ = read_items(path)
    except InputError as error:
        assert str(error).startswith(str(path))
        return
    assert len(catalog)
    assert set(catalog.items) <= {row[0].strip() for row in rows}
    for facet, members in zip(catalog.facets, catalog.members, strict=True):
        assert facet.kind == "multi" or catalog.matrix[:, members].sum(axis=1).max() == 1


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("lastfm/items.csv", (7_432, 33, 1)),
        ("lastfm-star/items.csv", (7_432, 8_438, 1)),
        ("books/items.csv", (17_739, 982, 22)),
        ("entree/items.csv", (676, 151, 9)),
        ("movielens-raw/movies.csv", (9_742, 20, 1)),
    ],
)
def test_real_catalogues(data_dir, file, counts):
    catalog, _ = read_items(data_dir / file)
    assert (len(catalog), len(catalog.attributes), len(catalog.facets)) == counts


def test_a_command_gets_every_option_as_a_flag():
    app, seen = typer.Typer(), []

    @app.command()
    @with_file_options
    def command(size: int = 1, *, files: FileOptions):
        seen.append((size, files))

    flags = ["--size", "2", "--list-column", "a", "--list-column", "b", "--min-rating", "4"]
    assert CliRunner().invoke(app, flags).exit_code == 0
    assert seen == [(2, FileOptions(list_column=("a", "b"), min_rating=4))]
    names = {parameter.name for parameter in typer.main.get_command(app).params}
    assert names >= {field.name for field in fields(FileOptions)}


def test_the_flags_do_not_import_polars():
    code = "import sys, earmark.cli.files; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
