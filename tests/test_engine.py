"""The turn function: replies, undo, budgets and errors."""

import pytest

from earmark.catalog.edits import Hide, Put
from earmark.dialogue.engine import History
from earmark.dialogue.requests import Accept, Bounds, Opening, Pick, Plain, Tell, Text
from earmark.errors import FinishedError, RequestError
from tests.tables import catalog_of, flat_bundle

UNDO, REJECT, QUIT, SKIP = (Plain(type=kind) for kind in ("undo", "reject", "quit", "skip"))

SHIRTS = {
    "ruby": ["colour:red", "tag:silk", "tag:long"],
    "brick": ["colour:red", "tag:wool"],
    "navy": ["colour:blue", "tag:silk"],
    "moss": ["colour:green", "tag:wool", "tag:long"],
    "plain": [],
}


@pytest.fixture(scope="module")
def shirts():
    return flat_bundle(catalog_of(SHIRTS, [30, 8, 20, 12, float("nan")]))


@pytest.fixture(scope="module")
def engine(shirts):
    return shirts.engine()


def listed(state):
    return {item["id"]: item["misses"] for item in state.said["action"]["items"]}


def first_list(engine, history=None, **opening):
    return list(listed(engine.open(Opening(max_turns=1, **opening), history)))


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ({"require": ["colour:red", "colour:blue"]}, {"ruby", "brick", "navy"}),
        ({"require": ["colour:red", "colour:blue", "tag:silk"]}, {"ruby", "navy"}),
        ({"require": [" Colour : RED "]}, {"ruby", "brick"}),
        ({"exclude": ["colour:red", "tag:wool"]}, {"navy", "plain"}),
        ({"ranges": {"Price": {"min": 12, "max": 20}}}, {"navy", "moss"}),
        ({"ranges": {"price": {}}}, set(SHIRTS)),
        ({"require": ["colour:green"]}, {"moss"}),
        ({"exclude_items": ["ruby"], "k": 5}, set(SHIRTS) - {"ruby"}),
    ],
)
def test_hard_constraints(engine, opening, expected):
    assert set(first_list(engine, **opening)) == expected


def test_several_wishes_mean_any_where_an_item_holds_one_and_all_where_it_holds_several(engine):
    colours = listed(engine.open(Opening(attributes=["colour:blue", "colour:green"])))
    assert [key for key, misses in colours.items() if not misses] == ["navy", "moss"]
    tags = listed(engine.open(Opening(attributes=["tag:silk", "tag:long"])))
    assert list(tags.items())[:3] == [("ruby", []), ("navy", ["tag:long"]), ("moss", ["tag:silk"])]


def test_a_later_wish_replaces_an_earlier_one_where_an_item_holds_one_value(engine):
    state = engine.open(Opening(attributes=["colour:red"]))
    shown = listed(engine.turn(state, Tell(want=["colour:blue"])))
    assert (shown["navy"], shown["ruby"]) == ([], ["colour:blue"])


@pytest.mark.parametrize(
    ("refusal", "taking_back"),
    [
        (Tell(avoid=["colour:red"]), Tell(forget=["colour:red"])),
        (Tell(avoid=["colour:red"]), Tell(want=["colour:red"])),
        (Tell(avoid=["colour:red"]), UNDO),
        (Tell(ranges={"price": Bounds(max=20)}), Tell(ranges={"price": Bounds()})),
        (Tell(ranges={"price": Bounds(max=20)}), Tell(ranges={"price": Bounds(max=30)})),
    ],
)
def test_a_refusal_is_hard_until_taken_back(engine, refusal, taking_back):
    state = engine.turn(engine.open(Opening()), refusal)
    assert "ruby" not in listed(state)
    assert "ruby" in listed(engine.turn(state, taking_back))


def test_the_opening_s_constraints_cannot_be_taken_back(engine):
    state = engine.open(Opening(exclude=["tag:wool"], ranges={"price": {"max": 20}}))
    state = engine.turn(state, Tell(want=["tag:wool"], ranges={"price": Bounds()}))
    assert listed(state) == {"navy": ["tag:wool"]}


def test_undo_gives_the_turn_back_and_reopens_an_exhausted_conversation(engine):
    first = engine.open(Opening(max_turns=1, k=2))
    ended = engine.turn(first, REJECT)
    assert (ended.said["status"], ended.said["turn"], ended.said["action"]) == (
        "exhausted",
        2,
        None,
    )
    with pytest.raises(FinishedError, match="undo"):
        engine.turn(ended, REJECT)
    for undo in (UNDO, Text(text="go back")):
        again = engine.turn(ended, undo).said
        assert (again["turn"], again["turns_left"], again["status"]) == (3, 0, "active")
        assert again["action"] == first.said["action"]


@pytest.mark.parametrize(
    ("reply", "status"), [(QUIT, "quit"), (Accept(item_id="navy"), "accepted")]
)
def test_undo_does_not_reopen_a_conversation_that_the_person_ended(engine, reply, status):
    ended = engine.turn(engine.open(Opening()), reply)
    assert (ended.said["status"], ended.said["action"]) == (status, None)
    with pytest.raises(FinishedError, match=status):
        engine.turn(ended, UNDO)


@pytest.mark.parametrize("text", ["qwxz zzyx", "", "go back"])
def test_text_that_was_not_understood_costs_no_turn(engine, text):
    first = engine.open(Opening())
    second = engine.turn(first, Text(text=text)).said
    assert (second["turn"], second["turns_left"]) == (2, first.said["turns_left"])
    assert second["action"] == first.said["action"]
    assert second["understood"]["replies"] == []


def test_a_conversation_in_text_is_rebuilt_from_what_was_understood(engine, shirts):
    opening = Opening(text="no wool", k=1)
    state = engine.open(opening)
    log = [(None, state.said)]
    for text in ("qwxz", "under 25", "go back", "silk"):
        state = engine.turn(state, Text(text=text))
        log.append((Text(text="the words are not read again"), state.said))
    evidence = shirts.engine().resume(opening, None, log).position.context.evidence
    assert evidence == state.position.context.evidence
    assert (len(evidence.avoided), len(evidence.confirmed), evidence.told_limits) == (1, 1, {})


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Plain(type="yes"), "does not fit"),
        (Pick(attributes=[]), "does not fit"),
        (Accept(item_id="nothing"), "'nothing' is not in the list"),
        (UNDO, "nothing to undo"),
        (Tell(), "at least one"),
        (Tell(want=["colour:mauve"]), "Unknown attribute 'colour:mauve'"),
        (Tell(want=["tag:silk"], avoid=["tag:silk"]), "both"),
        (Tell(ranges={"colour": Bounds(max=1)}), "not a numeric column"),
    ],
)
def test_a_reply_that_does_not_fit_names_the_cause(engine, reply, cause):
    with pytest.raises(RequestError, match=cause):
        engine.turn(engine.open(Opening()), reply)


@pytest.mark.parametrize("field", ["liked_items", "exclude_items", "require", "attributes"])
def test_an_unknown_id_in_the_opening_is_named(engine, field):
    with pytest.raises(RequestError, match="'nothing'"):
        engine.open(Opening(**{field: ["nothing"]}))


def test_a_pick_must_be_among_the_options(shop_bundle):
    engine = shop_bundle.engine()
    state = engine.open(Opening(max_options=3, k=1))
    options = {option["id"] for option in state.said["action"]["options"]}
    stray = next(key for key in engine.catalog.attributes if key not in options)
    with pytest.raises(RequestError, match="not among the options"):
        engine.turn(state, Pick(attributes=[stray]))


@pytest.mark.parametrize("edit", [Hide("navy", True), Put("navy", "Navy", {"tag": ["wool"]})])
def test_an_edit_holds_at_once_in_the_list_on_show(engine, shirts, edit):
    opening = Opening(exclude=["tag:wool"])
    said = engine.open(opening).said
    later = shirts.engine([edit])
    state = later.resume(opening, None, [(None, said)])
    assert {item["id"] for item in later.visible(state)["action"]["items"]} == {"ruby", "plain"}
    with pytest.raises(RequestError, match="no longer available"):
        later.turn(state, Accept(item_id="navy"))


def test_liked_items_raise_their_like_without_any_training(engine):
    order = first_list(engine, liked_items=["moss"])
    assert order.index("brick") < order.index("navy")


def test_history_comes_from_the_bundle_and_from_since(shop_bundle):
    engine = shop_bundle.engine()
    anonymous = first_list(engine)
    assert first_list(engine, user_id="a stranger") == anonymous != first_list(engine, user_id="u3")
    assert first_list(engine, History(trained=False), user_id="u3") == anonymous
    recent = History([("i7", 1.0), ("since deleted", 1.0)])
    assert first_list(engine, recent, user_id="new") == first_list(engine, liked_items=["i7"])


def test_someone_who_skips_everything_is_soon_left_in_peace(shop_bundle):
    engine = shop_bundle.engine()
    state, questions = engine.open(Opening(k=1, max_options=2)), 0
    while action := state.said["action"]:
        questions += "items" not in action
        state = engine.turn(state, REJECT if "items" in action else SKIP)
    assert 1 <= questions <= 4


def test_insight_counts_the_items_in_play(engine):
    insight = engine.explain(engine.open(Opening(attributes=["tag:silk"], k=1)))
    assert (insight["in_play"], insight["total"]) == (2, 5)
    navy, ruby = insight["likeliest"][:2]
    # Navy has three attributes with its price, and ruby four.
    assert (navy["id"], ruby["id"]) == ("navy", "ruby")
    assert navy["probability"] / ruby["probability"] == pytest.approx(4 / 3)
