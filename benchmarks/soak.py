"""Many users for many turns on each database: no error, and flat memory.

    python -m benchmarks.soak [--db sqlite|postgres] [--users 200] [--turns 100000]

No request is retried. Memory is flat if the server's peak in the last quarter of the turns is
within 5% of its peak in the second quarter; the first is left for caches to fill.
"""

import asyncio
import json
import sys

import psutil

from benchmarks.traffic import DATABASES, parser, people, stack
from earmark.client.load import Plan, Tally, run_load
from earmark.demo.bundle import demo_bundle

SAMPLES = 100
MOST_GROWTH = 0.05


class Watch(Tally):
    """Samples the server's resident memory at even steps of the turns."""

    def __init__(self, pid, turns):
        super().__init__()
        self.process, self.step, self.megabytes = psutil.Process(pid), max(1, turns // SAMPLES), []

    def answered(self, conversation, reply):
        if len(self.latencies) % self.step == 0:
            self.megabytes.append(self.process.memory_info().rss / 1e6)

    def server_cpu(self):
        return sum(self.process.cpu_times()[:2])

    def peaks(self):
        """The most megabytes in each quarter of the run."""
        size = SAMPLES // 4
        return [max(self.megabytes[at : at + size], default=0) for at in range(0, SAMPLES, size)]


def soak(kind, model, users, turns):
    with stack(kind, model) as (server, _):
        watch = Watch(server.pid, turns)
        plan = Plan(server.url, users=users, duration=3600, opening={"learn": True})
        before = watch.server_cpu()
        asyncio.run(run_load(plan, people(model, lambda: len(watch.latencies) < turns), watch))
        spent = watch.server_cpu() - before
    figures, peaks = watch.figures(), watch.peaks()
    shown = (
        "turns",
        "conversations",
        "errors",
        "error_causes",
        "turns_per_second",
        "p50_ms",
        "p99_ms",
    )
    return {
        "database": kind,
        "users": users,
        **{name: figures[name] for name in shown},
        "server_cpu_ms_per_turn": 1000 * spent / max(1, figures["turns"]),
        "client_cpu_ms_per_turn": 1000 * watch.cpu_seconds / max(1, figures["turns"]),
        "peak_mb_by_quarter": [round(peak, 1) for peak in peaks],
        "passed": figures["turns"] >= turns
        and figures["errors"] == figures["unfinished"] == 0
        and peaks[3] <= peaks[1] * (1 + MOST_GROWTH),
    }


def main():
    flags = parser(__doc__)
    flags.add_argument("--users", type=int, default=200)
    flags.add_argument("--turns", type=int, default=100_000)
    given, passed = flags.parse_args(), True
    for kind in given.db or DATABASES:
        report = soak(kind, demo_bundle(), given.users, given.turns)
        print(json.dumps(report), flush=True)
        passed &= report["passed"]
    return passed


if __name__ == "__main__":
    sys.exit(not main())
