"""Training the thesis's policy network: imitation of the max-entropy rule, then Eq. 3.11."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from earmark.action.thesis.policies import Learned, allowed_actions, best_action, max_entropy
from earmark.action.thesis.state import LIKED, Situation, state_vector
from earmark.arrays import Floats, Ints, Mask, Tensors
from earmark.simulation.batch import Batch, Cast, Stage
from earmark.simulation.metrics import ACTIONS, TURNS
from earmark.training.runtime import start_torch
from earmark.training.thesis.settings import EarSettings

IMITATION_PASSES = 6
IMITATION_RATE = 0.003


class Steps(NamedTuple):
    """The decisions of some conversations, one row each."""

    states: Floats
    allowed: Mask
    actions: Ints
    turns: Ints
    returns: Floats


def rewards(settings: EarSettings, feedback: Floats, turns: Ints) -> Floats:
    """(conversations, ACTIONS) r_t = r_suc + r_ask + r_quit + r_prev, and zero after the end."""
    number, turns = np.arange(1, ACTIONS + 1), turns[:, None]
    total: Floats = (
        settings.r_suc * (number == turns)
        + settings.r_ask * (feedback[:, :ACTIONS] == LIKED)
        + settings.r_quit * ((number == ACTIONS) & (turns == TURNS))
        + settings.r_prev * (number <= turns)
    )
    return total


def returns(rewards: Floats, discount: float) -> Floats:
    """R_t = Σ γ^(t' - t) r_t', from t' = t on. The thesis's exponent, T - t', is a slip."""
    turn = np.arange(rewards.shape[1])
    total: Floats = rewards @ np.tril(discount ** np.abs(turn[:, None] - turn))
    return total


def reinforce_loss(logits: torch.Tensor, steps: Steps, weights: Floats) -> torch.Tensor:
    """Descending this is Eq. 3.11, θ ← θ + α ∇ log π(a | s) R, with the `weights` as R.

    The thesis's minus sign is a slip. With weights of one it is imitation's cross-entropy.
    """
    logs = logits.masked_fill(torch.from_numpy(~steps.allowed), -torch.inf).log_softmax(1)
    taken = logs[torch.arange(len(logs)), torch.from_numpy(steps.actions)]
    return -(taken * torch.from_numpy(weights)).mean()


class PolicyTrainer:
    """Starts with a network that has imitated the rule in the cast's conversations."""

    def __init__(self, stage: Stage, settings: EarSettings, cast: Cast, seed: int) -> None:
        start_torch(seed)
        self._stage, self._settings = stage, settings
        self._random = np.random.default_rng(seed)
        taught = self._play(cast, lambda now, *_: max_entropy(now))
        # Inputs are standardised in training. `tensors` folds that into the first layer.
        self._centre = torch.from_numpy(taught.states.mean(axis=0))
        self._spread = torch.from_numpy(taught.states.std(axis=0) + 0.1)
        self._network, width = nn.Sequential(), taught.states.shape[1]
        for _ in range(settings.hidden_layers):
            self._network.extend([nn.Linear(width, settings.hidden_size), nn.ReLU()])
            width = settings.hidden_size
        self._network.append(nn.Linear(width, len(stage.taxonomy) + 1))

        self._optimizer = torch.optim.Adam(self._network.parameters(), IMITATION_RATE, fused=True)
        count = len(taught.actions)
        for _ in range(IMITATION_PASSES):
            for rows in np.array_split(self._random.permutation(count), count // 256 + 1):
                self._descend(
                    Steps._make(one[rows] for one in taught), np.ones(len(rows), np.float32)
                )
        self._optimizer.state.clear()

    def improve(self, cast: Cast, rate: float) -> None:
        """One REINFORCE step, on conversations whose actions are drawn from the policy."""
        policy = Learned(self.tensors(), self._settings.state)

        def explore(now: Situation, states: Floats, allowed: Mask) -> Ints:
            return best_action(
                policy.logits(states, allowed) + self._random.gumbel(size=allowed.shape)
            )

        steps = self._play(cast, explore)
        # Taking off each turn's mean return leaves the gradient's direction, with less noise.
        usual = np.bincount(steps.turns, steps.returns) / np.bincount(steps.turns)
        self._optimizer.param_groups[0]["lr"] = rate
        self._descend(steps, (steps.returns - usual[steps.turns]).astype(np.float32))

    def tensors(self) -> Tensors:
        state = {key: one.detach().clone() for key, one in self._network.state_dict().items()}
        state["0.weight"] /= self._spread
        state["0.bias"] -= state["0.weight"] @ self._centre
        return {key: one.numpy() for key, one in state.items()}

    def _play(self, cast: Cast, act: Callable[[Situation, Floats, Mask], Ints]) -> Steps:
        steps = [one for batch in self._stage.batches(cast) for one in self._record(batch, act)]
        return Steps(*map(np.concatenate, zip(*steps, strict=True)))

    def _record(self, batch: Batch, act: Callable[[Situation, Floats, Mask], Ints]) -> list[Steps]:
        taken = []
        while len(live := batch.live):
            now = batch.situation()
            states, allowed = state_vector(now, self._settings.state), allowed_actions(now)
            actions = act(now, states, allowed)
            taken.append((live, states, allowed, actions))
            batch.step(actions)
        earned = rewards(self._settings, batch.feedback, batch.turns)
        totals = returns(earned, self._settings.discount)
        return [
            Steps(states, allowed, actions, np.full(len(live), turn), totals[live, turn])
            for turn, (live, states, allowed, actions) in enumerate(taken)
        ]

    def _descend(self, steps: Steps, weights: Floats) -> None:
        logits = self._network((torch.from_numpy(steps.states) - self._centre) / self._spread)
        self._optimizer.zero_grad()
        torch.autograd.backward(reinforce_loss(logits, steps, weights))
        self._optimizer.step()
