"""One suite for every strategy, with each kind of question."""

from dataclasses import replace

import pytest

from earmark.bundles import read_bundle, write_bundle
from earmark.catalog.edits import Hide, Put
from earmark.dialogue.actions import offered
from earmark.dialogue.requests import Opening, Plain, Tell
from earmark.dialogue.strategies import STRATEGIES
from earmark.simulation.conversations import exchanges, simulate
from earmark.simulation.metrics import summarise
from earmark.simulation.user import SimulatedUser, Temper, users_for
from earmark.training.pipeline import train_bundle

CASES = [(name, questions) for name in STRATEGIES for questions in ("binary", "enumerated")]


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def bundle(request, shop_job):
    name, questions = request.param
    return train_bundle(replace(shop_job, questions=questions), name)


def refuse(engine, opening):
    """Every turn of a conversation with someone who skips and rejects everything."""
    state = engine.open(opening)
    while action := state.said["action"]:
        yield action
        state = engine.turn(state, Plain(type="reject" if "items" in action else "skip"))
    assert state.said["status"] == "exhausted"


def shown(actions):
    return [item["id"] for action in actions for item in action.get("items", [])]


def test_finds_most_targets(bundle, shop_test_rows):
    results = simulate(bundle.engine(), users_for(bundle.catalog, shop_test_rows, limit=100))
    assert summarise(results)["sr15"] > 0.8


def test_a_written_bundle_holds_the_same_conversations(bundle, shop_test_rows, tmp_path):
    write_bundle(bundle, tmp_path)

    def turns(engine):
        users = users_for(bundle.catalog, shop_test_rows, limit=10)
        return [list(exchanges(engine, user)) for user in users]

    assert turns(read_bundle(tmp_path).engine()) == turns(bundle.engine())


def test_a_rebuilt_conversation_continues_identically(bundle, shop_test_rows):
    engine, other = bundle.engine(), bundle.engine()
    for user in users_for(bundle.catalog, shop_test_rows, (Temper(0.3, 0.2),), limit=10):
        opening = user.opening.model_copy(update={"k": 3})
        state = engine.open(opening)
        log = [(None, state.said)]
        while state.said["status"] == "active":
            reply = user.reply(state.said)
            rebuilt = other.turn(other.resume(opening, None, log), reply)
            state = engine.turn(state, reply)
            assert rebuilt.said == state.said
            log.append((reply, state.said))


@pytest.mark.parametrize("user_id", ["u3", "a stranger", None])
def test_hard_constraints_hold_and_nothing_comes_twice(bundle, user_id):
    catalog = bundle.catalog
    hidden = catalog.items.ids[::3]
    opening = Opening(
        user_id=user_id,
        require=["f1:v0", "f1:v1"],
        exclude=["f3:v0"],
        exclude_items=catalog.items.ids[1::3],
        max_turns=200,
        k=7,
        max_options=3,
    )
    actions = list(refuse(bundle.engine([Hide(key, True) for key in hidden]), opening))

    allowed = set()
    for row in range(2, len(catalog), 3):
        held = {catalog.attributes.ids[one] for one in catalog.held_by(row)}
        if held & {"f1:v0", "f1:v1"} and "f3:v0" not in held:
            allowed.add(catalog.items.ids[row])
    assert sorted(shown(actions)) == sorted(allowed)
    assert all(len(action.get("items", [])) <= 7 for action in actions)
    assert all(len(offered(action)) <= 3 for action in actions if action["type"] == "choose")


def test_a_new_item_with_a_new_value_can_be_found(bundle):
    engine = bundle.engine([Put("new", "New", {"f0": ["unheard of"], "mood": ["calm"]})])
    user = SimulatedUser(engine.catalog, "u1", len(engine.catalog) - 1, "seed")
    assert simulate(engine, [user])[0].success


def test_an_empty_pool_ends_the_conversation(bundle):
    engine = bundle.engine()
    assert engine.open(Opening(require=["f2:v0"], exclude=["f2:v0"])).said["status"] == "exhausted"
    state = engine.turn(engine.open(Opening(require=["f2:v0"])), Tell(avoid=["f2:v0"]))
    assert (state.said["status"], state.said["action"]) == ("exhausted", None)
    assert engine.turn(state, Plain(type="undo")).said["status"] == "active"


@pytest.mark.parametrize("name", STRATEGIES)
def test_the_seed_decides_the_bundle(name, shop_job, tmp_path):
    job = replace(shop_job, interactions=shop_job.interactions.take(slice(500)), valid=None)
    hashes = [
        write_bundle(train_bundle(replace(job, seed=seed), name), tmp_path).hash
        for seed in (1, 1, 2)
    ]
    assert hashes[0] == hashes[1] != hashes[2]
