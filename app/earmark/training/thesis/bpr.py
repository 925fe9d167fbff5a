"""Training the thesis's FM: Eq. 3.2, 3.5, 3.7 and 3.9."""

from typing import Literal, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from earmark.action.thesis.taxonomy import Taxonomy
from earmark.arrays import Floats, Ints, Tensors
from earmark.catalog.interactions import Interactions
from earmark.estimation.thesis import ThesisFM
from earmark.simulation.batch import Cast
from earmark.training.job import Job
from earmark.training.runtime import start_torch
from earmark.training.thesis.auc import Exam, mean_auc
from earmark.training.thesis.pairs import Pairs, PairSampler
from earmark.training.thesis.settings import FMSettings

STOPPING_ROWS = 2000
PATIENCE = 2
"""A phase has converged after this many epochs that gain less than LEAST_GAIN."""
LEAST_GAIN = 0.0005

Task = Literal["items", "attributes"]


class Embeddings(NamedTuple):
    """Θ."""

    users: torch.Tensor
    items: torch.Tensor
    attributes: torch.Tensor


def bpr_loss(theta: Embeddings, task: Task, pairs: Pairs, regularisation: float) -> torch.Tensor:
    """Σ -ln σ(score of the positive - score of the negative) + λ‖Θ‖², over what the pairs use.

    For items the score is Eq. 3.1, and this is Eq. 3.2 over D_1, or Eq. 3.5 over D_1 and D_2. For
    attributes the score is Eq. 3.6, and this is Eq. 3.7 over D_3.
    """

    def tensor(rows: Ints) -> torch.Tensor:
        return torch.as_tensor(rows, dtype=torch.int64, device=theta.users.device)

    users = theta.users.index_select(0, tensor(pairs.users))
    said, starts = tensor(pairs.confirmed.indices), tensor(pairs.confirmed.indptr[:-1])
    query = users + functional.embedding_bag(said, theta.attributes, starts, mode="sum")
    ranked = tensor(np.array([pairs.positives, *pairs.negatives]))
    table = theta.items if task == "items" else theta.attributes
    vectors = table.index_select(0, ranked.clamp(min=0).ravel()).view(*ranked.shape, table.shape[1])
    scores, found = (vectors * query).sum(2), ranked >= 0
    ranking = -(functional.logsigmoid(scores[0] - scores[1:]) * found[1:]).sum()
    norms = users.square().sum() + (vectors.square().sum(2) * found).sum()
    return ranking + regularisation * (norms + theta.attributes.square().sum(1)[said].sum())


class FMTrainer:
    def __init__(
        self, job: Job, settings: FMSettings, taxonomy: Taxonomy, rows: Interactions
    ) -> None:
        device = start_torch(job.seed, job.device)
        self._job, self._settings, self._taxonomy, self._rows = job, settings, taxonomy, rows
        self._random = np.random.default_rng(job.seed)
        self._sampler = PairSampler(job.catalog, taxonomy, rows, self._random)
        sizes = len(rows.users), len(job.catalog), len(job.catalog.attributes)
        tables = (0.01 * torch.randn(size, settings.dimensions) for size in sizes)
        self._theta = Embeddings(*(table.to(device).requires_grad_() for table in tables))
        self._optimizers = {
            "items": torch.optim.Adam(self._theta, settings.item_rate, fused=True),
            "attributes": torch.optim.Adam(self._theta, settings.attribute_rate, fused=True),
        }

    def fit(self, valid: Interactions) -> tuple[Tensors, list[Task]]:
        """The FM that did best on validation rows, and the task of each epoch that led to it.

        Eq. 3.9, L = L_item + L_attr, is minimised as Section 3.1.4 says: one loss until it
        converges, then the other, and so again.
        """
        catalog, random = self._job.catalog, np.random.default_rng(self._job.seed)
        sample = valid.take(random.permutation(len(valid))[:STOPPING_ROWS])
        cast = Cast.of(catalog, self._rows, sample, random)
        exam = Exam(catalog, self._taxonomy, self._rows, cast, random)
        both = self._settings.objective == "fm+a+mt"
        phases: list[Task] = ["items", "attributes"] if both else ["items"]
        done: list[Task] = []
        best, record = (self.tensors(), done), -np.inf
        for task in self._job.progress.track(
            phases * (self._settings.alternations if both else 1), "Learning the FM"
        ):
            reached, idle = -np.inf, 0
            for _ in range(self._settings.epochs):
                self.epoch(task)
                done = [*done, task]
                tensors = self.tensors()
                items, candidates, attributes = map(mean_auc, exam(ThesisFM(catalog, tensors)))
                aucs = {"items": (items + candidates) / 2, "attributes": attributes}
                if (total := sum(aucs[one] for one in phases)) > record:
                    best, record = (tensors, done), total
                idle = 0 if aucs[task] > reached + LEAST_GAIN else idle + 1
                reached = max(reached, aucs[task])
                if idle == PATIENCE:
                    break
        return best

    def epoch(self, task: Task) -> None:
        """One pass over the rows. A step touches all of Θ, so the number of steps is bounded."""
        order, optimizer = self._random.permutation(len(self._rows)), self._optimizers[task]
        for chosen in np.array_split(order, min(len(order), max(8, min(len(order) // 2048, 64)))):
            if task == "items":
                pairs = self._sampler.items(chosen, aware=self._settings.objective != "fm")
            else:
                pairs = self._sampler.attributes(chosen)
            optimizer.zero_grad()
            torch.autograd.backward(
                bpr_loss(self._theta, task, pairs, self._settings.regularisation)
            )
            optimizer.step()

    def tensors(self) -> Tensors:
        """Θ, and the line from a history's mean item to its user that places new users."""
        users, items, attributes = (table.detach().cpu().numpy().copy() for table in self._theta)
        liked = (self._rows.matrix > 0).astype(np.float32)
        lengths: Floats = liked.sum(axis=1)
        active = lengths > 0
        users[~active] = users[active].mean(axis=0)
        means = (liked @ items)[active] / lengths[active, None]
        offsets = means - means.mean(axis=0)
        pull = np.sum(offsets * users[active]) / max(np.sum(offsets**2), 1e-12)
        return {
            "users": users,
            "items": items,
            "known": (liked.sum(axis=0) > 0) | (not self._settings.cold_start),
            "attributes": attributes,
            "liked_centre": means.mean(axis=0),
            "liked_pull": np.array([pull], np.float32),
        }
