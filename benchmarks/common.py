"""What the default strategy's benchmarks share."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from earmark.bundles import read_bundle
from earmark.catalog.files import read_interactions

RECIPES = Path(__file__).parent.parent / "models"
DATA_SETS = ("lastfm", "lastfm-shuffled", "lastfm-star", "books", "entree")


def parser(description):
    flags = argparse.ArgumentParser(description=description.splitlines()[0])
    flags.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    flags.add_argument("--models", type=Path, default=RECIPES, help="where bundles are kept")
    return flags


def earmark(*arguments):
    """Run the command. Returns its wall seconds, CPU seconds and peak megabytes."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "earmark", *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(process.returncode)
    return {
        "wall_s": round(time.perf_counter() - began, 1),
        "cpu_s": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": usage.ru_maxrss // 1024,
    }


def train(options, name):
    recipe = RECIPES / f"{name}.toml"
    return earmark(
        "train", "--recipe", recipe, "--data", options.data, "--out", options.models / name
    )


def bundle_and_rows(options, name, part):
    """A data set's bundle, trained now if it is not there, and its `valid` or `test` rows."""
    if not (options.models / name).is_dir():
        train(options, name)
    bundle = read_bundle(options.models / name)
    return bundle, read_interactions(options.data / name / f"{part}.csv", bundle.catalog)[0]


def turn_times(engine, users):
    """The milliseconds that each opening took, and each later turn, less the simulated user's."""
    first, later = [], []
    for user in users:
        began = time.perf_counter()
        state = engine.open(user.opening)
        first.append(1000 * (time.perf_counter() - began))
        while state.said["action"]:
            reply = user.reply(state.said)
            began = time.perf_counter()
            state = engine.turn(state, reply)
            if state.said["action"]:
                later.append(1000 * (time.perf_counter() - began))
    return first, later
