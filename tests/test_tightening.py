"""Query tightening: suggestions, states, the simulated process and the served strategy."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.action.moves import Exchange
from earmark.action.suggestions import Survey, survey
from earmark.action.tightening import FEATURES, PUA, SHAPE, fixed_policy, last_pua, observe
from earmark.bundles import write_bundle
from earmark.catalog.edits import Put, edited
from earmark.catalog.files import read_interactions, read_items
from earmark.catalog.interactions import Interactions
from earmark.dialogue.actions import offered
from earmark.dialogue.bundle import Bundle
from earmark.dialogue.requests import Accept, Opening, Pick, Plain, Tell
from earmark.dialogue.strategies import Model
from earmark.errors import InputError
from earmark.estimation.fm import FactorizationMachine, untrained
from earmark.reflection.evidence import Evidence
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import summarise
from earmark.simulation.shoppers import KINDS, MOST_STAGES, USER_MODELS, draw_shoppers
from earmark.simulation.synthetic import planted
from earmark.simulation.tightening import Shop, Visit
from earmark.simulation.user import users_for
from earmark.training.job import Job
from earmark.training.pipeline import train_bundle
from tests.servers import serving
from tests.tables import catalog_of

CATALOG, ROWS = planted(900, 40, 400, [(12, 0), (5, 0), (2, 0), (30, 2.5), (4, 0), (3, 0), (6, 2)])
NO_ROWS = Interactions.empty(len(CATALOG))
FM = untrained(CATALOG)
SHOP = Shop(CATALOG, FactorizationMachine(CATALOG, FM), ROWS)
ALWAYS = np.ones(SHAPE, bool)
SKIP, REJECT = Plain(type="skip"), Plain(type="reject")


def engine_with(policy):
    model = Model({"fm": FM, "policy": {"suggest": policy}}, {})
    return Bundle("tightening", model, CATALOG, ROWS).engine()


def shoppers(count, seed=0):
    return list(draw_shoppers(CATALOG, ROWS, count, np.random.default_rng(seed)))


def listed(state):
    return [item["id"] for item in state.said["action"]["items"]]


def test_the_expected_result_size_of_a_small_query():
    colours = ["red"] * 4 + ["blue"] * 2 + ["green", "pink"]
    items = {
        f"i{at}": [f"colour:{colour}", "kind:hat", *["sale:yes"] * (at < 2)]
        for at, colour in enumerate(colours)
    }
    catalog = catalog_of(items)
    query = survey(catalog, Evidence(), k=2, max_options=2)
    menus = [([catalog.value(one) for one in m.options], m.counts) for m in query.menus]
    assert menus == [(["red", "blue"], [4, 2]), (["yes"], [2])]
    assert query.expected == (4 * 4 + 2 * 2 + 2 * 2) / 8
    assert survey(catalog, Evidence(), k=8, max_options=2).menus == ()


@given(st.integers(0, len(CATALOG.attributes) - 1), st.integers(1, 40))
def test_suggestions_match_a_plain_count(attribute, max_options):
    catalog = edited(CATALOG, [Put("new", "New", {"f0": ["new"], "f3": ["v0", "new"]})])
    evidence = Evidence().telling(catalog, [attribute], ())
    query = survey(catalog, evidence, 1, max_options)
    items = [set(catalog.held_by(row).tolist()) for row in catalog.holders(attribute)]
    counts, size = Counter(one for item in items for one in item), len(items)
    expected = {}
    for members in catalog.members:
        splitting = [one for one in members.tolist() if 0 < counts[one] < size]
        if options := sorted(splitting, key=lambda one: -counts[one])[:max_options]:
            rest = sum(item.isdisjoint(options) for item in items)
            sizes = np.array([counts[one] for one in options])
            left = (size - rest) * np.average(sizes, weights=sizes) + rest**2
            expected[tuple(options)] = left / size
    assert len(query.results) == size
    found = [expected[tuple(menu.options)] for menu in query.menus]
    assert found == pytest.approx(sorted(expected.values())[:3])
    assert query.expected == pytest.approx(found[0])


def named(trail, size=5):
    state = observe(last_pua(trail), trail, Survey(np.arange(size), (), size / 2))
    return {name: values[at] for (name, values), at in zip(FEATURES.items(), state, strict=True)}


def test_sizes_fall_in_the_bins_of_the_slides():
    sizes = [named([], size)["CRS"] for size in (19, 20, 49, 50, 99, 100)]
    assert sizes == ["small", "medium", "medium", "large", "large", "verylarge"]
    assert named([], 100)["ERS"] == "large"


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ([], "QF-execq small small mixed"),
        (["pick"], "T-acct small small accept"),
        (["skip"], "T-rejt small small reject"),
        (["tell"], "QF-execq small medium reject"),
        (["pick", "none"], "T-acct medium medium accept"),
        (["pick", "tell", "pick", "skip"], "T-rejt large large mixed"),
    ],
)
def test_the_state_follows_the_responses(outcomes, expected):
    state = named([Exchange("tighten", outcome) for outcome in outcomes])
    assert " ".join(state[name] for name in ("PUA", "FTSugg", "NStages", "UserTResp")) == expected


def test_sessions_take_every_move_of_the_process_and_no_other():
    random, moves = np.random.default_rng(0), set()
    for shopper in shoppers(150):
        steps = list(Visit(SHOP, shopper).play("AllUM", lambda _: random.random() < 0.5))
        assert steps[0].state.pua == PUA.S_GO
        assert sum(step.stages for step in steps) <= MOST_STAGES
        for step, after in pairwise(steps):
            names = PUA(step.state.pua).name, PUA(after.state.pua).name
            moves.add((names[0], bool(step.suggested), names[1]))
    choosing, results = ("QF_EXECQ", "T_ACCT"), ("R_ADD", "R_MODQ")
    assert moves == {
        *((pua, False, "QF_EXECQ") for pua in ("S_GO", "T_MODQ", "R_MODQ")),
        *((pua, True, to) for pua in choosing for to in ("T_ACCT", "T_REJT", "T_MODQ")),
        *((pua, False, to) for pua in (*choosing, "T_REJT") for to in results),
        ("R_ADD", False, "G"),
    }


def test_user_models_accept_as_often_as_their_names_say():
    visits = [Visit(SHOP, shopper) for shopper in shoppers(300)]
    rates = {}
    for model in USER_MODELS:
        sessions = [list(visit.play(model, ALWAYS.item)) for visit in visits]
        after = [steps[2:3] for steps in sessions if steps[1].suggested]
        rates[model] = np.mean([bool(step) and step[0].state.pua == PUA.T_ACCT for step in after])
    assert (rates["WillUM"], rates["UnwillUM"]) == (1, 0)
    assert rates["ModwillUM"] == pytest.approx(0.5, abs=0.08)
    assert 0.2 < rates["GUM"] < 0.8
    assert rates["AllUM"] == pytest.approx(np.mean([rates[kind] for kind in KINDS]), abs=0.08)


@given(st.integers(0, 2**32))
def test_the_served_strategy_holds_the_simulated_session(seed):
    policy = np.random.default_rng(seed).random(SHAPE) < 0.6
    (shopper,) = shoppers(1, seed)
    steps = list(Visit(SHOP, shopper).play("AllUM", policy.item))
    engine, ids = engine_with(policy), CATALOG.attributes.ids
    opening = Opening(user_id=shopper.user_id, attributes=[ids[shopper.wishes[0]]], max_turns=50)
    state, seen = engine.open(opening), 0
    for step, after in pairwise(steps):
        if step.state.pua not in (PUA.QF_EXECQ, PUA.T_ACCT, PUA.T_REJT):
            continue
        assert state.said["action"]["type"] == ("tighten" if step.suggested else "recommend")
        for _ in range(step.stages - 1):
            state = engine.turn(state, REJECT)
        evidence = state.position.context.evidence
        wish = shopper.next_wish(evidence.confirmed)
        if after.state.pua == PUA.T_ACCT:
            query = survey(CATALOG, evidence, 10, 12)
            _, picks = shopper.respond("AllUM", CATALOG, query, wish, seen)
            reply = Pick(attributes=[ids[one] for one in picks])
        elif after.state.pua == PUA.R_ADD:
            reply = Accept(item_id=CATALOG.items.ids[shopper.target])
        else:
            reply = SKIP if after.state.pua == PUA.T_REJT else Tell(want=[ids[wish]])
        state, seen = engine.turn(state, reply), seen + bool(step.suggested)
    assert (state.said["status"] == "accepted") == (steps[-1].state.pua == PUA.G)


def test_a_skip_lists_the_results_in_the_order_of_the_fm_and_rejections_go_on():
    engine = engine_with(ALWAYS)
    state = engine.open(Opening(user_id="u1", attributes=["f1:v0"], k=7))
    results = CATALOG.holders(CATALOG.attributes.row("f1:v0"))
    assert state.said["action"]["count"] == len(results)
    pages = []
    for reply in SKIP, REJECT, REJECT:
        state = engine.turn(state, reply)
        pages += listed(state)
    logits = SHOP.fm.logits(SHOP.fm.taste(*ROWS.history("u1")))
    best = sorted(results, key=lambda row: -logits[row])[:21]
    assert pages == [CATALOG.items.ids[row] for row in best]


def test_an_option_count_is_the_size_of_the_query_after_picking_it():
    engine = engine_with(ALWAYS)
    first = engine.open(Opening(max_options=4, k=1))
    assert [len(facet["options"]) for facet in first.said["action"]["facets"]] == [4, 4, 4]
    option = first.said["action"]["facets"][1]["options"][0]
    second = engine.turn(first, Pick(attributes=[option["id"]])).said["action"]
    assert second["count"] == option["count"]
    assert set(offered(second)).isdisjoint(offered(first.said["action"]))


@pytest.mark.parametrize(
    "opening", [Opening(max_turns=1), Opening(attributes=["f0:v5"], k=100)], ids=["last", "fits"]
)
def test_no_suggestion_on_the_last_turn_or_when_one_list_holds_the_results(opening):
    assert engine_with(ALWAYS).open(opening).said["action"]["type"] == "recommend"


def test_a_query_with_no_results_lists_the_nearest_items_with_what_they_miss():
    items = {"a": ["x:1", "y:2"], "b": ["x:2", "y:1"], "c": ["x:2", "y:2"], "d": ["x:1", "y:3"]}
    engine = train_bundle(Job(catalog_of(items), Interactions.empty(4)), "tightening").engine()
    state = engine.open(Opening(attributes=["x:1", "y:1"], exclude=["y:3"]))
    misses = {item["id"]: item["misses"] for item in state.said["action"]["items"]}
    assert misses == {"a": ["y:1"], "b": ["x:1"]}
    assert listed(engine.turn(state, REJECT)) == ["c"]


def trained(**settings):
    return train_bundle(Job(CATALOG, NO_ROWS, overrides=settings), "tightening")


def test_training_suggests_to_the_willing_and_never_to_the_unwilling():
    def first_action(model):
        engine = trained(user_model=model, representation="Baseline", shoppers=400).engine()
        return engine.open(Opening()).said["action"]["type"]

    assert (first_action("WillUM"), first_action("UnwillUM")) == ("tighten", "recommend")


@pytest.mark.parametrize("setting", [{"cost": 0.05}, {"user_model": "keen"}, {"shoppers": 0}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        trained(**setting)


def test_a_catalogue_with_every_item_hidden_trains_to_the_fixed_policy():
    job = Job(replace(CATALOG, hidden=np.ones(len(CATALOG), bool)), NO_ROWS)
    policy = train_bundle(job, "tightening").model.checkpoints["policy"]["suggest"]
    assert (policy == fixed_policy()).all()


def test_tightening_is_served_over_http(tmp_path):
    write_bundle(trained(shoppers=300), tmp_path / "model")
    with serving("--model", str(tmp_path / "model"), db=f"sqlite:///{tmp_path}/db") as server:

        def reply(turn, **body):
            sent = {"session_id": turn["session_id"], "turn": turn["turn"], "reply": body}
            return server.http.post("/turn", json=sent).raise_for_status().json()

        turn = server.http.post("/sessions", json={}).json()
        assert (turn["action"]["type"], turn["action"]["count"]) == ("tighten", len(CATALOG))
        option = turn["action"]["facets"][0]["options"][0]["id"]
        turn = reply(turn, type="choose", attributes=[option])
        if turn["action"]["type"] == "tighten":
            turn = reply(turn, type="skip")
        items = turn["action"]["items"]
        assert [item["matches"] for item in items] == [[option]] * 10
        assert reply(turn, type="accept", item_id=items[0]["id"])["status"] == "accepted"


def test_entree_meets_the_benchmark_target(data_dir):
    catalog, _ = read_items(data_dir / "entree/items.csv")
    train, valid, test = (
        read_interactions(data_dir / f"entree/{name}.csv", catalog)[0]
        for name in ("train", "valid", "test")
    )
    bundle = train_bundle(Job(catalog, train, valid, overrides={"rounds": 1}), "tightening")
    figures = summarise(simulate(bundle.engine(), users_for(catalog, test, limit=500)))
    assert figures["sr15"] >= 0.9
    assert figures["at"] <= 8
