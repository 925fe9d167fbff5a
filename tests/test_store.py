"""The store on SQLite and on PostgreSQL: migrations, group commits and the order of rows."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import exc, func, select, text

from earmark.api.admin import MAX_INTERACTIONS
from earmark.api.cache import StateCache
from earmark.api.editions import Pace
from earmark.api.metrics import DECIDE
from earmark.catalog.edits import Delete, Hide, Put, edited
from earmark.dialogue.requests import Opening, Plain, Text
from earmark.errors import InputError
from earmark.store import changes, tables
from earmark.store.batches import Batches
from earmark.store.database import Database, UnavailableError
from earmark.store.line import Line
from earmark.store.marks import Marks, read_marks, take_origin
from earmark.store.migration import VERSION_TABLE
from earmark.store.sessions import expire_sessions, load_session
from earmark.store.steps import Session, opening_step, reply_step
from earmark.store.users import Liking, add_likings, read_history
from earmark.store.writer import Writer
from tests.tables import catalog_of

RED = {"type": "ask", "attribute": {"id": "colour:red", "facet": "colour", "value": "red"}}


@pytest.fixture
def database(db_url):
    with closing(Database(db_url)) as database:
        yield database


def said(turn, **more):
    return {"turn": turn, "turns_left": 9, "status": "active", "message": "", "action": RED} | more


def session(key, learn=True):
    return Session(key, "default", "hash", learn, None, None)


def opened(key, learn=True):
    return opening_step(session(key, learn), Opening(), None, said(1))


def replied(key, kind="no"):
    return reply_step(session(key), said(1), Plain(type=kind), said(2), 2, None)


def commit(database, *steps, seen=None):
    """Each step's outcome, when they arrive together."""

    async def together():
        writer = Writer(database)
        waiting = [writer.commit(step, seen) for step in steps]
        outcomes = await asyncio.gather(*waiting, return_exceptions=True)
        await writer.close()
        return outcomes

    return asyncio.run(together())


def query(database, statement):
    with database.reading() as connection:
        return [tuple(row) for row in connection.execute(statement)]


def test_the_migrations_make_exactly_the_declared_tables(database):
    with database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, tables.metadata) == []


def test_a_database_from_a_newer_release_is_refused(database, db_url):
    with database.writing() as connection:
        connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(InputError, match="newer release"):
        Database(db_url)


def test_commits_are_synced_to_disk(database):
    if database.file:
        assert query(database, text("PRAGMA journal_mode")) == [("wal",)]
        assert query(database, text("PRAGMA synchronous")) == [(2,)]
    else:
        assert query(database, text("SHOW synchronous_commit")) == [("on",)]


def test_turns_that_arrive_together_share_a_commit(database, monkeypatch):
    commits, real = [], Line.transaction
    monkeypatch.setattr(Line, "transaction", lambda *given: commits.append(1) or real(*given))
    assert commit(database, *(opened(f"s{number}") for number in range(50))) == [True] * 50
    assert len(commits) == 1


def test_a_bad_or_overtaken_write_does_not_fail_its_batch(database):
    commit(database, opened("a"), opened("b"), opened("c"))
    bad = replied("c")._replace(liked=(None, None, None, 1.0, "accepted", 0.0))
    batch = [replied("a"), replied("a", "yes"), replied("gone"), bad, replied("b"), opened("d")]
    outcomes = commit(database, *batch)
    assert isinstance(outcomes.pop(3), exc.IntegrityError)
    assert outcomes == [True, False, False, True, True]
    with database.reading() as connection:
        logs = {key: load_session(connection, key).log for key in "abcd"}
    assert {key: len(log) for key, log in logs.items()} == {"a": 2, "b": 2, "c": 1, "d": 1}
    assert logs["a"][1][0] == Plain(type="no")


def test_a_write_notices_a_change_that_its_process_has_not_seen(database):
    with database.writing() as connection:
        assert changes.append_edits(connection, [Hide("mug", True)], 0) == 1
        assert changes.append_edits(connection, [Delete("mug")], 0) is None
    assert commit(database, opened("a"), seen=0) == [False]
    assert commit(database, opened("a"), seen=1) == [True]


def test_report_columns_say_what_a_reply_counted_as(database):
    def worded(key, replies, ignored, learn=True):
        after = said(2, understood={"replies": replies, "ignored": ignored})
        return reply_step(session(key, learn), said(1), Text(text="meh, zork"), after, 2, None)

    commit(database, opened("a"), opened("b"), opened("c", learn=False))
    skip = [{"type": "skip"}]
    commit(database, worded("a", skip, ["zork"]), worded("b", [], []), worded("c", [], [], False))
    columns = select(*tables.turns.c["answered", "subject", "reply_type", "unread"])
    assert query(database, columns.where(tables.turns.c.turn == 2).order_by("session")) == [
        ("ask", "colour:red", "skip", "zork"),
        ("ask", "colour:red", "text", "meh, zork"),
        (None, None, None, None),
    ]


def test_expiry_takes_a_sessions_turns_with_it(database):
    commit(database, opened("a"))
    with database.writing() as connection:
        assert (expire_sessions(connection, 0), expire_sessions(connection, 2**40)) == (0, 1)
    assert query(database, select(func.count()).select_from(tables.turns)) == [(0,)]


def test_the_training_mark_waits_for_an_insert_that_commits_out_of_order(postgres_server):
    def marks():
        with database.reading() as connection:
            return read_marks(connection, take_origin(connection))

    with (
        closing(Database(postgres_server.new_database())) as database,
        ThreadPoolExecutor() as pool,
    ):
        with database.writing() as slow:
            add_likings(slow, [Liking("key", "ann", "mug")])
            with database.writing() as quick:
                add_likings(quick, [Liking("key", "ann", "jug")])
            pending = pool.submit(marks)
            assert wait([pending], timeout=0.5).not_done
        assert pending.result() == Marks(0, 2)


def test_a_history_holds_only_what_lies_beyond_the_bundles_marks(database):
    with database.writing() as connection:
        changes.append(connection, "erase", user_key="key")
        add_likings(connection, [Liking("key", "ann", item) for item in ("mug", "jug", "jug")])
        assert read_history(connection, "key", Marks()) == ([("mug", 1), ("jug", 2)], False)
        assert read_history(connection, "key", Marks(1, 2)) == ([("jug", 1)], True)


def test_a_history_is_in_the_order_of_each_items_latest_liking(database):
    with database.writing() as connection:
        for items in (["jug", "pot", "cup"], ["mug", "jug", "bowl"]):
            add_likings(connection, [Liking("key", "ann", item) for item in items])
        recent = read_history(connection, "key", Marks()).recent
    assert recent == [("pot", 1), ("cup", 1), ("mug", 1), ("jug", 2), ("bowl", 1)]


def test_the_most_interactions_in_a_request_are_stored_in_order(database):
    likings = [Liking("key", "a%s?", f"i{row}", row + 0.5) for row in range(MAX_INTERACTIONS)]
    with database.writing() as connection:
        add_likings(connection, likings)
    columns = select(*tables.interactions.c[(*Liking._fields, "source")]).order_by("id")
    assert query(database, columns) == [(*one, "posted") for one in likings]


def test_a_bundles_marks_hide_nothing_in_another_or_a_restored_database(database):
    with database.writing() as connection:
        for item in ("mug", "jug"):
            changes.append_edits(connection, [Delete(item)], 9)
    with database.reading() as connection:
        origin = take_origin(connection)
    with database.writing() as connection:
        assert read_marks(connection, origin) == Marks(2, 0)
        assert read_marks(connection, origin | {"database": "another"}) == Marks()
        connection.execute(text("DELETE FROM changes WHERE id = 2"))
        assert changes.append_edits(connection, [Delete("cup")], 1) == 2
        assert read_marks(connection, origin) == Marks(1, 0)


ITEM = st.sampled_from(["mug", "jug", "cup"])
PRICE = st.sampled_from([5, 25.5, "cheap"])
EDIT = st.one_of(
    st.builds(Put, ITEM, st.just("Name"), st.fixed_dictionaries({"price": st.tuples(PRICE)})),
    st.builds(Hide, ITEM, st.booleans()),
    st.builds(Delete, ITEM),
)


@given(st.lists(EDIT, max_size=8))
def test_edits_that_a_catalogue_cannot_take_are_left_out_and_no_others(edits):
    def summary(catalog):
        return catalog.items.ids, catalog.hidden.tolist(), catalog.matrix.toarray().tolist()

    base, warnings = catalog_of({"mug": ["colour:red"], "jug": []}, prices=[8, 12]), []
    good = [edit for edit in edits if "cheap" not in repr(edit)]
    assert summary(changes.fitting(base, edits, warnings.append)) == summary(edited(base, good))
    assert len(warnings) == len(edits) - len(good)


def test_the_state_cache_drops_the_longest_silent(shop_bundle):
    state, cache = shop_bundle.engine().open(Opening()), StateCache(50_000)
    for number in range(100):
        for key in (str(number), "busy"):
            cache.put(session(key), 0, state, 500)
    kept = [number for number in range(100) if cache.get(str(number))]
    assert cache.get("busy") and 2 < len(kept) < 20 and kept == list(range(kept[0], 100))


def test_slow_work_leaves_the_event_loop_free():
    def quick():
        return threading.current_thread()

    def costly():
        until = time.thread_time() + 0.04
        while time.thread_time() < until:
            pass
        return quick()

    def on_loop(pace, work, **options):
        return asyncio.run(pace.run(DECIDE, work, **options)) is threading.current_thread()

    pace = Pace(0)
    assert not on_loop(Pace(60), quick) and not on_loop(pace, quick, slow=True)
    assert not all(on_loop(pace, costly) for _ in range(10))
    assert on_loop(pace, quick)


def test_jobs_that_wait_together_share_a_batch_and_keep_their_own_outcomes():
    batches = []

    async def work(jobs):
        batches.append("".join(jobs))
        if failure := {"cd": ValueError("bug"), "gh": UnavailableError("away")}.get(batches[-1]):
            raise failure
        return [KeyError(job) if job == "b" else job.upper() for job in jobs]

    async def everyone():
        submit = Batches(work, 2).submit
        outcomes = await asyncio.gather(*map(submit, "abcdefghi"), return_exceptions=True)
        return [*map(str, outcomes), await submit("j")]

    assert asyncio.run(everyone()) == ["A", "'b'", "bug", "bug", "E", "F", *["away"] * 3, "J"]
    assert batches == ["ab", "cd", "ef", "gh", "j"]
