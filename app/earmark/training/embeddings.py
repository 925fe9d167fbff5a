"""Learning the FM's embeddings with a sampled softmax.

Each step takes some users, hides a share of each history, and asks the rest to predict it. A step
touches only the rows that it needs, so its cost does not grow with the catalogue. The result is
the mean of the embeddings after each round, which is free of much of the steps' noise.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from torch.nn import functional

from earmark.arrays import Floats, Ints, Mask, Tensors, totals
from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.estimation.fm import attribute_shares
from earmark.estimation.profiles import pulls
from earmark.training.estimator import EstimatorSettings
from earmark.training.runtime import start_torch


class _Table:
    """Embeddings with an AdamW that updates, and decays, only the rows that a step used."""

    def __init__(self, values: torch.Tensor, rate: float, decay: float) -> None:
        self.values, self._rate, self._decay = values, rate, decay
        self._mean = torch.zeros_like(values)
        self._square = values.new_zeros(len(values), 1)
        self._updates = values.new_zeros(len(values), 1)
        self.average = torch.zeros_like(values)

    def take(self, rows: torch.Tensor) -> torch.Tensor:
        self._rows, self._taken = rows, self.values.index_select(0, rows).requires_grad_()
        return self._taken

    def step(self) -> None:
        rows, gradient = self._rows, self._taken.grad
        assert gradient is not None
        updates = self._updates[rows] + 1
        mean = self._mean.index_select(0, rows).lerp_(gradient, 0.1)
        square = self._square[rows].lerp_(gradient.square().mean(1, keepdim=True), 0.01)
        scale = self._rate / (1 - 0.9**updates) / ((square / (1 - 0.99**updates)).sqrt() + 1e-8)
        values = self._taken.detach() * (1 - self._rate * self._decay) - mean * scale
        self.values.index_copy_(0, rows, values)
        self._mean.index_copy_(0, rows, mean)
        self._square[rows], self._updates[rows] = square, updates


class EmbeddingTrainer:
    def __init__(
        self,
        catalog: Catalog,
        interactions: Interactions,
        settings: EstimatorSettings,
        seed: int,
        device: str,
    ) -> None:
        self._device = start_torch(seed, device)
        self._catalog, self._settings = catalog, settings
        self._random = np.random.default_rng(seed)
        self._liked, self._rows = interactions.matrix, len(interactions)
        self._shares = attribute_shares(catalog)
        self._counts = totals(self._liked.indices, pulls(self._liked.data), len(catalog))
        self._proposal = np.sqrt(self._counts) / np.sqrt(self._counts).sum()
        self._cumulative = np.cumsum(self._proposal)

        def table(rows: int, used: Floats) -> _Table:
            values = (
                0.02 * torch.randn(rows, settings.dimensions + 1) * torch.tensor(used > 0)[:, None]
            )
            return _Table(values.to(self._device), settings.learning_rate, settings.weight_decay)

        self._items = table(len(catalog), self._counts)
        self._attributes = table(len(catalog.attributes), self._counts @ catalog.matrix)
        self._anonymous = table(1, np.ones(1))
        # Popularity is a fixed part of each bias, so that the embeddings learn only the rest.
        self._log_counts = self._tensor(np.log(np.maximum(self._counts, 1e-3), dtype=np.float32))
        self._tables = self._items, self._attributes, self._anonymous
        self._rounds, self._batches = 0, self._endless_batches()

    def train_round(self) -> Tensors:
        """The embeddings after one more round."""
        # Small data needs many passes and large data few, so steps grow with the root of the rows.
        steps = max(10, round(25 * (self._rows / self._settings.batch_rows) ** 0.5))
        for users in islice(self._batches, steps):
            self._step(users)
        self._rounds += 1
        items, attributes, anonymous = (
            table.average.lerp_(table.values, 1 / self._rounds).cpu().numpy().copy()
            for table in self._tables
        )
        return {
            "items": items,
            "attributes": attributes,
            "anonymous": anonymous[0, :-1],
            "counts": self._counts.astype(np.float32),
        }

    def _endless_batches(self) -> Iterator[Ints]:
        lengths = np.diff(self._liked.indptr)
        while True:
            users = self._random.permutation(np.flatnonzero(lengths))
            batch = np.cumsum(lengths[users]) // self._settings.batch_rows
            yield from np.split(users, np.flatnonzero(np.diff(batch)) + 1)

    def _step(self, users: Ints) -> None:
        settings, tensor = self._settings, self._tensor
        liked = self._liked[users]
        owner = np.repeat(np.arange(len(users)), np.diff(liked.indptr))
        hidden = self._random.random(liked.nnz) < settings.hidden_share
        if not hidden.any():
            return
        pull = pulls(liked.data)

        # Each item joins the negatives with a known chance, by which its term is then divided.
        draws = self._random.random(settings.negatives) * self._cumulative[-1]
        negatives = np.unique(np.searchsorted(self._cumulative, draws, side="right"))
        chance = -np.expm1(
            settings.negatives * np.log1p(-self._proposal[negatives].clip(max=0.999))
        )
        rows, place = np.unique(np.concatenate([liked.indices, negatives]), return_inverse=True)
        liked_at, negative_at = place[: liked.nnz], place[liked.nnz :]
        embedded = self._embed(rows)
        vectors, biases = embedded[:, :-1], embedded[:, -1] + self._log_counts[tensor(rows)]

        known = np.bincount(owner[~hidden], pull[~hidden], len(users))
        share = (pull[~hidden] / np.sqrt(known[owner[~hidden]])).astype(np.float32)
        starts = np.searchsorted(owner[~hidden], np.arange(len(users)))
        pooled = _sums(vectors, tensor(liked_at[~hidden]), tensor(starts), tensor(share))
        tastes = functional.dropout(pooled, settings.dropout)
        tastes = tastes + self._anonymous.take(tensor(np.zeros(1, np.int64)))[:, :-1]

        offsets = biases[tensor(negative_at)] - tensor(np.log(chance, dtype=np.float32))
        scores = torch.addmm(offsets, tastes, vectors.index_select(0, tensor(negative_at)).T)
        # A user's own items are no negatives for them.
        column = np.full(len(rows), -1)
        column[negative_at] = np.arange(len(negatives))
        own = column[liked_at] >= 0
        scores[tensor(owner[own]), tensor(column[liked_at][own])] = -1e4
        rest = scores.logsumexp(1)

        who, target = tensor(owner[hidden]), tensor(liked_at[hidden])
        wanted = (tastes.index_select(0, who) * vectors.index_select(0, target)).sum(1)
        losses = functional.softplus(rest[who] - wanted - biases[target])
        torch.autograd.backward((losses * tensor(pull[hidden])).sum() / settings.batch_rows)
        for table in self._tables:
            table.step()

    def _embed(self, rows: Ints) -> torch.Tensor:
        """(rows, dimensions + 1) each item's own embedding plus its attributes'."""
        tensor, held = self._tensor, self._catalog.matrix[rows]
        attributes, place = np.unique(held.indices, return_inverse=True)
        shares = np.repeat(self._shares[rows], np.diff(held.indptr))
        embeddings = self._attributes.take(tensor(attributes.astype(np.int64)))
        starts = tensor(held.indptr[:-1].astype(np.int64))
        warm = self._random.random((len(rows), 1)) >= self._settings.cold_share
        own = self._items.take(tensor(rows.astype(np.int64))) * tensor(warm)
        return own + _sums(embeddings, tensor(place), starts, tensor(shares))

    def _tensor(self, array: Floats | Ints | Mask) -> torch.Tensor:
        return torch.from_numpy(array).to(self._device)


def _sums(
    table: torch.Tensor, rows: torch.Tensor, starts: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    """Weighted sums of runs of a table's rows."""
    return functional.embedding_bag(rows, table, starts, mode="sum", per_sample_weights=weights)
