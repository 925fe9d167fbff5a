"""SR@15, AT and hDCG of the default strategy on test rows, with a learned and a flat prior.

    python -m benchmarks.quality --data DATA [--only lastfm]

`lastfm`'s first figure is taken over HTTP, by `earmark load` against `earmark serve`.
"""

import json
import subprocess
import sys

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA_SETS, bundle_and_rows, parser
from earmark.catalog.interactions import Interactions
from earmark.catalog.vocabulary import Vocabulary
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import summarise
from earmark.simulation.user import Temper, users_for
from earmark.training.job import Job
from earmark.training.pipeline import train_bundle
from tests.servers import serving

SAMPLE = 12_000
"""The most rows behind a figure with a flat prior or with 12 options."""


def show(label, figures):
    sr, at = figures["sr15_interval"], figures["at_interval"]
    print(
        f"| {label} | {figures['conversations']:,} "
        f"| {figures['sr15']:.4f} ({sr[0]:.3f}–{sr[1]:.3f}) "
        f"| {figures['at']:.2f} ({at[0]:.2f}–{at[1]:.2f}) | {figures['hdcg']:.3f} |",
        flush=True,
    )


def over_http(options, name):
    folder = options.data / name
    with serving("--model", (options.models / name).resolve()) as server:
        flags = [
            "--url",
            server.url,
            "--items",
            folder / "items.csv",
            "--test",
            folder / "test.csv",
        ]
        command = [sys.executable, "-m", "earmark", "load", *flags, "--users", "32", "--json"]
        return json.loads(subprocess.check_output([*command, "--duration", "3600"]))


def measure(options, name):
    bundle, rows = bundle_and_rows(options, name, "test")
    catalog, learned = bundle.catalog, bundle.engine()
    alone = Job(catalog, Interactions.empty(len(catalog)), None, bundle.model.settings["questions"])
    flat = train_bundle(alone).engine()

    def run(label, engine, rows=rows, **how):
        results = simulate(engine, users_for(catalog, rows, **how))
        show(f"`{name}`{label}", summarise(results))
        return results

    if name == "lastfm":
        show("`lastfm`, over HTTP", over_http(options, name))
    else:
        run("", learned)
    run(", flat prior", flat, limit=SAMPLE)
    if bundle.model.settings["questions"] == "enumerated":
        run(", 12 options", learned, max_options=12, limit=SAMPLE)
    if name == "lastfm":
        run(", 10% of answers wrong", learned, tempers=(Temper(noise=0.1),))
        every = np.arange(len(catalog))
        each = Interactions(
            Vocabulary(["nobody"]), 0 * every, every, np.ones(len(every)), len(every)
        )
        run(", catalogue alone, every item once", flat, each)
        skipping = run(", every question skipped", learned, tempers=(Temper(skip=1),), limit=2000)
        asked = [result.questions for result in skipping]
        print(
            f"Someone who skips is asked {np.mean(asked):.2f} questions, and at most {max(asked)}."
        )


def main():
    flags = parser(__doc__)
    flags.add_argument("--only", nargs="+", choices=DATA_SETS, default=DATA_SETS)
    options = flags.parse_args()
    threadpool_limits(1)
    print("| data | conversations | SR@15 | AT | hDCG |\n| --- | --- | --- | --- | --- |")
    for name in options.only:
        measure(options, name)


if __name__ == "__main__":
    main()
