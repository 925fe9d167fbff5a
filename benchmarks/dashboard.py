"""How long the dashboard takes to load over a million stored turns.

    python -m benchmarks.dashboard [--turns N] [--databases sqlite postgres]

Simulated diners of mixed tempers hold conversations with the demo, as two A/B arms. Those are
stored as the server stores them, and then copied across 30 days until there are enough turns.
The demo's conversations are short, which makes for many sessions: the costly case here.
"""

import argparse
import random
import statistics
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from functools import partial

import psutil
from sqlalchemy import func, select

from earmark.bundles import read_bundle
from earmark.demo.bundle import demo_bundle
from earmark.dialogue.requests import Text
from earmark.simulation.user import MIXED, users_for
from earmark.store.database import Database
from earmark.store.keys import new_session_id, session_key
from earmark.store.line import Line
from earmark.store.steps import Session, opening_step, reply_step, write_steps
from earmark.store.tables import sessions, turns
from tests.browsers import ADMIN_KEY, AS_ADMIN, chromium, sign_in
from tests.servers import postgres, serving

ARMS = ("control", "candidate")
CONVERSATIONS = 2000
MONTH = 30 * 24 * 60 * 60
REPEATS = 5
UNCLEAR = ("comfort food", "surprise me", "what my gran made", "cheap", "good for a hangover")
REQUESTS = (
    "overview",
    "overview?days=7&model=control",
    "conversations",
    "conversations?outcome=active&model=nobody",
    "catalogue",
)


def played(bundle, count):
    """The steps of conversations. One reply in 20 is unclear text, and one in 50 never comes."""
    engine, dice = bundle.engine(), random.Random(0)
    for user in users_for(bundle.catalog, bundle.histories, MIXED, max_options=12, limit=count):
        opening = user.opening.model_copy(update={"learn": True, "user_id": None})
        key = session_key(new_session_id())
        session = Session(key, dice.choice(ARMS), bundle.hash, True, None, None)
        state = engine.open(opening)
        yield opening_step(session, opening, None, state.said)
        while state.said["status"] == "active" and (draw := dice.random()) > 0.02:
            before = state.said
            reply = Text(text=dice.choice(UNCLEAR)) if draw < 0.07 else user.reply(before)
            state = engine.turn(state, reply)
            actions = opening.max_turns - state.said["turns_left"]
            yield reply_step(session, before, reply, state.said, actions, None)


def fill(url, steps, wanted):
    """Store the steps and their copies. Returns how many sessions and turns there are."""
    database = Database(url)
    copies = -(-wanted // len(steps)) - 1
    with closing(Line(database)) as line, line.transaction("SELECT 1"):
        for step in steps:
            write_steps(line, [step])
    with database.reading() as connection:
        first = connection.scalar(select(func.min(sessions.c.key)))
    for copy in range(copies):
        age = MONTH * (copies - copy) / copies
        with database.writing() as connection:
            for table, key in ((sessions, sessions.c.key), (turns, turns.c.session)):
                # Like real keys, those of the copies sort by time, and so before the originals.
                changes = {key.name: f"{copy:08x}" + key}
                changes |= {one.name: one - age for one in table.c if one.name.endswith("_at")}
                rows = select(*(changes.get(one.name, one) for one in table.c)).where(key >= first)
                connection.execute(table.insert().from_select(table.c.keys(), rows))
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        if not database.file:
            connection.exec_driver_sql("VACUUM ANALYZE")  # As autovacuum would have, over a month.
        counts = [connection.scalar(select(func.count()).select_from(t)) for t in (sessions, turns)]
    database.close()
    return counts


def cpu_seconds(processes):
    """With their children's, running or ended."""
    for _ in range(10):
        with suppress(psutil.NoSuchProcess):  # A parallel worker may end while it is being read.
            families = [one for parent in processes for one in (parent, *parent.children())]
            return sum(sum(one.cpu_times()[:4]) for one in families)
    raise RuntimeError("The server or the database has stopped.")


def report(label, work, processes):
    """The CPU time of the processes means something even on a busy machine."""
    seconds, spent = [], cpu_seconds(processes)
    for _ in range(REPEATS):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    spent = (cpu_seconds(processes) - spent) / REPEATS
    print(
        f"  {label:44} median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s; "
        f"{spent:.2f} s of the server's and the database's CPU"
    )


def measure(server, processes):
    def fetch(path):
        server.http.get(f"/admin/api/{path}", headers=AS_ADMIN).raise_for_status()

    for path in REQUESTS:
        report(path, partial(fetch, path), processes)
    with chromium() as browser:
        page = browser.new_page()
        drawn = page.get_by_role("heading", name="A/B arms")
        sign_in(page, server)
        drawn.wait_for()
        report(
            "the whole page, reloaded in Chromium",
            lambda: (page.reload(), drawn.wait_for()),
            processes,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--turns", type=int, default=1_000_000)
    kinds = ["sqlite", "postgres"]
    parser.add_argument("--databases", nargs="+", choices=kinds, default=kinds)
    options = parser.parse_args()
    folder = demo_bundle()
    steps = list(played(read_bundle(folder), CONVERSATIONS))
    flags = [f"--model={arm}={folder}" for arm in ARMS]
    for kind in options.databases:
        with ExitStack() as stack:
            scratch = stack.enter_context(tempfile.TemporaryDirectory())
            url, owners = f"sqlite:///{scratch}/earmark.db", []
            if kind == "postgres":
                owners.append(stack.enter_context(postgres()))
                url = owners[0].new_database()
            print("{}: {:,} sessions, {:,} turns".format(kind, *fill(url, steps, options.turns)))
            env = {
                "EARMARK_ADMIN_KEY": ADMIN_KEY,
                "EARMARK_ARCHIVE": scratch,
                "EARMARK_SESSION_DAYS": 60,
            }
            server = stack.enter_context(serving(*flags, db=url, env=env))
            measure(server, [psutil.Process(one.pid) for one in (server, *owners)])


if __name__ == "__main__":
    main()
