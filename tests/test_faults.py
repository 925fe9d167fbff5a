"""A small fault run on each database, and proof that its audit can fail."""

import asyncio
import sqlite3
import sys
from contextlib import closing

import pytest

from benchmarks import faults
from benchmarks.ledger import Ledger, audit
from benchmarks.traffic import DATABASES, people, stack
from earmark.client.load import Plan, run_load


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
@pytest.mark.parametrize("kind", DATABASES)
def test_no_acknowledged_turn_is_lost_or_applied_twice(kind, shop_model):
    with stack(kind, shop_model) as (server, cluster):
        outages = faults.outages(server, cluster)
        ledger, restarts = faults.run(server, outages, shop_model, kills=2, users=10, gap=60)
        report = faults.report(ledger, server, restarts)
    assert report["passed"], (report, ledger.errors)
    assert report["kills"] == 2
    assert report["acknowledged_turns"] > 150


@pytest.fixture(scope="module")
def calm_run(shop_model):
    with stack("sqlite", shop_model) as (server, _):
        ledger, plan = Ledger(), Plan(server.url, opening={"learn": True})
        asyncio.run(run_load(plan, people(shop_model, lambda: ledger.started < 10), ledger))
        server.stop()
        yield ledger, server.db.removeprefix("sqlite:///")


@pytest.mark.parametrize(
    ("damage", "breach"),
    [
        ("SELECT 1", None),
        ("DELETE FROM turns WHERE rowid = (SELECT max(rowid) FROM turns)", "lost"),
        ('UPDATE turns SET reply = \'{"type":"quit"}\' WHERE turn = 2', "lost"),
        ("DELETE FROM interactions", "lost"),
        (
            "INSERT INTO turns (session, turn, model, created_at, reply, said) "
            "SELECT session, 99, model, created_at, reply, said FROM turns LIMIT 1",
            "applied_twice",
        ),
        (
            "INSERT INTO interactions (user_id, item_id, weight, source, created_at) "
            "SELECT user_id, item_id, weight, source, created_at FROM interactions LIMIT 1",
            "applied_twice",
        ),
    ],
)
def test_the_audit_finds_damage(calm_run, tmp_path, damage, breach):
    ledger, path = calm_run
    with closing(sqlite3.connect(path)) as whole, closing(sqlite3.connect(tmp_path / "c")) as copy:
        whole.backup(copy)
        copy.executescript(damage)
    breaches, _ = audit(ledger, f"sqlite:///{tmp_path / 'c'}")
    assert [name for name, count in breaches.items() if count] == ([breach] if breach else [])
