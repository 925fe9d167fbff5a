"""Prometheus metrics. No label holds anything that a client chose."""

import os
from functools import cache

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Histogram,
    generate_latest,
    multiprocess,
)

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)

_REQUESTS = Histogram(
    "earmark_request_seconds",
    "Time to answer a request.",
    ["method", "route", "status"],
    buckets=_SECONDS,
)
_STAGES = Histogram("earmark_stage_seconds", "Time per stage.", ["stage"], buckets=_SECONDS)
LOAD, REPLAY, DECIDE, COMMIT, REBUILD, EXPLAIN = (
    _STAGES.labels(stage) for stage in ("load", "replay", "decide", "commit", "rebuild", "explain")
)
OPENED = Counter("earmark_sessions", "Conversations opened.", ["model"])
OUTCOMES = Counter("earmark_outcomes", "Conversations ended.", ["model", "outcome"])
TURNS_TO_SUCCESS = Histogram(
    "earmark_turns_to_success",
    "System actions in a conversation that ended with an accepted item.",
    ["model"],
    buckets=(*range(1, 16), 20, 30),
)
RELOADS = Counter("earmark_reloads", "New bundles, loaded or refused.", ["model", "result"])


@cache
def requests(method: str, route: str, status: int) -> Histogram:
    return _REQUESTS.labels(method, route, status)


def exposition() -> bytes:
    """The figures of all this server's workers."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
