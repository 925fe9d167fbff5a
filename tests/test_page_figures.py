"""What the pages compute: twins, intervals and starters."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.catalog.edits import Hide, Put, edited
from earmark.catalog.twins import find_twins
from earmark.dialogue.requests import Opening
from earmark.store.reports import Ending
from earmark.web.figures import overview
from earmark.web.welcome import starters
from tests.tables import catalog_of

ITEMS = st.lists(st.tuples(st.sets(st.sampled_from("abcd")), st.booleans()), min_size=1)


def groups_of(catalog):
    twins = find_twins(catalog)
    return [twins.group(at).tolist() for at in range(len(twins))]


@given(ITEMS)
def test_twins_are_the_visible_items_with_equal_attributes(items):
    catalog = catalog_of({str(n): [f"tag:{t}" for t in tags] for n, (tags, _) in enumerate(items)})
    catalog = replace(catalog, hidden=np.array([hidden for _, hidden in items]))
    groups = {}
    for row, (tags, hidden) in enumerate(items):
        if not hidden:
            groups.setdefault(frozenset(tags), []).append(row)
    expected = sorted((rows for rows in groups.values() if len(rows) > 1), key=len, reverse=True)
    assert groups_of(catalog) == expected


def test_twins_follow_live_edits():
    catalog = catalog_of({"a": ["size:S"], "b": ["size:S"], "c": ["size:M"]})
    assert groups_of(edited(catalog, [Hide("a", True), Put("d", "D", {"size": ["M"]})])) == [[2, 3]]


def test_the_difference_of_two_arms_is_newcombes():
    counts = {"a": (48, 32), "b": (56, 14)}
    endings = [
        Ending(model, outcome, 2, count)
        for model, pair in counts.items()
        for outcome, count in zip(("accepted", "quit"), pair, strict=True)
    ]
    baseline, other = overview(endings, ["a", "b"])["arms"]
    assert baseline["success_gap"] is None
    assert list(other["success_gap"].values()) == pytest.approx([0.2, 0.0524, 0.3339], abs=1e-4)


def test_a_mean_has_an_interval_only_over_enough_successes():
    endings = [Ending("a", "accepted", turns, 50) for turns in (2, 4)]
    many, few = overview([*endings, Ending("retired", "accepted", 9, 2)], ["a"])["arms"]
    assert list(many["turns"].values()) == pytest.approx([3, 2.803, 3.197], abs=1e-3)
    assert (few["turns"], few["turns_gap"]) == ({"value": 9}, None)


def test_starters_come_from_each_facet_and_narrow_the_visible_items_down():
    colours = ["red"] * 3 + ["blue"] * 2 + ["green"]
    items = {
        str(n): ["kind:mug", f"colour:{colour}", f"size:{'SM'[n % 2]}"]
        for n, colour in enumerate(colours)
    }
    catalog = catalog_of(items)
    in_turn = ["colour:red", "size:S", "colour:blue", "size:M", "colour:green"]
    assert starters(catalog, Opening()) == in_turn
    assert "colour:green" not in starters(edited(catalog, [Hide("5", True)]), Opening())
    assert starters(catalog, Opening(require=["colour:blue"])) == ["size:S", "size:M"]
