"""Our estimator beside `implicit`'s ALS and BPR as priors: loss, conversations and training time.

    python -m benchmarks.priors --data DATA [--only lastfm]

Each rival is tried with a few settings and the best on validation rows is kept. Its scores get the
same calibration as ours (temperature, popularity, unseen items, repeats, habits, order), but
nothing of attributes' embeddings, content or neighbours. All share one thread and the policy.
"""

import time
from functools import partial

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from scipy.sparse import csr_matrix
from scipy.special import logsumexp
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA_SETS, bundle_and_rows, parser
from earmark.estimation.fm import FactorizationMachine, untrained
from earmark.estimation.likings import liking_traits
from earmark.simulation.conversations import simulate
from earmark.simulation.metrics import summarise
from earmark.simulation.user import users_for
from earmark.training.calibration import START, calibrate
from earmark.training.estimator import fit_fm
from earmark.training.job import Job

RIVALS = {
    "ALS": [
        partial(AlternatingLeastSquares, factors=64, regularization=penalty, alpha=alpha)
        for penalty, alpha in ((3, 1), (30, 5), (100, 20))
    ],
    "BPR": [
        partial(BayesianPersonalizedRanking, factors=64, regularization=penalty, learning_rate=0.05)
        for penalty in (0.003, 0.01, 0.03)
    ],
}


def rival_fm(catalog, tensors, users):
    """Scores by another model's item factors, and by its user factors, found by history."""
    fm = FactorizationMachine(catalog, tensors)
    pooled = fm.profiler.pooled

    def looked_up(history, weights):
        whole, latest, habits = pooled(history, weights)
        whole[:-1] = users.get(history.tobytes(), 0)
        return whole, latest, habits

    fm.profiler.pooled = looked_up
    return fm


def fit_rival(make, job):
    learn, began = job.interactions, time.perf_counter()
    model = make(random_state=0, num_threads=1)
    model.fit(csr_matrix(learn.matrix), show_progress=False)
    seconds = time.perf_counter() - began
    users = {
        learn.history(user)[0].tobytes(): vector
        for user, vector in zip(learn.users, model.user_factors, strict=True)
    }
    width = model.item_factors.shape[1]
    tensors = untrained(job.catalog) | {
        "items": np.pad(model.item_factors, [(0, 0), (0, 1)]),
        "attributes": np.zeros((0, width + 1), np.float32),
        "anonymous": np.zeros(width, np.float32),
        "content": np.zeros((0, 1), np.float32),
        "counts": learn.matrix.sum(axis=0).astype(np.float32),
        "likings": liking_traits(learn),
        "calibration": START,
    }
    kind = partial(rival_fm, users=users)
    fit = calibrate(job.catalog, tensors, learn, job.valid, 2000, kind)
    return fit.loss, seconds, kind(job.catalog, fit.tensors)


def loss_on(fm, learn, rows):
    losses = []
    for row in np.random.default_rng(0).permutation(len(rows))[:4000]:
        logits = fm.logits(fm.taste(*learn.history(rows.users.ids[rows.user_rows[row]])))
        losses.append(logsumexp(logits) - logits[rows.item_rows[row]])
    return np.mean(losses)


def main():
    flags = parser(__doc__)
    flags.add_argument("--only", nargs="+", choices=DATA_SETS, default=["lastfm"])
    options = flags.parse_args()
    threadpool_limits(1)
    print("| data | prior | test loss | SR@15 | AT | training, s |")
    for name in options.only:
        bundle, test = bundle_and_rows(options, name, "test")
        job = Job(bundle.catalog, bundle.histories, bundle_and_rows(options, name, "valid")[1])
        began = time.perf_counter()
        ours = FactorizationMachine(job.catalog, fit_fm(job))
        priors = {"Earmark's FM": (time.perf_counter() - began, ours)}
        for rival, makers in RIVALS.items():
            priors[rival] = min((fit_rival(make, job) for make in makers), key=lambda f: f[0])[1:]
        engine = bundle.engine()
        for label, (seconds, fm) in priors.items():
            engine.strategy.fm = fm
            figures = summarise(simulate(engine, users_for(job.catalog, test, limit=4000)))
            print(
                f"| `{name}` | {label} | {loss_on(fm, job.interactions, test):.2f} "
                f"| {figures['sr15']:.3f} | {figures['at']:.2f} | {seconds:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
