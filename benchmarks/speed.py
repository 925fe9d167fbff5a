"""The time of `earmark train`, and of a turn in process beside one bare scoring pass.

python -m benchmarks.speed --data DATA [--only lastfm] [--keep]
"""

import json
import timeit

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA_SETS, bundle_and_rows, parser, train, turn_times
from earmark.simulation.user import users_for


def bare_pass_ms(items):
    """One product of a user's vector with 64 numbers for each item."""
    table = np.random.default_rng(0).random((items, 64), np.float32)
    return 1000 * float(np.median(timeit.repeat(lambda: table @ table[0], number=1, repeat=30)))


def turn_figures(engine, users):
    first, later = turn_times(engine, users)
    figures = {
        "mean_turn_ms": np.mean(first + later),
        "mean_first_ms": np.mean(first),
        "median_later_ms": np.median(later),
        "p99_ms": np.quantile(first + later, 0.99),
        "bare_pass_ms": bare_pass_ms(len(engine.catalog)),
    }
    return {name: round(float(figure), 3) for name, figure in figures.items()}


def main():
    flags = parser(__doc__)
    flags.add_argument("--only", nargs="+", choices=DATA_SETS, default=DATA_SETS)
    flags.add_argument("--keep", action="store_true", help="use the bundles that are there")
    options = flags.parse_args()
    threadpool_limits(1)
    for name in options.only:
        training = {} if options.keep else train(options, name)
        bundle, rows = bundle_and_rows(options, name, "test")
        turns = turn_figures(bundle.engine(), users_for(bundle.catalog, rows, limit=2000))
        print(name, json.dumps(training | turns), flush=True)


if __name__ == "__main__":
    main()
