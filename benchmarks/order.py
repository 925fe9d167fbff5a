"""What the order of the likings adds, and what holding out the latest rows does.

    python -m benchmarks.order --data DATA

Each case trains the FM twice, the second time on the same rows shuffled and without their times,
and holds the same test conversations with the same policy. `lastfm` has no times, but its split
follows its files' order. MovieLens has real ones: each user's last 15% are the test rows, and
training gets no validation rows.
"""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import bundle_and_rows, parser
from earmark.catalog.files import read_interactions, read_items
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import summarise
from earmark.simulation.user import users_for
from earmark.training.default import USUAL_THOROUGHNESS
from earmark.training.job import Job
from earmark.training.pipeline import train_bundle


def lastfm(options):
    bundle, valid = bundle_and_rows(options, "lastfm", "valid")
    test = bundle_and_rows(options, "lastfm", "test")[1]
    job = Job(bundle.catalog, bundle.histories, valid, "binary")
    return job, test, bundle.model.settings["thoroughness"]


def movielens(options):
    folder = options.data / "movielens-raw"
    catalog, _ = read_items(folder / "movies.csv")
    rows, _ = read_interactions(folder / "ratings.csv", catalog)
    places, lengths = rows.places()
    last = places >= 0.85 * lengths
    return Job(catalog, rows.take(~last)), rows.take(last), USUAL_THOROUGHNESS


def main():
    options = parser(__doc__).parse_args()
    threadpool_limits(1)
    print("| data | rows | conversations | SR@15 | AT |")
    for case in (lastfm, movielens):
        job, test, thoroughness = case(options)
        ordered = job.interactions
        shuffled = ordered.take(np.random.default_rng(0).permutation(len(ordered)))
        for label, rows in (("in order", ordered), ("shuffled", replace(shuffled, timed=False))):
            settings = {"conversations": 0, "thoroughness": thoroughness}
            engine = train_bundle(replace(job, interactions=rows, overrides=settings)).engine()
            figures = summarise(simulate(engine, users_for(job.catalog, test)))
            print(
                f"| {case.__name__} | {label} | {len(test):,} "
                f"| {figures['sr15']:.3f} | {figures['at']:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
