"""Which of the default policy's inputs earn anything: the Policy Evaluation criterion.

    python -m benchmarks.inputs --data DATA [--adaptivity]

A baseline policy sees only the list's mass and the best question's gain. Each other group of inputs
is added to it in turn, and is relevant if the policy then costs significantly less on the same
validation users (a paired t-test, over the mixed population). Every policy is made alike: it copies
the ready-trained policy as far as its inputs let it, then learns by reinforcement for `--rounds`.

With --adaptivity, the whole policy is compared on test rows with one made in the same way that
lacks the inputs on how the user has responded, and the limit on skipped questions with them.
"""

import math
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import bundle_and_rows, parser
from earmark.action.policy import Network, ready_policy
from earmark.action.summaries import GROUPS, INPUTS
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import mean_interval, paired_p, summarise
from earmark.simulation.user import MIXED, users_for
from earmark.training.default import POLICY_BATCH, POLICY_STRIDE
from earmark.training.reinforcement import PolicyTrainer, cost, play

BASELINE = ("list", "gain")


def learn(engine, users, lessons, groups, rounds):
    seen = [name for group in groups for name in GROUPS[group]]
    trainer = PolicyTrainer(None, 0, blind=[name for name in INPUTS if name not in seen])
    trainer.imitate(lessons)
    for seed in range(1, rounds + 1):
        some = users(limit=POLICY_BATCH, seed=seed)
        trainer.improve(play(engine, trainer.policy(), some, seed), POLICY_STRIDE)
    return trainer.policy()


def main():
    flags = parser(__doc__)
    flags.add_argument("--name", default="lastfm")
    flags.add_argument("--conversations", type=int, default=4000)
    flags.add_argument("--rounds", type=int, default=0, help="of reinforcement learning")
    flags.add_argument("--max-turns", type=int, default=14)
    flags.add_argument("--adaptivity", action="store_true")
    options = flags.parse_args()
    threadpool_limits(1)
    bundle, valid = bundle_and_rows(options, options.name, "valid")
    rows, engine = valid, bundle.engine()
    users = partial(users_for, engine.catalog, tempers=MIXED, max_turns=options.max_turns)
    limit = engine.strategy.most_skips
    lessons = play(engine, Network(ready_policy()), users(valid, limit=3000, seed=100))

    if options.adaptivity:
        rows = bundle_and_rows(options, options.name, "test")[1]
        cases = {"without responses": [g for g in GROUPS if g != "responses"], "all": list(GROUPS)}
    else:
        added = {f"+ {group}": [*BASELINE, group] for group in GROUPS if group not in BASELINE}
        cases = {"baseline": BASELINE, **added, "all": list(GROUPS)}
    print("| inputs | SR@15 | AT | cost saved, 95% interval | p |")
    first = None
    for label, groups in cases.items():
        engine.strategy.most_skips = limit if "responses" in groups else math.inf
        engine.strategy.policy = learn(
            engine, partial(users, valid), lessons, groups, options.rounds
        )
        results = simulate(engine, users(rows, limit=options.conversations))
        costs, figures = np.array([cost(one) for one in results]), summarise(results)
        first = costs if first is None else first
        saved = "{:.3f} ({:.3f} to {:.3f})".format(*mean_interval(first - costs))
        p = paired_p(first, costs)
        print(
            f"| {label} | {figures['sr15']:.3f} | {figures['at']:.2f} | {saved} | {p:.2g} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
