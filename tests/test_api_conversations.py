"""The HTTP contract of a conversation, against two replicas on each database."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.dialogue.requests import REPLY, Opening
from earmark.errors import FinishedError, RequestError
from earmark.simulation.conversations import exchanges
from earmark.simulation.user import MIXED, users_for
from tests.http_talk import (
    admin,
    insight,
    listed,
    ok,
    problem,
    refusal,
    said,
    send,
    start,
    transcript,
    until_listing,
    view,
)


@pytest.fixture
def server(replicas):
    return replicas[0]


@pytest.mark.parametrize("count", [1, 2], ids=["one replica", "alternating"])
def test_http_and_in_process_agree_turn_for_turn(replicas, shop_bundle, shop_test_rows, count):
    def users():
        for user in users_for(shop_bundle.catalog, shop_test_rows, MIXED, limit=16):
            # Short lists make the conversations long.
            user.opening = user.opening.model_copy(update={"k": 1, "max_options": 4})
            yield user

    engine = shop_bundle.engine()
    expected = [[turn for turn, _ in exchanges(engine, user)] for user in users()]
    with ThreadPoolExecutor(8) as pool:
        served = list(pool.map(lambda user: transcript(replicas[:count], user), users()))
    assert served == expected
    assert max(map(len, served)) > 3


IDS = st.lists(st.sampled_from(["f0:v0", "f1:v1", "F3:v2", "f3:v4", "f3:unheard"]), max_size=2)
ANY_REPLY = st.one_of(
    st.none(),
    st.fixed_dictionaries({"type": st.sampled_from(["yes", "skip", "reject", "undo", "undo"])}),
    st.fixed_dictionaries({"type": st.just("choose"), "attributes": IDS}),
    st.fixed_dictionaries({"type": st.just("tell"), "want": IDS, "avoid": IDS, "forget": IDS}),
    st.fixed_dictionaries(
        {"type": st.just("text"), "text": st.sampled_from(["no", "go back", "not v20", "zork", ""])}
    ),
)


@settings(max_examples=30)
@given(script=st.lists(st.tuples(ANY_REPLY, st.integers(0, 1)), min_size=4, max_size=10))
def test_any_replies_on_any_replica_go_as_in_process(replicas, shop_bundle, script):
    opening = {"user_id": "u4", "max_turns": 5, "k": 2, "learn": False}
    engine = shop_bundle.engine()
    state, turn = engine.open(Opening(**opening)), start(replicas[0], **opening)
    for reply, replica in script:
        reply = reply or (refusal(turn) if turn["action"] else {"type": "undo"})
        response = send(replicas[replica], turn, reply)
        try:
            state = engine.turn(state, REPLY.validate_python(reply))
        except (RequestError, FinishedError) as error:
            problem(response, 422 if isinstance(error, RequestError) else 409, str(error))
        else:
            assert ok(send(replicas[1 - replica], turn, reply)) == ok(response)
            turn = ok(response)
        assert said(turn) == state.said


def test_a_conversation_continues_identically_after_sigkill(server):
    def talk(turn, replies):
        turns = []
        for reply in replies:
            turn = ok(send(server, turn, reply or refusal(turn)))
            turns.append(turn)
        return turns

    def begin():
        listing = until_listing(server, start(server, user_id="u3", k=2, max_turns=30, learn=False))
        return talk(listing, [None, {"type": "text", "text": "no v4"}, None, "undo", None])[-1]

    rest = [None, "undo", "undo", None, None]
    undisturbed, interrupted = talk(begin(), rest), begin()
    before = view(server, interrupted)
    server.kill()
    server.start()
    assert view(server, interrupted) == before
    assert before["rejected_items"]
    assert list(map(said, talk(interrupted, rest))) == list(map(said, undisturbed))


def test_the_same_reply_gets_the_same_answer_and_another_a_conflict(replicas):
    first = start(replicas[0])
    second = ok(send(replicas[0], first, "skip"))
    third = ok(send(replicas[1], second, "quit"))
    for server in replicas:
        assert ok(send(server, first, "skip")) == second
        assert ok(send(server, second, "quit")) == third
        assert problem(send(server, first, "quit"), 409, "another reply")["turn"] == 3
        assert problem(send(server, first | {"turn": 9}, "skip"), 409)["turn"] == 3
        assert problem(send(server, third, "undo"), 409, "quit")["type"].endswith("finished")
    assert len(view(replicas[0], first)["history"]) == 2


def test_of_racing_replies_exactly_one_wins(replicas):
    replies = [{"type": "tell", "avoid": [f"f3:v{number}"]} for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        for _ in range(10):
            turn = start(replicas[0])
            answers = list(pool.map(send, replicas * 4, [turn] * 8, replies))
            assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
            winner = [answer.status_code for answer in answers].index(200)
            assert view(replicas[1], turn)["rejected_attributes"] == replies[winner]["avoid"]


def test_racing_copies_of_an_acceptance_all_succeed_and_count_once(replicas):
    turn = start(replicas[0], user_id="racer", max_turns=1)
    accept = {"type": "accept", "item_id": listed(turn)[0]}
    with ThreadPoolExecutor(8) as pool:
        answers = [ok(one) for one in pool.map(send, replicas * 4, [turn] * 8, [accept] * 8)]
    assert answers == [answers[0]] * 8
    assert ok(admin(replicas[1], "DELETE", "/users/racer")) == {"sessions": 1, "interactions": 1}


def test_the_view_holds_what_was_confirmed_and_rejected(server):
    first = start(server, attributes=["f2:v0"], k=3)
    listing = until_listing(server, ok(send(server, first, {"type": "tell", "avoid": ["f1:v1"]})))
    last = ok(send(server, listing, "reject"))
    for current in (last, None):
        current = current or ok(send(server, last, "quit"))
        seen = view(server, first)
        assert seen.items() >= current.items()
        assert seen["confirmed_attributes"] == ["f2:v0"]
        assert seen["rejected_attributes"] == ["f1:v1"]
        assert seen["rejected_items"] == listed(listing)
        assert [one["turn"] for one in seen["history"]] == list(range(1, current["turn"]))
        assert seen["history"][0]["action"] == first["action"]
        assert seen["history"][0]["reply"]["avoid"] == ["f1:v1"]


def test_undo_reopens_an_exhausted_conversation(replicas):
    first = start(replicas[0], max_turns=1)
    ended = ok(send(replicas[0], first, "reject"))
    assert (ended["status"], ended["action"]) == ("exhausted", None)
    problem(send(replicas[1], ended, "skip"), 409, "undo")
    reopened = ok(send(replicas[1], ended, "undo"))
    assert (reopened["turn"], reopened["action"]) == (3, first["action"])


def test_a_deleted_session_is_gone_for_a_replica_that_had_cached_it(replicas):
    turn = start(replicas[0])
    path = f"/sessions/{turn['session_id']}"
    assert replicas[1].http.delete(path).status_code == 204
    problem(send(replicas[0], turn, "skip"), 404)
    problem(replicas[0].http.get(path), 404)
    problem(replicas[0].http.delete(path), 404)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("yes", "does not fit"),
        ("undo", "nothing to undo"),
        ("maybe", "maybe"),
        ({"type": "accept", "item_id": "nothing"}, "nothing"),
        ({"type": "accept"}, "item_id"),
        ({"type": "tell", "want": ["f0:unheard"]}, "f0:unheard"),
        ({"type": "text", "text": "a" * 1001}, "1000"),
        ({"type": "reject", "item": "i1"}, "item"),
    ],
)
def test_a_reply_that_does_not_fit_changes_nothing(server, reply, words):
    turn = start(server, max_turns=1)
    before = view(server, turn)
    problem(send(server, turn, reply), 422, words)
    assert view(server, turn) == before
    assert ok(send(server, turn, "reject"))["turn"] == 2


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b'{"attributes": ["f0:unheard"]}', "f0:unheard"),
        (b'{"exclude_items": ["nothing"]}', "nothing"),
        (b'{"model": "other"}', "default"),
        (b'{"requires": []}', "requires"),
        (b'{"k": true}', "k"),
        (b'{"user_id": 7}', "string"),
        (b'{"user_id": "a\\u0000"}', "user_id"),
        (b'{"user_id": "\\ud800"}', "JSON"),
        (b'{"ranges": {"f0": {"max": NaN}}}', "finite"),
        (b"\xff", "JSON"),
        (b"[" * 5000, "JSON"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_opening_names_its_cause(server, body, words):
    problem(server.http.post("/sessions", content=body), 422, words)


def test_an_opening_needs_no_body_and_takes_the_longest_ids(server):
    assert server.http.post("/sessions").status_code == 201
    user_id = "".join(chr(0x20000 + 37 * number) for number in range(1000))
    turn = start(server, user_id=user_id, max_turns=1)
    assert ok(send(server, turn, {"type": "accept", "item_id": listed(turn)[0]}))["accepted"]


def test_unknown_routes_methods_and_large_bodies_are_problems(server):
    problem(server.http.get("/nowhere"), 404)
    problem(send(server, {"session_id": "é" * 50, "turn": 1}, "no"), 404, "session")
    wrong = server.http.get("/turn")
    problem(wrong, 405)
    assert wrong.headers["allow"] == "POST"
    problem(server.http.get("/attributes?limit=many"), 422, "limit")
    problem(server.http.post("/turn", content=b" " * (2**20 + 1)), 413, "1,048,576")
    problem(server.http.post("/turn", content=iter([b" " * 2**16] * 17)), 413)


def test_an_accepted_item_joins_the_history_of_later_conversations_only(replicas):
    def guesses(**opening):
        return insight(replicas[1], start(replicas[1], **opening))["likeliest"]

    def accept(**opening):
        turn = start(replicas[0], user_id="newcomer", max_turns=1, **opening)
        return ok(send(replicas[0], turn, {"type": "accept", "item_id": listed(turn)[-1]}))

    earlier, anonymous = start(replicas[0], user_id="newcomer"), guesses()
    accept(learn=False)
    assert guesses(user_id="newcomer") == anonymous
    item = accept()["accepted"]["id"]
    assert guesses(user_id="newcomer") == guesses(liked_items=[item]) != anonymous
    assert insight(replicas[1], earlier)["likeliest"] == anonymous


def test_attributes_are_searched_and_paged(server, shop_bundle):
    catalog = shop_bundle.catalog

    def page(**query):
        return ok(server.http.get("/attributes", params=query))

    pages = [page(limit=20, offset=offset) for offset in (0, 20, 40, 60)]
    counts = {one["id"]: one["count"] for part in pages for one in part["attributes"]}
    assert counts == {key: len(catalog.holders(at)) for at, key in enumerate(catalog.attributes)}
    assert pages[0]["total"] == len(counts)
    assert {"name": "f3", "kind": "multi", "size": 30} in pages[0]["facets"]
    found = [one["value"] for one in page(q=" V1", facet="F0")["attributes"]]
    assert found[0] == "v1" and sorted(found) == ["v1", "v10", "v11"]
    problem(server.http.get("/attributes?facet=flavour"), 422, "flavour")
