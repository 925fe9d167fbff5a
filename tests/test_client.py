"""The Python API against a real server, and the same conversations in process."""

import asyncio
import subprocess
import sys

import httpx
import pytest

import earmark
from earmark.client.conversation import OpeningFields
from earmark.demo.bundle import demo_bundle
from tests.servers import serving

KEYS = {"api_key": "for-the-shop", "admin_key": "for-the-operator"}


@pytest.fixture(scope="module")
def server():
    env = {f"EARMARK_{name.upper()}": key for name, key in KEYS.items()}
    with serving("--model", demo_bundle(), env=env) as server:
        yield server


@pytest.fixture(scope="module")
def client(server):
    with earmark.Client(server.url, **KEYS) as client:
        yield client


@pytest.fixture(scope="module")
def recommender():
    return earmark.Recommender.demo()


@pytest.fixture(params=["client", "recommender"])
def source(request):
    return request.getfixturevalue(request.param)


def script(conversation):
    """Every kind of reply. It yields each call's result, so that it can be awaited."""
    yield conversation.say("nothing with pork")
    yield conversation.tell(want=["cuisine:Thai"], ranges={"minutes": {"max": 120}})
    yield conversation.undo()
    while not conversation.items:
        picks = [option["id"] for option in conversation.options[:1]]
        yield conversation.choose(picks) if picks else conversation.yes()
    yield conversation.accept(conversation.items[0]["id"])


def without_ids(turns):
    return [{key: value for key, value in turn.items() if key != "session_id"} for turn in turns]


def test_the_three_kinds_of_conversation_say_the_same(server, client, recommender):
    opening = {"user_id": "7", "k": 3, "learn": False}

    async def awaited():
        async with earmark.AsyncClient(server.url, **KEYS) as other:
            conversation = await other.start(**opening)
            turns = [await step for step in script(conversation)]
            resumed = await other.resume(conversation.session_id)
            assert resumed.accepted == conversation.accepted
            return turns

    local = list(script(recommender.start(**opening)))
    assert local[-1]["status"] == "accepted"
    assert without_ids(script(client.start(**opening))) == local
    assert without_ids(asyncio.run(awaited())) == local


def test_a_refused_reply_leaves_the_conversation_where_it_was(source):
    conversation = source.start()
    before = conversation.latest
    with pytest.raises(earmark.RequestError, match="Unknown attribute 'colour:blue'"):
        conversation.tell(want=["colour:blue"])
    with pytest.raises(earmark.RequestError, match="attributes"):
        conversation.choose("cuisine:Thai")
    assert conversation.latest == before
    assert conversation.insight()["in_play"] > 100
    conversation.quit()
    assert (conversation.turn, conversation.active, conversation.action) == (2, False, None)
    with pytest.raises(earmark.FinishedError):
        conversation.skip()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"k": 0}, "k: "), ({"requires": []}, "requires: "), ({"model": "other"}, "model|other")],
)
def test_a_bad_opening_names_its_field(source, fields, cause):
    with pytest.raises(earmark.RequestError, match=cause):
        source.start(**fields)


def test_keywords_replace_the_fields_of_an_opening(source):
    conversation = source.start(earmark.Opening(max_turns=9, require=["cuisine:Thai"]), max_turns=4)
    assert conversation.turns_left == 3
    assert conversation.insight()["in_play"] < 50


def test_the_keywords_of_start_are_the_fields_of_an_opening():
    assert OpeningFields.__annotations__.keys() == earmark.Opening.model_fields.keys()


def test_a_second_holder_of_a_session_meets_a_conflict_and_can_resume(client):
    first = client.start()
    second = client.resume(first.session_id)
    assert second.latest == first.latest
    first.skip()
    with pytest.raises(earmark.ConflictError) as caught:
        second.say("no pork")
    assert not isinstance(caught.value, earmark.FinishedError)
    assert (caught.value.status, caught.value.problem["turn"]) == (409, 2)
    assert client.session(first.session_id)["history"][0]["reply"] == {"type": "skip"}

    client.delete_session(first.session_id)
    with pytest.raises(earmark.NotFoundError) as caught:
        client.resume(first.session_id)
    assert first.session_id not in f"{caught.value} {first!r}"


def test_a_missing_key_is_an_access_error(server):
    with (
        earmark.Client(server.url) as stranger,
        pytest.raises(earmark.AccessError, match="API key"),
    ):
        stranger.start()
    shop = earmark.Client(server.url + "/", api_key=KEYS["api_key"])
    with shop, pytest.raises(earmark.AccessError, match="admin key"):
        shop.reload()


def test_a_lost_answer_is_fetched_again_and_the_reply_counts_once(server):
    answers = []

    def lose_the_second(response):
        answers.append(response.status_code)
        if len(answers) == 2:
            raise httpx.ReadError("lost")

    hooks = {"response": [lose_the_second]}
    with earmark.Client(server.url, **KEYS, event_hooks=hooks) as client:
        conversation = client.start()
        conversation.skip()
        assert answers == [201, 200, 200]
        assert client.session(conversation.session_id)["turn"] == conversation.turn == 2


@pytest.mark.parametrize("item_id", ["a/b?c#d", "..", "50% crème", "x/../sushi"])
def test_the_admin_routes_take_any_id(client, item_id):
    stored = client.put_item(item_id, "Dish", {"cuisine": ["Thai"], "minutes": [5]}, {"url": "/d"})
    assert stored == client.item(item_id)
    assert (stored["id"], stored["attributes"]["minutes"]) == (item_id, [5])
    assert client.hide_item(item_id)["hidden"]
    assert client.add_interactions([{"user_id": item_id, "item_id": item_id}]) == {"added": 1}
    assert client.erase_user(item_id)["interactions"] == 1
    assert client.delete_item(item_id) is None
    with pytest.raises(earmark.NotFoundError):
        client.item(item_id)
    assert client.item("sushi")["name"] == "Sushi"


def test_attributes_readiness_and_reload(client, recommender):
    [thai] = client.attributes("thai", facet="cuisine")["attributes"]
    assert thai["id"] in recommender.attribute_ids
    assert client.reload()["models"] == client.ready()["models"]


def test_every_public_name_exists():
    assert all(getattr(earmark, name) is not None for name in earmark.__all__)
    assert not hasattr(earmark, "Engine")


def test_the_package_and_the_client_import_nothing_heavy():
    code = """
import sys, earmark
assert not {"httpx", "pydantic"} & set(sys.modules)
earmark.Client
assert not {"numpy", "fastapi", "sqlalchemy", "torch"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
