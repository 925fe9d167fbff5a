"""The HTTP routes."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import psutil

from benchmarks.features.timing import beside, median, once
from earmark.bundles import read_bundle, write_bundle
from earmark.catalog.edits import Put
from earmark.store.changes import append_edits, read_head
from earmark.store.database import Database
from tests.http_talk import ADMIN_ENV, admin, insight, ok, refusal, send, start, view
from tests.servers import serving

WISH = {"attributes": ["colour:red", "kind:lamp"]}
TEXT = "a red or blue lamp, no coper, under 40"
OPENINGS = {
    "nothing": {},
    "attributes": WISH,
    "text": {"text": TEXT},
    "a known user": {"user_id": "u1", **WISH},
    "100 liked items": {"liked_items": [f"i{row}" for row in range(100)]},
    "require, exclude and ranges": {
        "require": ["colour:red", "colour:blue"],
        "exclude": ["material:oak"],
        "ranges": {"price": {"max": 40}},
    },
}
REPLIES = {
    "tell": {"type": "tell", "want": ["material:steel"], "ranges": {"rating": {"min": 3}}},
    "text": {"type": "text", "text": TEXT},
    "text that is not understood": {"type": "text", "text": "wibble wobble " * 70},
}


def opened(server, **opening):
    return [start(server, **WISH | opening) for _ in range(21)]


def refuse(server, turn):
    return ok(send(server, turn, refusal(turn)))


def fetch(server, path):
    server.http.get(path).raise_for_status()


def megabytes(server):
    return f"{psutil.Process(server.pid).memory_info().rss / 1e6:,.0f} MB"


def conversations(shop):
    with shop.serving() as server, shop.serving(db=server.db) as replica:
        idle = megabytes(server)
        yield "a reply", median(partial(refuse, server), opened(server))
        yield from beside(server, "the first text", lambda: once(start, server, text=TEXT))
        for name, opening in OPENINGS.items():
            yield f"opening with {name}", median(lambda _, body=opening: start(server, **body))
        for name, reply in REPLIES.items():
            yield (
                name,
                median(lambda turn, body=reply: ok(send(server, turn, body)), opened(server)),
            )
        first = opened(server)
        second = [refuse(server, turn) for turn in first]
        yield "a retry", median(partial(refuse, server), first)
        yield "GET /sessions/{id}", median(partial(view, server), second)
        yield "its insight", median(partial(insight, server), second)
        yield "undo", median(lambda turn: ok(send(server, turn, "undo")), second)
        elsewhere = [refuse(server, turn) for turn in opened(server)]
        yield "a reply on another replica", median(partial(refuse, replica), elsewhere)
        for path in ("/attributes", "/attributes?q=ka", "/metrics"):
            yield f"GET {path}", median(partial(fetch, server), [path] * 21)
        yield "POST /welcome", median(lambda _: ok(server.http.post("/welcome")))
        yield "the server's memory at its start", idle
        yield "the server's memory after all that", megabytes(server)
        yield from longest(server, replica)


def longest(server, replica):
    """A conversation that refuses all, with the longest lists, until items or turns run out."""
    turns = [start(server, k=100, max_turns=1000)]

    def step():
        turn = turns[-1]
        listing = turn["action"]["type"] == "recommend"
        turns.append(ok(send(server, turn, "reject" if listing else "skip")))

    seconds = []
    while turns[-1]["status"] == "active":
        seconds.append(once(step))
    last = turns[-1]
    yield "the longest conversation, with lists of 100", f"{len(seconds):,} turns"
    yield "the slowest of its last five turns", max(seconds[-5:])
    path = f"/sessions/{last['session_id']}"  # Parsing the answer here would delay the bystander.
    yield from beside(server, "reading it", partial(once, fetch, server, path))
    yield from beside(
        replica,
        "its undo on another replica",
        lambda: once(lambda: ok(send(replica, last, "undo"))),
    )
    yield "the server's memory after it", megabytes(server)


def administration(shop):
    with tempfile.TemporaryDirectory() as folder:
        model = shutil.copytree(shop.model, Path(folder, "bundle"))
        env = ADMIN_ENV | {"EARMARK_RELOAD_SECONDS": 0}
        with (
            serving("--model", model, env=env) as server,
            serving("--model", model, env=env, db=server.db) as replica,
        ):
            yield "a reply", median(partial(refuse, server), opened(server))
            yield from edits(server, replica)
            yield from users(server, shop)
            write_bundle(replace(read_bundle(model), origin={"copy": 2}), model)
            yield from beside(
                server, "a reload", lambda: once(lambda: ok(admin(server, "POST", "/admin/reload")))
            )
            yield "the server's memory after all that", megabytes(server)
            yield from restarts(replica)


def restarts(server):
    """Every start applies all the edits that the database holds."""
    server.kill()
    yield "a start", once(server.start)
    server.kill()
    puts = [Put(f"log{n}", "Paper lamp", {"brand": [f"maker {n}"]}) for n in range(10_000)]
    with closing(Database(server.db)) as database, database.writing() as connection:
        append_edits(connection, puts, read_head(connection))
    yield "a start after 10,000 edits, each with a new value", once(server.start)


def edits(server, replica):
    rows = count(5)  # Each edit is of another item.

    def put(prefix="i", price=12.5, row=None, **more):
        body = {"name": "Paper lamp", "attributes": {"colour": ["red"], "price": [price], **more}}
        ok(admin(server, "PUT", f"/items/{prefix}{row or next(rows)}", body))

    def hide():
        ok(admin(server, "PATCH", f"/items/i{next(rows)}", {"hidden": True}))

    def after(edit, subjects):
        for subject in subjects[:5]:
            edit()
            yield subject

    def together(edit):
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(lambda _: edit(), range(40)))

    few = range(5)
    for one in (server, replica):
        start(one, text=TEXT)
    yield "PUT of a new item", median(put, ["new"] * 5)
    yield "PUT of other attributes", median(put, ["i"] * 5)
    yield "PUT of another price", median(lambda cents: put("i", 12 + cents / 100, 10), few)
    yield "PATCH", median(lambda _: hide(), few)
    yield "DELETE", median(lambda row: ok(admin(server, "DELETE", f"/items/i{row}")), few)
    texts = after(lambda: put(brand=[f"maker {next(rows)}"]), few)
    yield "a text after a PUT of a new value", median(lambda _: start(server, text=TEXT), texts)
    for name, edit in (("PUT", put), ("PATCH", hide)):
        for place, one in (("", server), (", on another replica", replica)):
            turns = after(edit, opened(one))
            yield f"a reply after a {name}{place}", median(partial(refuse, one), turns)
        texts = after(edit, few)
        yield f"a text after a {name}", median(lambda _: start(server, text=TEXT), texts)
        yield from beside(server, f"40 of {name} from 8 clients", partial(once, together, edit))


def users(server, shop):
    def post(size):
        rows = [{"user_id": "keen", "item_id": f"i{5 + n % (shop.size - 5)}"} for n in range(size)]
        ok(admin(server, "POST", "/interactions", rows))

    yield "POST of an interaction", median(post, [1] * 21)
    yield from beside(server, "POST of 2,500", lambda: median(post, [2500] * 3))
    yield "that user's opening", median(lambda _: start(server, user_id="keen", **WISH))
    yield "erasing them", once(lambda: ok(admin(server, "DELETE", "/users/keen")))
