"""What is particular to the thesis's strategies. tests/test_strategies.py holds what all share."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.action.thesis.policies import RECOMMEND
from earmark.arrays import largest
from earmark.catalog.edits import Put
from earmark.catalog.interactions import Interactions
from earmark.catalog.vocabulary import Vocabulary
from earmark.dialogue.actions import offered
from earmark.dialogue.requests import Opening, Plain
from earmark.errors import InputError
from earmark.simulation.batch import Batch, Cast, Stage, top_lists
from earmark.simulation.conversations import exchanges, simulate
from earmark.simulation.synthetic import planted
from earmark.simulation.user import users_for
from earmark.training.job import Job
from earmark.training.pipeline import train_bundle
from earmark.training.thesis.settings import SETTINGS
from tests.tables import catalog_of

REJECT = Plain(type="reject")


def quickly(job, name, questions="binary", **settings):
    settings = {"epochs": 2, "dimensions": 8, "reflection_step": 0.01} | settings
    if name in ("ear", "crm"):
        settings = {"conversations": 128} | settings
    return train_bundle(replace(job, questions=questions, overrides=settings), name)


@pytest.fixture(scope="module")
def job():
    """Few attributes for its items, so that lists are rejected."""
    catalog, rows = planted(1500, 200, 3000, ((4, 0), (2, 0), (8, 2.0)))
    return Job(catalog, rows.take(slice(2700)), rows.take(slice(2700, None)))


@pytest.fixture(scope="module")
def greedy(job):
    return quickly(job, "abs-greedy").engine()


def listed(state):
    return [item["id"] for item in state.said["action"]["items"]]


@pytest.mark.parametrize(
    ("name", "questions", "heed_no"),
    [
        ("ear", "binary", False),
        ("ear", "enumerated", True),
        ("crm", "auto", False),
        ("max-entropy", "binary", True),
        ("max-entropy", "enumerated", False),
        ("abs-greedy", "binary", False),
    ],
)
def test_the_batch_simulator_agrees_with_the_served_strategy(job, name, questions, heed_no):
    engine = quickly(job, name, questions, heed_no=heed_no).engine()
    catalog, served = job.catalog, engine.strategy
    strangers = replace(job.valid, users=Vocabulary(f"new {key}" for key in job.valid.users))
    rows = job.valid.take(slice(50)).joined(strangers.take(slice(10)))
    stage = Stage(catalog, job.interactions, served.taxonomy, served.fm, served.reflection, heed_no)
    batch = Batch(stage, Cast.like(catalog, job.interactions, users_for(catalog, rows)))
    played = [[] for _ in range(len(rows))]
    while len(live := batch.live):
        actions, before = served.policy(batch.situation()), batch.candidates.copy()
        batch.step(actions)
        for row, action in zip(live, actions, strict=True):
            gone = set(np.flatnonzero(before[row] & ~batch.candidates[row]))
            played[row].append(gone if action == RECOMMEND else action)

    for row, user in enumerate(users_for(catalog, rows)):
        seen = []
        for said, reply in list(exchanges(engine, user))[:-1]:
            if asked := catalog.attributes.rows(offered(said["action"])):
                seen.append(served.taxonomy.question_of[asked[0]])
            else:
                shown = catalog.items.rows(item["id"] for item in said["action"]["items"])
                seen.append(set(shown if reply.type == "reject" else ()))
        assert played[row] == seen
        assert batch.turns[row] == user.result().turns
    assert (batch.feedback == -1).sum() > 5


@given(st.integers(1, 400), st.floats(0, 1), st.integers(0, 99))
def test_top_lists_agrees_with_a_plain_sort(width, density, seed):
    random = np.random.default_rng(seed)
    scores = random.integers(50, size=(3, width)).astype(np.float32)
    allowed = random.random((3, width)) < density**3
    for found, row, mask in zip(top_lists(scores, allowed, 10), scores, allowed, strict=True):
        expected = np.flatnonzero(mask)[largest(row[mask], 10)].tolist()
        assert found.tolist() == expected + [-1] * (10 - len(expected))


def test_reinforcement_improves_on_imitation(job):
    def turns(conversations):
        engine = quickly(job, "ear", conversations=conversations).engine()
        return np.mean([one.turns for one in simulate(engine, users_for(job.catalog, job.valid))])

    assert turns(1920) < turns(0) - 0.3


def test_a_rejection_changes_only_its_own_conversation(greedy):
    opening = Opening(user_id="u1", k=50)
    first = greedy.open(opening)
    after = greedy.turn(first, REJECT)
    unreflected = greedy.open(opening.model_copy(update={"exclude_items": listed(first)}))
    assert listed(after) != listed(unreflected)
    assert listed(greedy.open(opening)) == listed(first)


def test_a_no_removes_no_candidate(job):
    engine = quickly(job, "max-entropy", boldness=1e-9).engine()
    state = engine.open(Opening(max_turns=2, k=100))
    asked = state.said["action"]["attribute"]["id"]
    items = engine.turn(state, Plain(type="no")).said["action"]["items"]
    assert any(item["misses"] == [asked] for item in items)


def test_a_strangers_likings_shape_the_list(greedy):
    assert listed(greedy.open(Opening(liked_items=["i1", "i13"]))) != listed(greedy.open(Opening()))


def test_wishes_that_no_item_meets_still_get_a_list(job):
    engine = quickly(job, "abs-greedy").engine([Put("new", "New", {"mood": ["calm"]})])
    assert listed(engine.open(Opening(attributes=["mood:calm"]))) == ["new"]
    items = engine.open(Opening(attributes=["mood:calm", "f0:v0"])).said["action"]["items"]
    assert len(items) == 10
    assert all(item["misses"] for item in items)


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("items", [{"a": ["x:1"]}, {"a": ["x:1"], "b": [], "c": ["x:1", "y:2"]}])
def test_one_interaction_is_enough_and_none_is_refused(name, items):
    catalog, zero = catalog_of(items), np.zeros(1, np.int32)
    with pytest.raises(InputError, match="learn from interactions"):
        train_bundle(Job(catalog, Interactions.empty(len(catalog))), name)
    rows = Interactions(Vocabulary(["u"]), zero, zero, np.ones(1, np.float32), len(catalog))
    engine = train_bundle(Job(catalog, rows), name).engine()
    assert simulate(engine, users_for(catalog, rows))[0].success


@pytest.mark.parametrize("setting", [{"state": "ent,mood"}, {"discount": "0"}, {"r_ask": "nan"}])
def test_a_bad_setting_is_named(job, setting):
    with pytest.raises(InputError, match=f"Bad setting '{next(iter(setting))}"):
        train_bundle(replace(job, overrides=setting), "ear")


def test_a_catalogue_without_attributes_is_refused(job):
    with pytest.raises(InputError, match="need attributes"):
        train_bundle(replace(job, catalog=catalog_of(dict.fromkeys(job.catalog.items, ()))), "ear")


def test_too_large_a_catalogue_is_refused():
    with pytest.raises(InputError, match="at most 200,000 items"):
        train_bundle(Job(*planted(200_001, 2, 10, ((2, 0),))), "ear")
