"""Databases and bundles that earlier versions wrote (see stored/write.py) still open whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import psycopg
import pytest

from earmark.bundles import read_bundle
from tests.http_talk import ADMIN_ENV, admin, insight, ok, problem, refusal, send, start, view
from tests.servers import serving

STORED = Path(__file__).parent / "stored"
VERSIONS = ["first", "second"]


def restore(folder, url):
    kind, _, place = url.partition("://")
    dump = (folder / f"{kind}.sql").read_text("utf-8")
    if kind == "sqlite":
        with closing(sqlite3.connect(place[1:])) as database:
            database.executescript(dump)
    else:
        with psycopg.connect(url) as database:
            database.execute(dump)
    return json.loads((folder / "answers.json").read_text())[kind]


@pytest.mark.parametrize("version", VERSIONS)
def test_an_old_database_and_bundle_open_whole(version, db_url, tmp_path):
    then = restore(STORED / version, db_url)
    flags = ("--model", STORED / version / "bundle", "--archive", tmp_path / "archive")
    with serving(*flags, db=db_url, env=ADMIN_ENV) as server:
        assert ok(server.http.get("/readyz"))["models"] == then["models"]
        for item in then["items"]:
            assert ok(admin(server, "GET", f"/items/{item['id']}")) == item
        problem(admin(server, "GET", "/items/i2"), 404)

        for session, in_play in zip(then["sessions"], then["in_play"], strict=True):
            assert view(server, session).items() >= session.items()
            assert insight(server, session)["in_play"] == in_play
            last = session["history"][-1]
            retried = ok(send(server, session | {"turn": last["turn"]}, last["reply"]))
            assert retried.items() <= session.items()
        turn = then["sessions"][-1]
        while turn["status"] == "active":
            turn = ok(send(server, turn, refusal(turn)))
        assert turn["status"] == "exhausted"

        stranger, erased, known = (
            insight(server, start(server, user_id=user))["likeliest"]
            for user in ("new", "u1", "u2")
        )
        assert stranger == erased != known
        assert ok(admin(server, "DELETE", "/users/u0")) == {"sessions": 2, "interactions": 2}


def test_a_bundle_of_format_1_scores_as_its_own_release_did():
    bundle = read_bundle(STORED / "first" / "bundle")
    strategy = bundle.engine().strategy
    for user, then in (
        ("u2", [0.656, 0.618, 0.653, 0.928, 0.87, 0.102]),
        (None, [-0.217, 0.488, -0.04, 0.392, 1.188, -0.524]),
    ):
        logits = strategy.fm.logits(strategy.fm.taste(*bundle.histories.history(user)))
        assert logits[:6] == pytest.approx(then, abs=1e-3)
    summaries = np.append(np.linspace(0, 1, 9), [1.5, 0.5]).astype(np.float32)
    assert strategy.policy(summaries) == pytest.approx(2.7548, abs=1e-3)
