"""What a durable POST /turn costs the server, against a FastAPI route that echoes its body.

    python -m benchmarks.turn_cost --model models/lastfm --test DATA/lastfm/test.csv

Simulated users, with `learn` on, reply over raw sockets so that the client is not the bottleneck.
Each round opens its conversations first, times their turns, then sends the same bodies to the
echo route. CPU is the server process's, all threads; PostgreSQL's own is not in it.
"""

import argparse
import asyncio
import itertools
import json
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import orjson
import psutil
import uvloop
from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from earmark.bundles import read_bundle
from earmark.catalog.files import read_interactions
from earmark.simulation.conversations import simulate
from earmark.simulation.user import users_for
from tests.servers import free_port, postgres, serving

echo_app = FastAPI()


@echo_app.post("/turn")
async def echo(body: dict) -> dict:
    return body


class Link:
    """One keep-alive connection to a server on loopback."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    async def post(self, path, body):
        content = orjson.dumps(body)
        self.writer.write(
            b"POST %b HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
            b"Content-Length: %d\r\n\r\n%b" % (path, len(content), content)
        )
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = int(head.partition(b"content-length: ")[2].partition(b"\r")[0])
        answer = await self.reader.readexactly(length)
        if not head.startswith(b"HTTP/1.1 20"):
            raise RuntimeError(answer.decode())
        return orjson.loads(answer)


def drive(pid, port, clients, jobs, work):
    """Run `work(link, job)` over the jobs. Returns the server's CPU seconds, and the seconds."""

    async def client(queue):
        link = Link(*await asyncio.open_connection("127.0.0.1", port))
        for job in queue:
            await work(link, job)
        link.writer.close()

    async def everyone():
        queue = iter(jobs)
        await asyncio.gather(*(client(queue) for _ in range(clients)))

    process = psutil.Process(pid)
    cpu, began = sum(process.cpu_times()[:2]), time.perf_counter()
    uvloop.run(everyone())
    return sum(process.cpu_times()[:2]) - cpu, time.perf_counter() - began


def converse(server, users, clients, rate=None):
    """Hold the conversations. At a fixed rate, a latency counts from when its turn was due."""
    opened, bodies, latencies, due = [], [], [], None

    async def begin(link, user):
        opening = user.opening.model_dump(exclude_unset=True) | {"learn": True}
        opened.append((user, await link.post(b"/sessions", opening)))

    async def finish(link, job):
        nonlocal due
        user, turn = job
        while turn["status"] == "active":
            reply = user.reply(turn).model_dump()
            body = {"session_id": turn["session_id"], "turn": turn["turn"], "reply": reply}
            began = time.perf_counter()
            if rate:
                due = due or itertools.count(began, 1 / rate)
                began = next(due)
                await asyncio.sleep(began - time.perf_counter())
            turn = await link.post(b"/turn", body)
            latencies.append(time.perf_counter() - began)
            bodies.append(body)

    opening_cpu, _ = drive(server.pid, server.port, clients, users, begin)
    cpu, seconds = drive(server.pid, server.port, clients, opened, finish)
    figures = {
        "opening_ms": 1000 * opening_cpu / len(opened),
        "turn_ms": 1000 * cpu / len(bodies),
        "turns_per_second": len(bodies) / seconds,
        "p99_ms": 1000 * float(np.percentile(latencies, 99)),
    }
    return figures, bodies


@contextmanager
def echoing():
    """The echo server's process id and port."""
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "benchmarks.turn_cost:echo_app", "--no-access-log"]
    command += ["--port", str(port), "--loop", "uvloop", "--http", "httptools"]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[1], stderr=subprocess.PIPE
    ) as process:
        try:
            next(line for line in process.stderr if b"running on" in line)
            yield process.pid, port
        finally:
            process.kill()


def measure(options, db, sample, engine):
    with ExitStack() as stack:
        echo_server = stack.enter_context(echoing())
        began = time.perf_counter()
        server = stack.enter_context(serving("--model", options.model.resolve(), db=db))
        start = {"start_seconds": time.perf_counter() - began}
        start["start_mb"] = psutil.Process(server.pid).memory_info().rss / 1e6
        rounds = []
        for seed in range(options.rounds):
            figures, bodies = converse(server, sample(seed), options.clients)
            cpu, _ = drive(
                *echo_server, options.clients, bodies, lambda link, body: link.post(b"/turn", body)
            )
            figures["echo_ms"] = 1000 * cpu / len(bodies)
            figures["ratio"] = figures["turn_ms"] / figures["echo_ms"]
            users, began = sample(seed), time.process_time()
            actions = sum(result.actions for result in simulate(engine, users))
            figures["engine_ms"] = 1000 * (time.process_time() - began) / actions
            rounds.append(figures)
        medians = {name: statistics.median(one[name] for one in rounds) for name in rounds[0]}
        half = medians["turns_per_second"] / 2
        paced, _ = converse(server, sample(options.rounds), options.clients, half)
        medians["half_rate_p99_ms"], medians["half_rate_turn_ms"] = (
            paced["p99_ms"],
            paced["turn_ms"],
        )
    return {name: round(figure, 3) for name, figure in (medians | start).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--conversations", type=int, default=1000, help="in each round")
    parser.add_argument("--rounds", type=int, default=3, help="the figures are their medians")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--only", choices=["sqlite", "postgres"])
    options = parser.parse_args()
    bundle = read_bundle(options.model)
    rows, _ = read_interactions(options.test, bundle.catalog)
    threadpool_limits(1)

    def sample(seed):
        return list(users_for(bundle.catalog, rows, limit=options.conversations, seed=seed))

    results = {}
    if options.only != "postgres":
        results["sqlite"] = measure(options, None, sample, bundle.engine())
    if options.only != "sqlite":
        with postgres() as cluster:
            results["postgres"] = measure(options, cluster.new_database(), sample, bundle.engine())
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
