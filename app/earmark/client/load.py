"""Simulated users over HTTP, in a closed loop or at a fixed rate."""

import asyncio
import math
from array import array
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from time import perf_counter, process_time
from typing import Any, TypeVar

import httpx
import numpy as np

from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.client.conversation import OpeningFields
from earmark.client.errors import ServiceError
from earmark.client.remote import AsyncClient, AsyncConversation
from earmark.client.wire import OneConnection
from earmark.dialogue.requests import Reply
from earmark.simulation.metrics import Result, describe, summarise
from earmark.simulation.user import ALL_OPTIONS, SimulatedUser, Temper, users_for

T = TypeVar("T")

CAUSES_SHOWN = 5


@dataclass(frozen=True)
class Plan:
    """How hard to press a server, and for how long at most."""

    url: str
    users: int = 10
    rate: float | None = None
    """Turns a second, over all users. Without it, each user replies as soon as it is answered."""
    duration: float = 600.0
    api_key: str | None = None
    timeout: float = 30.0
    retries: int = 0
    opening: OpeningFields = field(default_factory=OpeningFields)
    """Fields that replace those of each simulated user's opening."""


class Tally:
    """What a run has seen so far. It stays valid if the run is interrupted."""

    def __init__(self) -> None:
        self.results: list[Result] = []
        self.latencies = array("d")
        self.errors: Counter[str] = Counter()
        self.started = 0
        self.seconds = self.cpu_seconds = 0.0

    def answered(self, conversation: AsyncConversation, reply: Reply | None) -> None:
        """Called after each acknowledged turn, for a subclass that keeps its own record."""

    def figures(self) -> dict[str, Any]:
        """JSON values. The protocol's figures cover the conversations that reached their end."""
        quality = {"conversations": 0, "sr15": None, "at": None, "hdcg": None}
        turns, errors = len(self.latencies), self.errors.total()
        marks = {"p50_ms": 50, "p95_ms": 95, "p99_ms": 99, "max_ms": 100}
        return {
            **(summarise(self.results) if self.results else quality),
            "unfinished": self.started - len(self.results) - errors,
            "errors": errors,
            "error_causes": dict(self.errors.most_common(CAUSES_SHOWN)),
            "turns": turns,
            "seconds": self.seconds,
            "turns_per_second": turns / self.seconds if self.seconds else 0.0,
            **{
                name: 1000 * float(np.percentile(self.latencies, mark)) if turns else None
                for name, mark in marks.items()
            },
            "client_cpu": self.cpu_seconds / self.seconds if self.seconds else 0.0,
        }


def describe_load(figures: dict[str, Any]) -> list[str]:
    """The figures of a `Tally`, as lines for a person."""
    lines = describe(figures).splitlines() if figures["conversations"] else []
    if figures["turns"]:
        lines += [
            "{turns:,} turns in {seconds:.1f} s: {turns_per_second:,.1f} a second",
            "Latency in ms: p50 {p50_ms:.1f}, p95 {p95_ms:.1f}, p99 {p99_ms:.1f}, max {max_ms:.1f}",
        ]
    lines = [line.format(**figures) for line in [*lines, "Errors: {errors:,}"]]
    lines += [f"{times:8,}  {cause}" for cause, times in figures["error_causes"].items()]
    if figures["unfinished"]:
        lines.append(
            f"Stopped early: {figures['unfinished']:,} open conversations are left out of SR@15."
        )
    if figures["client_cpu"] > 0.9 and figures["seconds"] > 1:
        lines.append("This process filled a core, so the server may be faster than it shows.")
    return lines


def crowd(
    catalog: Catalog,
    rows: Interactions,
    total: int,
    temper: Temper,
    *,
    max_options: int = ALL_OPTIONS,
    seed: int = 0,
) -> Iterator[SimulatedUser]:
    """The users that `earmark evaluate` meets. Each further pass has a new seed."""
    for lap, done in enumerate(range(0, total, len(rows))):
        yield from users_for(
            catalog, rows, (temper,), max_options=max_options, limit=total - done, seed=seed + lap
        )


async def run_load(plan: Plan, people: Iterator[SimulatedUser], tally: Tally) -> None:
    """Hold a conversation for each person, `plan.users` at a time, until time or people run out.

    Raises ServiceError if the server is not ready at the start. Later errors are counted.
    """
    tls = httpx.create_ssl_context()

    def connect() -> AsyncClient:
        transport = OneConnection(tls, plan.timeout)
        return AsyncClient(
            plan.url, api_key=plan.api_key, retries=plan.retries, transport=transport
        )

    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(connect()) for _ in range(plan.users)]
        await clients[0].ready()
        await clients[0].attributes(model=plan.opening.get("model"), limit=1)
        began, spent = perf_counter(), process_time()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(plan.duration), asyncio.TaskGroup() as group:
                    for seat, client in enumerate(clients):
                        clock = _Clock(plan, began, seat, tally)
                        group.create_task(_occupy(client, clock, people, plan.opening, tally))
        finally:
            tally.seconds, tally.cpu_seconds = perf_counter() - began, process_time() - spent


class _Clock:
    """Paces and times one user's requests.

    At a fixed rate each request has a due time that no slow answer moves, and its latency counts
    from then. So a stall shows in every request that it held up, not only in the one that met it.
    """

    def __init__(self, plan: Plan, began: float, seat: int, tally: Tally) -> None:
        self._latencies = tally.latencies
        self._due = count(began + seat / plan.rate, plan.users / plan.rate) if plan.rate else None

    async def timed(self, request: Callable[[], Awaitable[T]]) -> T:
        due = next(self._due) if self._due else math.inf
        if self._due and due > perf_counter():
            await asyncio.sleep(due - perf_counter())
        since = min(due, perf_counter())
        answer = await request()
        self._latencies.append(perf_counter() - since)
        return answer


async def _occupy(
    client: AsyncClient,
    clock: _Clock,
    people: Iterator[SimulatedUser],
    fields: OpeningFields,
    tally: Tally,
) -> None:
    for person in people:
        tally.started += 1
        try:
            conversation = await clock.timed(partial(client.start, person.opening, **fields))
            tally.answered(conversation, None)
            while conversation.active:
                reply = person.reply(conversation.latest)
                await clock.timed(partial(conversation.reply, reply))
                tally.answered(conversation, reply)
        except ServiceError as error:
            tally.errors[f"{error.status}: {error}" if error.status else str(error)] += 1
        else:
            tally.results.append(person.result())
