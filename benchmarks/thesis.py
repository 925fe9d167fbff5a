"""What the thesis's EAR costs: training, a turn in process, and optionally the whole report.

    python -m benchmarks.thesis --data DATA/lastfm [--report]

Everything runs on one thread. The batch simulator is timed on the same conversations as the turn
function, and a turn's time leaves out the simulated user's.
"""

import argparse
import json
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from earmark.catalog.options import DEFAULTS
from earmark.progress import Progress
from earmark.research.thesis.study import FILES, reproduce
from earmark.simulation.batch import Cast, Stage
from earmark.simulation.user import users_for
from earmark.training.inputs import read_job, read_rows
from earmark.training.pipeline import train_bundle
from earmark.training.recipe import Recipe


@contextmanager
def timed(figures, name):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    figures[name] = {"wall_s": time.perf_counter() - wall, "cpu_s": time.process_time() - cpu}


def turn_times(engine, users):
    """The CPU milliseconds of each opening and each reply."""
    spent = []

    def clocked(step, *arguments):
        start = time.process_time()
        state = step(*arguments)
        spent.append(1000 * (time.process_time() - start))
        return state

    for user in users:
        state = clocked(engine.open, user.opening)
        while state.said["status"] == "active":
            state = clocked(engine.turn, state, user.reply(state.said))
    return np.array(spent)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--questions", choices=["binary", "enumerated"], default="binary")
    parser.add_argument("--conversations", type=int, default=1000, help="how many are timed")
    parser.add_argument("--report", action="store_true", help="also time `earmark reproduce`")
    options, figures = parser.parse_args(), {}
    items, train, valid, test = (options.data / name for name in FILES)

    with timed(figures, "train"):
        job = read_job(Recipe(items=items, interactions=train, valid=valid), DEFAULTS, Progress())
        engine = train_bundle(replace(job, questions=options.questions), "ear").engine()
    rows = read_rows(test, job.catalog, DEFAULTS, Progress())
    users = list(users_for(job.catalog, rows, limit=options.conversations))
    cast = Cast.like(job.catalog, job.interactions, users)
    ear = engine.strategy
    with threadpool_limits(1):
        spent = turn_times(engine, users)
        with timed(figures, "batch"):
            stage = Stage(job.catalog, job.interactions, ear.taxonomy, ear.fm, ear.reflection)
            stage.turns(cast, ear.policy)
    figures["turn_ms"] = {"mean": spent.mean(), "p99": np.percentile(spent, 99)}
    figures["batch"]["times_faster"] = spent.sum() / 1000 / figures["batch"]["cpu_s"]
    if options.report:
        with tempfile.TemporaryDirectory() as out, timed(figures, "report"):
            reproduce(options.data, Path(out), questions=options.questions)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
