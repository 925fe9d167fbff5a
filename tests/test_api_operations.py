"""Keys, origins, metrics, logs, A/B splits, expiry and outages, against real servers."""

import json
import socket
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from earmark.api.models import assign
from earmark.bundles import write_bundle
from tests.http_talk import (
    ADMIN,
    ADMIN_ENV,
    ADMIN_KEY,
    admin,
    eventually,
    listed,
    ok,
    problem,
    send,
    start,
    view,
)
from tests.servers import postgres, serving
from tests.tables import flat_bundle

API_KEY = "api-key-for-tests"
KEYED = {"Authorization": f"Bearer {API_KEY}"}
SHOP, STRANGER = {"Origin": "https://shop.example"}, {"Origin": "https://other.example"}
ADMIN_ROUTES = [
    *[(method, "/items/i1") for method in ("GET", "PUT", "PATCH", "DELETE")],
    ("POST", "/interactions"),
    ("DELETE", "/users/u1"),
    ("POST", "/admin/reload"),
]


@pytest.fixture(scope="module")
def keyed(shop_model, shop_bundle, tmp_path_factory):
    """Two workers with both keys, one listed origin, and two models."""
    flat = tmp_path_factory.mktemp("flat")
    write_bundle(flat_bundle(shop_bundle.catalog), flat)
    flags = ["--model", f"a={shop_model}", "--model", f"b={flat}", "--split", "a=3,b=1"]
    env = ADMIN_ENV | {"EARMARK_API_KEY": API_KEY, "EARMARK_ORIGINS": "https://Shop.example:443/"}
    with serving(*flags, "--workers", 2, env=env) as server:
        yield server


@pytest.fixture(scope="module")
def plain(shop_model):
    """No keys, and room for two requests."""
    with serving("--model", shop_model, env={"EARMARK_MAX_IN_FLIGHT": 2}) as server:
        yield server


def opening(server, headers, **body):
    return server.http.post("/sessions", json=body, headers=headers)


def samples(server):
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}


def half_sent(server, body):
    """A connection whose opening lacks its last byte."""
    link = socket.create_connection(("127.0.0.1", server.port))
    link.sendall(b"POST /sessions HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % len(body))
    link.sendall(body[:-1])
    return link


@pytest.mark.parametrize(("method", "path"), ADMIN_ROUTES)
def test_admin_routes_take_the_admin_key_alone(keyed, plain, method, path):
    problem(plain.http.request(method, path, headers=ADMIN), 403, "EARMARK_ADMIN_KEY")
    for headers in ({}, KEYED, SHOP, {"Authorization": "Bearer é".encode()}):
        refused = keyed.http.request(method, path, headers=headers)
        problem(refused, 401, "admin key")
        assert refused.headers["www-authenticate"] == "Bearer"


def test_with_a_key_only_listed_pages_open_conversations_and_only_anonymous_ones(keyed):
    for headers in ({}, STRANGER, SHOP | {"Authorization": "Bearer wrong"}):
        problem(opening(keyed, headers), 401, "API key")
    problem(opening(keyed, SHOP, user_id="u1"), 401, "user_id")
    assert opening(keyed, SHOP).headers["access-control-allow-origin"] == SHOP["Origin"]
    assert opening(keyed, SHOP).status_code == opening(keyed, ADMIN).status_code == 201


def test_a_sessions_id_is_enough_to_continue_it(keyed):
    turn = ok(opening(keyed, KEYED, user_id="u1"))
    assert ok(send(keyed, turn, {"type": "tell", "want": ["f0:v1"]}))["turn"] == 2
    assert view(keyed, turn)["confirmed_attributes"] == ["f0:v1"]
    for path, allowed in (("/turn", True), ("/sessions", False), ("/items/i1", False)):
        preflight = keyed.http.options(path, headers=STRANGER)
        assert ("access-control-allow-origin" in preflight.headers) == allowed


def test_without_a_key_other_sites_pages_are_refused(plain):
    assert opening(plain, {"Origin": plain.url}, user_id="u1").status_code == 201
    for headers in (STRANGER, {"Origin": "null"}, STRANGER | {"Host": "other.example"}):
        problem(opening(plain, headers), 403, "EARMARK_ORIGINS")


def test_users_keep_their_arm_unless_they_name_another(keyed):
    users = [f"u{number}" for number in range(20)]
    arms = [view(keyed, ok(opening(keyed, KEYED, user_id=user)))["model"] for user in users]
    assert arms == [assign({"a": 3, "b": 1}, user) for user in users]
    named = ok(opening(keyed, KEYED, user_id=users[arms.index("a")], model="b"))
    assert view(keyed, named)["model"] == "b"


def test_the_split_follows_its_weights_and_a_raised_weight_only_gains_users():
    users = [str(number) for number in range(8000)]
    before = [assign({"a": 6, "b": 1, "c": 1, "off": 0}, user) for user in users]
    after = [assign({"a": 6, "b": 3, "c": 1, "off": 0}, user) for user in users]
    assert Counter(before) == pytest.approx({"a": 6000, "b": 1000, "c": 1000}, abs=120)
    assert {new for old, new in zip(before, after, strict=True) if old != new} == {"b"}


def test_metrics_add_up_over_workers(keyed):
    def converse(_):
        # A connection each, so that both workers get some.
        with httpx.Client(base_url=keyed.url, trust_env=False, verify=False, timeout=60) as http:
            turn = ok(http.post("/sessions", json={"model": "b", "max_turns": 1}, headers=KEYED))
        for _ in range(2):
            ok(send(keyed, turn, {"type": "accept", "item_id": listed(turn)[0]}))

    def workers_seen():
        lines = [json.loads(line) for line in keyed.log().splitlines() if line.startswith("{")]
        return {line["request_id"].split("-")[0] for line in lines if line.get("status") == 201}

    before, count = samples(keyed), 0
    with ThreadPoolExecutor(8) as pool:
        while not count or len(workers_seen()) < 2:
            count += len(list(pool.map(converse, range(16))))
            assert count < 1000
    for _ in range(4):
        grown = {key: value - before.get(key, 0) for key, value in samples(keyed).items()}
        assert grown["earmark_sessions_total", "b"] == count
        assert grown["earmark_outcomes_total", "accepted", "b"] == count
        assert grown["earmark_turns_to_success_sum", "b"] == count
        assert grown["earmark_stage_seconds_count", "decide"] >= 2 * count


def test_logs_are_json_with_request_ids_and_hold_no_secret(keyed):
    turn = ok(opening(keyed, KEYED, user_id="private-person"))
    view(keyed, turn)
    keyed.http.get(f"/sessions/{turn['session_id']}/mistyped")
    ok(admin(keyed, "DELETE", "/users/private-person"))
    response = keyed.http.get(f"/sessions/{turn['session_id']}", headers={"X-Request-Id": "r-1"})
    assert response.headers["x-request-id"] == "r-1"
    eventually(lambda: '"r-1"' in keyed.log())
    _, *lines = keyed.log().splitlines()
    line = next(line for line in map(json.loads, lines) if line.get("request_id") == "r-1")
    assert (line["route"], line["status"]) == ("/sessions/{session_id}", 404)
    written = keyed.log() + keyed.http.get("/metrics").text
    for secret in (API_KEY, ADMIN_KEY, turn["session_id"], "private-person"):
        assert secret not in written


def test_serving_does_not_load_torch(plain):
    ok(send(plain, start(plain, user_id="u1"), {"type": "text", "text": "v1 please"}))
    libraries = " ".join(one.path for one in psutil.Process(plain.pid).memory_maps())
    assert "_multiarray_umath" in libraries and "libtorch" not in libraries


def test_overload_is_refused_and_passes(plain):
    with ExitStack() as links:

        def full():
            links.enter_context(half_sent(plain, b"{}"))
            return opening(plain, {}).status_code == 503

        eventually(full)
        links.enter_context(half_sent(plain, b"{}"))
        refused = opening(plain, {})
        problem(refused, 503, "overloaded")
        assert refused.headers["retry-after"] == "1"
        ok(plain.http.get("/healthz"))
    eventually(lambda: opening(plain, {}).status_code == 201)


def test_a_locked_sqlite_file_gets_503_and_then_the_same_turn_goes_through(plain):
    turn = start(plain)
    with closing(sqlite3.connect(plain.folder / "earmark.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        problem(send(plain, turn, "quit"), 503, "database")
        assert view(plain, turn)["turn"] == 1
    assert ok(send(plain, turn, "quit"))["turn"] == 2


def test_sigterm_lets_a_request_finish(plain):
    with closing(half_sent(plain, b"{}")) as link:
        ok(plain.http.get("/healthz"))
        plain.process.terminate()
        eventually(
            lambda: (
                not any(
                    one.status == "LISTEN" for one in psutil.Process(plain.pid).net_connections()
                )
            )
        )
        link.sendall(b"}")
        assert link.recv(4096).startswith(b"HTTP/1.1 201")
    plain.process.wait(60)
    plain.start()


def test_the_service_recovers_from_postgres_being_away_or_read_only(shop_model, tmp_path):
    with postgres() as cluster:
        db = cluster.new_database()
        name = db.rpartition("/")[2]

        def read_only(setting):
            cluster.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {setting}")

        with serving("--model", shop_model, "--archive", tmp_path, db=db) as server:
            turn = start(server)
            read_only("on")
            cluster.stop()
            for recover in (cluster.start, lambda: read_only("off")):
                for refused in (send(server, turn, "quit"), server.http.get("/readyz")):
                    assert str(cluster.port) not in problem(refused, 503, "database")["detail"]
                    assert refused.headers["retry-after"] == "1"
                ok(server.http.get("/healthz"))
                recover()
            assert ok(send(server, turn, "quit"))["turn"] == 2
            ok(server.http.get("/readyz"))


def test_a_replaced_bundle_is_kept_only_while_an_open_conversation_needs_it(shop_bundle, tmp_path):
    model, archive = tmp_path / "model", tmp_path / "archive"

    def archived():
        return {copy.name for copy in archive.glob("*/*")}

    def replace_with(questions):
        bundle = write_bundle(flat_bundle(shop_bundle.catalog, questions), model)
        ok(admin(server, "POST", "/admin/reload"))
        return bundle.hash

    needed = write_bundle(shop_bundle, model).hash
    env = ADMIN_ENV | {"EARMARK_SWEEP_SECONDS": 0.05}
    with serving("--model", model, "--archive", archive, env=env) as server:
        turn = start(server, attributes=["f0:v1"])
        replace_with("binary")
        current = replace_with("enumerated")
        eventually(lambda: archived() == {needed, current})
        ended = ok(send(server, turn, "quit"))
        eventually(lambda: archived() == {current})
        server.kill()
        server.start()
        assert ok(send(server, turn, "quit")) == ended
        assert view(server, turn)["confirmed_attributes"] == ["f0:v1"]


def test_idle_sessions_expire_and_their_accepted_items_stay(shop_model):
    env = ADMIN_ENV | {"EARMARK_SWEEP_SECONDS": 0.05, "EARMARK_SESSION_DAYS": 1}
    with serving("--model", shop_model, env=env) as server:
        old = start(server, user_id="someone", max_turns=1)
        ok(send(server, old, {"type": "accept", "item_id": listed(old)[0]}))
        recent = start(server)
        with closing(sqlite3.connect(server.folder / "earmark.db")) as database, database:
            database.execute("UPDATE sessions SET created_at = 0")
            database.execute("UPDATE sessions SET updated_at = 0 WHERE status = 'accepted'")
        eventually(lambda: server.http.get(f"/sessions/{old['session_id']}").status_code == 404)
        assert view(server, recent)["status"] == "active"
        assert ok(admin(server, "DELETE", "/users/someone")) == {"sessions": 0, "interactions": 1}
