"""A lower bound on AT for our prior, beside the AT that the strategy reaches.

    python -m benchmarks.bound --data DATA [--only lastfm]

After the opening, any way to hold the conversation gives each item the action t at which it would
be shown. Two limits hold for all of them:

- Items with the same attributes answer alike, so the j-th of them needs t >= ceil(j / 10).
- With yes/no questions every action has two outcomes and a list holds ten items, so the sum of
  2^-t over the items is at most 10 (Kraft's inequality). With menus, only ten can have t = 1.

The least expected cost under the belief, within those limits, is at least its Lagrangian dual at
any multiplier. That is a bound for truthful users as far as the prior is calibrated, and it is not
tight: it supposes that a question exists for any split that one could wish for.
"""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA_SETS, bundle_and_rows, parser
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import ACTIONS, TURNS, mean_interval
from earmark.simulation.user import users_for

K = 10
COSTS = np.arange(1, TURNS + 1)
"""Of success at each action and, last, of failure."""


def least_turns(weights, classes, binary):
    """The bound for items of these probabilities, where equal `classes` answer alike."""
    order = np.lexsort((-weights, classes))
    weights, classes = weights[order], classes[order]
    place = np.arange(len(classes)) - np.searchsorted(classes, classes)
    earliest = np.minimum(place // K + 1, TURNS)
    room = np.where(COSTS > ACTIONS, 0, 0.5**COSTS) if binary else (COSTS == 1).astype(float)
    costs = np.where(earliest[:, None] <= COSTS, np.outer(weights, COSTS), np.inf)

    def dual(log_price):
        price = np.exp(log_price)
        return (costs + price * room).min(axis=1).sum() - price * K

    return -minimize_scalar(lambda x: -dual(x), bounds=(-12, 2), options={"xatol": 0.02}).fun


def main():
    flags = parser(__doc__)
    flags.add_argument("--only", nargs="+", choices=DATA_SETS, default=DATA_SETS)
    flags.add_argument("--conversations", type=int, default=500)
    options = flags.parse_args()
    threadpool_limits(1)
    for name in options.only:
        bundle, rows = bundle_and_rows(options, name, "test")
        catalog, engine = bundle.catalog, bundle.engine()
        keys = [catalog.held_by(row).tobytes().hex() for row in range(len(catalog))]
        classes = np.unique(keys, return_inverse=True)[1]
        users, bounds = list(users_for(catalog, rows, limit=options.conversations)), []
        for user in users:
            position = engine.open(user.opening).position
            pool = np.flatnonzero(position.context.evidence.candidates(catalog))
            logits = engine.strategy.fm.logits(position.mind, pool).astype(float)
            weights = softmax(logits - np.log(np.maximum(catalog.sizes[pool], 1)))
            binary = bundle.model.settings["questions"] == "binary"
            bounds.append(least_turns(weights, classes[pool], binary))
        reached = [result.turns for result in simulate(engine, users)]
        for label, turns in (("bound", bounds), ("reached", reached)):
            print(
                name, label, "{:.2f} ({:.2f} to {:.2f})".format(*mean_interval(turns)), flush=True
            )


if __name__ == "__main__":
    main()
