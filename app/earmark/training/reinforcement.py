"""Teaching the policy network by reinforcement learning.

The policy holds conversations with simulated users. At some of its decisions the conversation is
also played out the other way, with the same user and the same luck. The difference in cost is an
unbiased estimate of the decision's advantage, with far less noise than a whole episode's return.
Each update then moves the policy's score by a multiple of it, which is policy mirror descent.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from earmark.action.policy import Network, Policy
from earmark.action.summaries import INPUTS
from earmark.arrays import Floats, Tensors
from earmark.dialogue.engine import Engine, State
from earmark.dialogue.strategies.default import Earmark
from earmark.simulation.metrics import Result
from earmark.simulation.user import SimulatedUser
from earmark.training.runtime import start_torch

FAILURE_COST = 30.0
"""In turns, on top of the 15 that a failure counts."""
HIDDEN = 32
SURE = 4.0
"""Scores are learned up to this size."""
CLOSE, FAR_SHARE = 2.0, 0.1
"""A decision with a smaller score is always played both ways, and this share of the others."""


def cost(result: Result) -> float:
    """What training minimises, in turns."""
    return result.turns + (0 if result.success else FAILURE_COST)


class Decision(NamedTuple):
    summaries: Floats
    score: float
    advantage: float = 0.0
    """What asking cost more than recommending; zero where only one was played."""


def play(
    engine: Engine, policy: Policy, users: Iterable[SimulatedUser], seed: int | None = None
) -> list[Decision]:
    """The decisions that a policy makes. With a seed, some are played both ways.

    This replaces the engine's own policy, and lets nothing overrule the new one.
    """
    random, decisions = np.random.default_rng(seed), []
    made: list[Decision] = []
    overruled: list[float] = []

    def decide(summaries: Floats) -> float:
        made.append(Decision(summaries, policy(summaries)))
        return overruled.pop() if overruled else made[-1].score

    def run(step: Callable[[], State], user: SimulatedUser, *, noting: bool) -> float:
        while True:
            made.clear()
            state = step()
            if noting and made:
                forks.append((made[0], step, user.twin()))
            if state.said["status"] != "active":
                return cost(user.result())
            step = partial(engine.turn, state, user.reply(state.said))

    assert isinstance(engine.strategy, Earmark)
    engine.strategy.policy, engine.strategy.thoroughness = decide, 0
    for user in users:
        forks: list[tuple[Decision, Callable[[], State], SimulatedUser]] = []
        spent = run(partial(engine.open, user.opening), user, noting=True)
        for decision, step, twin in forks:
            advantage = 0.0
            if seed is not None and (abs(decision.score) < CLOSE or random.random() < FAR_SHARE):
                recommended = 1 if decision.score > 0 else -1
                overruled.append(-recommended)
                advantage = recommended * (run(step, twin, noting=False) - spent)
            decisions.append(decision._replace(advantage=advantage))
    return decisions


class PolicyTrainer:
    def __init__(self, start: Tensors | None, seed: int, blind: Sequence[str] = ()) -> None:
        """With no `start` the network is random. `blind` names inputs that it must do without."""
        start_torch(seed)
        self._random = np.random.default_rng(seed)
        self._network = nn.Sequential(
            nn.Linear(len(INPUTS), HIDDEN),
            nn.ReLU(),
            nn.Linear(HIDDEN, HIDDEN),
            nn.ReLU(),
            nn.Linear(HIDDEN, 1),
        )
        if start is not None:
            self._network.load_state_dict({key: torch.tensor(one) for key, one in start.items()})
        self._sight = torch.tensor([float(name not in blind) for name in INPUTS])

    def tensors(self) -> Tensors:
        state = {key: one.detach().clone() for key, one in self._network.state_dict().items()}
        state["0.weight"] *= self._sight
        return {key: one.numpy() for key, one in state.items()}

    def policy(self) -> Policy:
        return Network(self.tensors())

    def imitate(self, decisions: Sequence[Decision]) -> None:
        """Copy the scores of the policy that made the decisions."""
        self._fit(decisions, 0, steps=3000, rate=3e-3)

    def improve(self, decisions: Sequence[Decision], stride: float) -> None:
        """One update from the current policy's decisions: `stride` of score for a turn saved."""
        self._fit(decisions, stride, steps=max(len(decisions) // 50, 100), rate=1e-3)

    def _fit(self, decisions: Sequence[Decision], stride: float, steps: int, rate: float) -> None:
        if not decisions:
            return
        summaries, scores, advantages = (
            torch.tensor(np.array(column, np.float32)) for column in zip(*decisions, strict=True)
        )
        inputs, aims = summaries * self._sight, scores.clamp(-SURE, SURE) + stride * advantages
        optimizer = torch.optim.Adam(self._network.parameters(), rate)
        for step in range(steps):
            optimizer.param_groups[0]["lr"] = rate * (1 - step / steps)
            batch = torch.from_numpy(self._random.integers(len(inputs), size=512))
            loss = nn.functional.mse_loss(self._network(inputs[batch])[:, 0], aims[batch])
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()


def threshold_rule(summaries: Floats) -> float:
    """Where learning starts: recommend when the list's mass passes a bar, set on validation rows.

    The bar rises with the question's gain, though little beyond one bit, since a list's mass cannot
    grow with it. It also rises where the belief is wide and there are turns to spare, because
    lists shown early then cost some people their item.
    """
    seen = dict(zip(INPUTS, summaries.tolist(), strict=True))
    log_gain, spare = 2 * seen["log_best_gain"], 1.4 * seen["turns_left"] - 1.8
    log_bar = math.log(0.45) + min(2.3 * log_gain, 0.3 * log_gain)
    log_bar += 0.2 * spare + (0.55 + 0.3 * spare) * seen["entropy"]
    log_bar += 0.2 * seen["answers"] - 0.15 - 0.25 * seen["doubt"]
    return min(max(3 * (2 * seen["log_list_mass"] - min(log_bar, -0.1)), -SURE), SURE)
