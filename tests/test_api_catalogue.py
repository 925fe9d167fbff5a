"""A catalogue that changes, retraining and reloading, against two replicas on each database."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from earmark.bundles import bundle_hash, read_bundle, write_bundle
from earmark.catalog.files import read_interactions
from earmark.cli import build
from earmark.simulation.synthetic import planted
from earmark.simulation.user import users_for
from tests.http_talk import (
    ADMIN_ENV,
    admin,
    eventually,
    insight,
    listed,
    ok,
    problem,
    refusal,
    said,
    send,
    start,
    transcript,
    view,
)
from tests.server_fixtures import replica_pair
from tests.servers import serving
from tests.tables import flat_bundle, write_items

QUICK = ("--set", "conversations=0", "--set", "dimensions=16")


def earmark(*arguments):
    """Run a command in this process, which has paid for importing torch already."""
    build()([str(one) for one in arguments], standalone_mode=False)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tmp_path_factory.mktemp("live") / "model"


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def running(request, model, shop_bundle, tmp_path_factory):
    write_bundle(shop_bundle, model)
    folder = tmp_path_factory.mktemp("pair")
    with replica_pair(request, model, folder, EARMARK_RELOAD_SECONDS=0) as pair:
        yield pair


@pytest.fixture
def pair(running, model, shop_bundle):
    """The replicas, serving the shop's bundle with whatever edits earlier tests have made."""
    write_bundle(shop_bundle, model)
    ok(admin(running[0], "POST", "/admin/reload"))
    return running


def guesses(server, **opening):
    return insight(server, start(server, **opening))["likeliest"]


def test_a_new_item_with_a_new_value_is_recommended_on_the_next_turn(pair):
    turn = start(pair[0])
    body = {"name": "Novelty", "attributes": {"f0": ["fresh"], "colour": ["red", "blue"]}}
    assert admin(pair[1], "PUT", "/items/new/1", body).status_code == 201
    turn = ok(send(pair[0], turn, {"type": "tell", "want": ["f0:fresh"]}))
    assert listed(turn)[0] == "new/1"
    assert admin(pair[0], "PUT", "/items/new/1", body | {"name": "Renamed"}).status_code == 200
    stored = ok(admin(pair[1], "GET", "/items/new/1"))
    assert stored == body | {"id": "new/1", "name": "Renamed", "details": {}, "hidden": False}
    ok(admin(pair[0], "PUT", "/items/new/2", {"name": "Other", "attributes": {"size": ["big"]}}))
    assert listed(start(pair[1], require=["size:big"])) == ["new/2"]


@pytest.mark.parametrize("change", [("PATCH", {"hidden": True}), ("DELETE", None)], ids=str)
def test_a_removed_item_leaves_open_conversations_at_once(pair, change):
    server, other = pair
    tell = {"type": "tell", "avoid": ["f1:v0"]}
    first, waiting = start(server, max_turns=2), start(server, max_turns=2)
    listing = ok(send(server, first, tell))
    gone, *rest = listed(listing)
    ok(admin(other, change[0], f"/items/{gone}", change[1]))

    filled = listed(ok(send(server, waiting, tell)))
    assert gone not in filled and len(filled) == 10
    assert listed(ok(send(server, first, tell))) == listed(view(server, first)) == rest
    problem(send(server, listing, {"type": "accept", "item_id": gone}), 422, "no longer")
    shown_again = admin(other, "PATCH", f"/items/{gone}", {"hidden": False})
    assert shown_again.status_code == (404 if change[0] == "DELETE" else 200)


def test_edits_that_race_on_two_replicas_are_all_kept(pair):
    def put(number):
        body = {"name": "Raced", "attributes": {"race": ["in", f"lane {number}"]}}
        return admin(pair[number % 2], "PUT", f"/items/raced-{number}", body).status_code

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(put, range(12))) == {201}
    first, second = (ok(server.http.get("/attributes?facet=race")) for server in pair)
    assert first == second
    assert (first["total"], first["attributes"][0]["count"]) == (13, 12)


def test_edits_that_arrive_together_each_get_their_own_answer(pair):
    requests = [
        ("PUT", "/items/twin", {"name": "Twin"}),
        ("PUT", "/items/misfit", {"name": "Misfit", "attributes": {" ": ["x"]}}),
        ("PATCH", "/items/absent", {"hidden": True}),
        ("DELETE", "/items/i40"),
    ] * 4
    with ThreadPoolExecutor(len(requests)) as pool:
        statuses = list(pool.map(lambda one: admin(pair[0], *one).status_code, requests))
    by_request = [sorted(statuses[at::4]) for at in range(4)]
    assert by_request == [[200, 200, 200, 201], [422] * 4, [404] * 4, [204, 404, 404, 404]]
    for server in pair:
        found = [admin(server, "GET", f"/items/{key}") for key in ("twin", "misfit", "i40")]
        assert [one.status_code for one in found] == [200, 404, 404]


def test_a_bad_edit_or_interaction_changes_nothing(pair):
    server = pair[0]
    problem(admin(server, "PUT", "/items/bad", {"name": "Bad", "attributes": {" ": ["x"]}}), 422)
    problem(admin(server, "PUT", "/items/bad", {"attributes": {}}), 422, "name")
    for method in ("GET", "DELETE"):
        problem(admin(server, method, "/items/bad"), 404, "bad")
    rows = [{"user_id": "careless", "item_id": item} for item in ("i1", "bad")]
    problem(admin(server, "POST", "/interactions", {"interactions": rows}), 422, "'bad'")
    problem(admin(server, "POST", "/interactions", rows[0] | {"weight": 0}), 422, "weight")
    assert ok(admin(server, "DELETE", "/users/careless"))["interactions"] == 0


def test_an_erased_user_is_a_stranger_until_they_return(pair):
    server, other = pair
    ok(admin(server, "POST", "/interactions", [{"user_id": "u5", "item_id": "i7"}]))
    turn = start(server, user_id="u5")
    assert insight(server, turn)["likeliest"] != guesses(server)
    assert ok(admin(other, "DELETE", "/users/u5")) == {"sessions": 1, "interactions": 1}
    problem(send(server, turn, "skip"), 404)
    assert guesses(server, user_id="u5") == guesses(server)
    ok(admin(other, "POST", "/interactions", {"user_id": "u5", "item_id": "i9"}))
    assert guesses(server, user_id="u5") == guesses(server, liked_items=["i9"])


def test_retraining_keeps_edits_and_erasures_and_counts_each_interaction_once(
    pair, model, shop_dir
):
    server, other = pair
    ok(admin(server, "PUT", "/items/kept", {"name": "Kept", "attributes": {"f0": ["rare"]}}))
    ok(admin(server, "PATCH", "/items/i20", {"hidden": True}))
    ok(admin(server, "DELETE", "/items/i21"))
    for user in ("u8", "u9"):
        ok(admin(server, "DELETE", f"/users/{user}"))
    for user, item in (("regular", "i30"), ("regular", "kept"), ("u9", "i31")):
        ok(admin(server, "POST", "/interactions", {"user_id": user, "item_id": item}))
    files = ("--items", shop_dir / "items.csv", "--interactions", shop_dir / "train.csv")
    earmark("train", *files, "--db", server.db, "--out", model, *QUICK)
    ok(admin(server, "POST", "/interactions", {"user_id": "regular", "item_id": "i32"}))
    assert ok(admin(server, "POST", "/admin/reload")) == {"models": {"default": bundle_hash(model)}}

    bundle = read_bundle(model)
    assert "u8" not in bundle.histories.users and "u7" in bundle.histories.users
    assert bundle.histories.history("regular")[1].tolist() == [1, 1]
    assert guesses(other, user_id="regular") == guesses(other, liked_items=["i30", "kept", "i32"])
    assert guesses(other, user_id="u9") == guesses(other, liked_items=["i31"]) != guesses(other)
    assert ok(other.http.get("/readyz"))["models"] == {"default": bundle.hash}
    assert listed(start(other, require=["f0:rare"])) == ["kept"]
    assert ok(admin(other, "GET", "/items/i20"))["hidden"]
    problem(admin(other, "GET", "/items/i21"), 404)


def test_an_open_conversation_finishes_on_its_own_bundle(pair, model, shop_bundle):
    server, other = pair
    control, turn = (start(server, user_id="u2", k=2, learn=False) for _ in range(2))
    first, expected = said(turn), []
    for _ in range(4):
        expected.append(control := ok(send(server, control, refusal(control))))
    old = guesses(server, user_id="u2")

    write_bundle(flat_bundle(shop_bundle.catalog), model)
    with ThreadPoolExecutor(4) as pool:
        traffic = [pool.submit(start, pair[number % 2]) for number in range(40)]
        ok(admin(server, "POST", "/admin/reload"))
        assert all(one.result()["status"] == "active" for one in traffic)
    assert guesses(other, user_id="u2") != old
    other.kill()
    other.start()
    assert said(ok(other.http.get(f"/sessions/{turn['session_id']}"))).items() >= first.items()
    for number, wanted in enumerate(expected):
        turn = ok(send(pair[1 - number % 2], turn, refusal(turn)))
        assert said(turn) == said(wanted)


def test_a_damaged_bundle_leaves_the_old_one_serving(pair, model, shop_bundle):
    server = pair[0]
    old, serving_before = guesses(server), ok(server.http.get("/readyz"))
    write_bundle(flat_bundle(shop_bundle.catalog), model)
    next(model.glob("fm-*")).write_bytes(b"half a copy")
    problem(admin(server, "POST", "/admin/reload"), 422, "damaged", "old bundle")
    assert (guesses(server), ok(server.http.get("/readyz"))) == (old, serving_before)


def test_exports_are_inert_in_a_spreadsheet_and_exact_for_training(pair, shop_dir, tmp_path):
    server = pair[0]
    ids = ["=1+1", "-7", "@sum", '+ü,"x"', "007"]
    for key in ids:
        ok(admin(server, "PUT", f"/items/{key}", {"name": key}))
        ok(admin(server, "POST", "/interactions", {"user_id": key, "item_id": key, "weight": 2}))
    turn, unseen = start(server, max_turns=1), start(server, user_id="unseen", learn=False)
    accept = {"type": "accept", "item_id": listed(turn)[0]}
    ok(send(server, turn, accept))
    earmark("export", "--db", server.db, "--out", tmp_path)

    with (tmp_path / "interactions.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[0] in "=+-@"]
    earmark(
        "train",
        "--items",
        shop_dir / "items.csv",
        "--db",
        server.db,
        "--out",
        tmp_path / "m",
        *QUICK,
    )
    catalog = read_bundle(tmp_path / "m").catalog
    rows, _ = read_interactions(tmp_path / "interactions.csv", catalog)
    for key in ids:
        assert [one.tolist() for one in rows.history(key)] == [[catalog.items.row(key)], [2]]
    assert catalog.items.ids[rows.item_rows[-1]] == accept["item_id"]

    text = (tmp_path / "conversations.jsonl").read_text("utf-8")
    assert not any(word in text for word in (turn["session_id"], unseen["session_id"], "unseen"))
    last = json.loads(text.splitlines()[-1])
    assert [one["reply"] for one in last["turns"]] == [accept, None]
    assert (last["status"], last["turns"][0]["action"]) == ("accepted", turn["action"])
    problem(server.http.get(f"/sessions/{last['key']}"), 404)


def test_a_catalogue_alone_learns_from_its_conversations(tmp_path):
    catalog, rows = planted(600, 30, 620, [(6, 0), (4, 0), (8, 2)], skew=1.1)
    items, model = tmp_path / "items.csv", tmp_path / "model"
    write_items(items, catalog)
    earmark("train", "--items", items, "--out", model)

    with serving("--model", model, env=ADMIN_ENV | {"EARMARK_RELOAD_SECONDS": 0.1}) as server:

        def turns(part, max_options=2, learn=False):
            users = list(users_for(catalog, rows.take(part), max_options=max_options))
            with ThreadPoolExecutor(8) as pool:
                list(pool.map(lambda user: transcript([server], user, learn=learn), users))
            return np.array([user.result().turns for user in users])

        before = turns(slice(500, None))
        turns(slice(500), max_options=12, learn=True)
        earmark("train", "--items", items, "--db", server.db, "--out", model, *QUICK)
        eventually(
            lambda: ok(server.http.get("/readyz"))["models"]["default"] == bundle_hash(model)
        )
        saved = before - turns(slice(500, None))
    assert saved.mean() > max(0.1 * before.mean(), 3 * saved.std() / np.sqrt(len(saved)))
