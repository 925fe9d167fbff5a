"""Kill the server and break its database under load, then audit what the clients were told.

    python -m benchmarks.faults [--db sqlite|postgres] [--kills 20] [--users 50]

The users retry as `earmark.Client` does. An opening whose answer is lost is not sent again, so
those are the only errors allowed. It needs Linux, to limit the size of the server's files.
"""

import asyncio
import json
import random
import resource
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial

from benchmarks.ledger import Ledger, audit
from benchmarks.traffic import DATABASES, parser, people, stack
from earmark.client.load import Plan, run_load
from earmark.demo.bundle import demo_bundle

PATIENCE_SECONDS = 120


@contextmanager
def full_disk(server):
    """Every write to a file fails, the log's too."""
    before = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, before[1]))
    yield
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, before)


@contextmanager
def locked(server):
    """Another program holds SQLite's write lock."""
    with closing(sqlite3.connect(server.db.removeprefix("sqlite:///"), timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def stopped(cluster, mode):
    cluster.stop(mode)
    yield
    cluster.start()


@contextmanager
def read_only(cluster):
    """As a primary is after a failover."""
    cluster.execute("ALTER SYSTEM SET default_transaction_read_only = on")
    cluster.execute("SELECT pg_reload_conf()")
    yield
    cluster.execute("ALTER SYSTEM RESET default_transaction_read_only")
    cluster.execute("SELECT pg_reload_conf()")


def outages(server, cluster):
    if cluster is None:
        return {"full disk": partial(full_disk, server), "locked": partial(locked, server)}
    return {
        "restart": partial(stopped, cluster, "fast"),
        "crash": partial(stopped, cluster, "immediate"),
        "read-only": partial(read_only, cluster),
    }


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {PATIENCE_SECONDS} s for {what}.")
        time.sleep(0.02)


def refuses(server):
    """Whether an opening gets 503 with Retry-After. Any other failure ends the run."""
    answer = server.http.post("/sessions", json={"learn": False})
    if answer.status_code == 503 and "retry-after" in answer.headers:
        return True
    answer.raise_for_status()
    return False


def inflict(server, faults, ledger, kills, gap):
    """Each fault in a shuffled order, with about `gap` acknowledged turns before and after it."""
    chance, restarts = random.Random(0), []

    def traffic():
        goal = len(ledger.latencies) + chance.randint(gap // 2, gap * 3 // 2)
        wait_for(lambda: len(ledger.latencies) >= goal, "turns to be acknowledged")

    for name in chance.sample(["kill"] * kills + list(faults), kills + len(faults)):
        traffic()
        if name == "kill":
            server.kill()
            restarts.append(time.time())
            server.start()
            continue
        with faults[name]():  # The server is left running: it must recover by itself.
            wait_for(partial(refuses, server), f"503 during the fault {name!r}")
            time.sleep(1)
    traffic()
    return restarts


def run(server, faults, model, kills, users, gap):
    """The ledger of a run, and the times at which the server was dead."""
    ledger = Ledger()
    plan = Plan(server.url, users=users, duration=1800, retries=60, opening={"learn": True})
    crowd = people(model, lambda: not trouble.done())
    with ThreadPoolExecutor(1) as thread:
        trouble = thread.submit(inflict, server, faults, ledger, kills, gap)
        asyncio.run(run_load(plan, crowd, ledger))
    return ledger, trouble.result()


def report(ledger, server, restarts):
    breaches, counts = audit(ledger, server.db, restarts)
    unanswered = sum(n for cause, n in ledger.errors.items() if cause.startswith("No answer"))
    breaches["other_errors"] = ledger.errors.total() - unanswered
    return {
        "kills": len(restarts),
        "conversations": len(ledger.sessions),
        "acknowledged_turns": len(ledger.latencies),
        "unanswered_openings": unanswered,
        **counts,
        **breaches,
        "passed": not any(breaches.values()),
    }


def main():
    flags = parser(__doc__)
    flags.add_argument("--kills", type=int, default=20)
    flags.add_argument("--users", type=int, default=50)
    given, model, passed = flags.parse_args(), demo_bundle(), True
    for kind in given.db or DATABASES:
        with stack(kind, model) as (server, cluster):
            faults = outages(server, cluster)
            ledger, restarts = run(server, faults, model, given.kills, given.users, gap=600)
            figures = report(ledger, server, restarts)
        print(json.dumps({"database": kind, "faults": list(faults), **figures}), flush=True)
        passed &= figures["passed"]
    return passed


if __name__ == "__main__":
    sys.exit(not main())
