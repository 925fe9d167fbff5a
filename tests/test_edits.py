from dataclasses import replace
from functools import cached_property

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.catalog.catalog import Catalog, Facet
from earmark.catalog.edits import Delete, Hide, Put, edited
from earmark.errors import RequestError
from tests.tables import catalog_of

BASE = catalog_of({"a": ["colour:Red", "tag:x", "tag:y"], "b": ["colour:blue"]}, [5, 15])


def held(catalog, key):
    return {catalog.attributes.ids[one] for one in catalog.held_by(catalog.items.row(key))}


def everything(catalog):
    return (
        catalog.items.ids,
        catalog.names,
        catalog.facets,
        catalog.attributes.ids,
        catalog.facet_of.tolist(),
        catalog.matrix.toarray().tolist(),
        catalog.hidden.tolist(),
        np.nan_to_num(catalog.numbers["price"], nan=-1).tolist(),
        catalog.details,
        catalog.deleted,
    )


def test_a_put_matches_known_spellings_and_adds_new_ones():
    put = Put("c", "C", {" COLOUR": ["red "], "tag": ["z", ""], "price": ["20"], "fit": ["slim"]})
    catalog = edited(BASE, [put])
    assert held(catalog, "c") == {"colour:Red", "tag:z", "price:20 or more", "fit:slim"}
    assert catalog.numbers["price"].tolist() == [5, 15, 20]
    assert held(catalog, "a") == held(BASE, "a")
    assert len(BASE) == 2


def test_a_put_replaces_the_whole_item():
    catalog = edited(BASE, [Put("a", "New", {"colour": ["red", "blue"]})])
    assert (catalog.names[0], held(catalog, "a")) == ("New", {"colour:Red", "colour:blue"})
    assert np.isnan(catalog.numbers["price"][0])
    assert catalog.find_facet("colour").kind == "multi"


@pytest.mark.parametrize(
    ("edits", "hidden"),
    [
        ([Hide("a", True), Put("a", "A", {})], True),
        ([Hide("a", True), Hide("a", False)], False),
        ([Delete("a"), Hide("a", False)], True),
        ([Delete("a"), Put("a", "A", {})], False),
    ],
)
def test_what_hides_and_what_shows(edits, hidden):
    assert edited(BASE, edits).hidden.tolist() == [hidden, False]


@pytest.mark.parametrize("values", [["cheap"], ["nan"], [1, 2], [True]])
def test_a_numeric_facet_takes_one_number(values):
    with pytest.raises(RequestError, match="'price' is numeric"):
        edited(BASE, [Put("a", "A", {"price": values})])


def test_an_edit_that_changes_no_attribute_keeps_the_matrix():
    repriced = Put("b", "Renamed", {"colour": ["BLUE"], "price": [16]}, {"url": "/b"})
    catalog = edited(BASE, [Hide("a", True), Delete("b"), repriced])
    assert catalog.matrix is BASE.matrix and catalog.attributes is BASE.attributes
    assert (catalog.names[1], catalog.numbers["price"][1]) == ("Renamed", 16)
    assert (BASE.names[1], BASE.numbers["price"][1], BASE.hidden.any()) == ("B", 15, False)


@pytest.mark.parametrize("pieces", [[[0, 1, 2]], [[0], [1], [2]]])
def test_a_flag_that_gets_a_third_value_is_an_ordinary_facet(pieces):
    both = np.arange(2)
    catalog = Catalog.build("ab", "AB", [(Facet("ve:gan", "flag", ("Y", "N")), both, both)])
    puts = [
        Put(key, key, {"ve:gan": [value]})
        for key, value in zip("cde", [True, "a:b", True], strict=True)
    ]
    for piece in pieces:
        catalog = edited(catalog, [puts[at] for at in piece])
    assert catalog.facets == (Facet("ve:gan", "single", ("Y", "N", "a:b", "yes")),)
    assert [held(catalog, key) for key in "cde"] == [{"ve:gan:Y"}, {"ve:gan:a:b"}, {"ve:gan:yes"}]


keys = st.sampled_from("abcd")
words = st.lists(st.sampled_from(["red", "RED", "x", "new"]), max_size=2)
facets = st.fixed_dictionaries(
    {}, optional={"colour": words, "fit": words, "price": st.tuples(st.integers(0, 30))}
)
details = st.fixed_dictionaries({}, optional={"url": st.just("https://example.com")})
an_edit = st.one_of(
    st.builds(Put, keys, keys, facets, details),
    st.builds(Hide, keys, st.booleans()),
    st.builds(Delete, keys),
)


@given(st.lists(an_edit, max_size=6))
def test_a_log_gives_the_same_catalogue_in_one_piece_or_in_many(edits):
    stepwise = BASE
    for edit in edits:
        stepwise = edited(stepwise, [edit])
    assert everything(stepwise) == everything(edited(BASE, edits))


@given(st.lists(an_edit, max_size=4))
def test_nothing_that_a_catalogue_has_cached_outlives_its_truth(edits):
    def cached(catalog):
        masks = [catalog.holds(one) for one in range(len(catalog.attributes))]
        names = [name for name, one in vars(Catalog).items() if isinstance(one, cached_property)]
        return str([masks, catalog.by_attribute.toarray(), [getattr(catalog, n) for n in names]])

    catalog = replace(BASE)
    for edit in edits:
        cached(catalog)
        catalog = edited(catalog, [edit])
        assert cached(catalog) == cached(replace(catalog))
        assert catalog.matrix.has_canonical_format and catalog.matrix.indices.dtype == np.int32
