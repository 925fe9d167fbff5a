import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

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
