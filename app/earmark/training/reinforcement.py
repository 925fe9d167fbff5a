"""Teaching the policy network by reinforcement learning: PPO with a learned critic.

The reward is the benchmark's own measure: minus one for each turn, and a failure costs all the
turns that were left and FAILURE_COST more.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from earmark.action.policy import ASK_BEST, CHOICES, RECOMMEND, Network
from earmark.action.summaries import INPUTS
from earmark.arrays import Floats, Tensors
from earmark.dialogue.engine import Engine
from earmark.dialogue.strategies.default import Earmark
from earmark.simulation.conversations import exchanges
from earmark.simulation.metrics import Result
from earmark.simulation.user import SimulatedUser
from earmark.training.runtime import start_torch

FAILURE_COST = 8.0
HIDDEN = 64
TRACE = 0.6
"""The λ of the advantage estimate. Whether a list hits is noisy, so it leans on the critic."""
CLIP = 0.2
EXPLORATION = 0.01
"""The weight of the policy's entropy."""
_TURNS_PER_UNIT = 5.0

Scorer = Callable[[Floats], Floats]
"""From summaries to a log-probability, up to a constant, for each choice."""


def cost(result: Result) -> float:
    """What training minimises, in turns."""
    return result.turns + (0 if result.success else FAILURE_COST)


@dataclass
class Episode:
    """The policy's own decisions in one conversation. Forced moves count only in the cost."""

    summaries: list[Floats]
    choices: list[int]
    spent: list[float]
    """The cost so far at each decision and, last, at the end."""


class PolicyTrainer:
    """The network's outputs are a score for each choice, then the cost still to come."""

    def __init__(
        self, start: Tensors | None, seed: int, rate: float, blind: Sequence[str] = ()
    ) -> None:
        """With no `start`, call `imitate` first. `blind` names inputs that it must do without."""
        start_torch(seed)
        self._random = np.random.default_rng(seed)
        self._network = nn.Sequential(
            nn.Linear(len(INPUTS), HIDDEN),
            nn.ReLU(),
            nn.Linear(HIDDEN, HIDDEN),
            nn.ReLU(),
            nn.Linear(HIDDEN, len(CHOICES) + 1),
        )
        if start is not None:
            self._network.load_state_dict({key: torch.tensor(one) for key, one in start.items()})
        self._sight = torch.tensor([float(name not in blind) for name in INPUTS])
        self._optimizer = torch.optim.Adam(self._network.parameters(), rate)

    def tensors(self) -> Tensors:
        state = {key: one.detach().clone() for key, one in self._network.state_dict().items()}
        state["0.weight"] *= self._sight
        return {key: one.numpy() for key, one in state.items()}

    def set_rate(self, rate: float) -> None:
        self._optimizer.param_groups[0]["lr"] = rate

    def play(
        self, engine: Engine, users: Iterable[SimulatedUser], teacher: Scorer | None = None
    ) -> list[Episode]:
        """Conversations whose choices are drawn from the policy. Replaces the engine's policy."""
        scorer, episodes = teacher or Network(self.tensors()).scores, []
        episode, actions = Episode([], [], []), 0

        def explore(summaries: Floats) -> int:
            choice = int((scorer(summaries) + self._random.gumbel(size=len(CHOICES))).argmax())
            episode.summaries.append(summaries)
            episode.choices.append(choice)
            episode.spent.append(actions)
            return choice

        assert isinstance(engine.strategy, Earmark)
        engine.strategy.policy = explore
        for user in users:
            episode, actions = Episode([], [], []), 0
            for said, _ in exchanges(engine, user):
                actions = said["turn"]
            episode.spent.append(cost(user.result()))
            if episode.choices:
                episodes.append(episode)
        return episodes

    def imitate(self, episodes: Sequence[Episode], teacher: Scorer, passes: int = 12) -> None:
        """Start from a teacher's scores, and from the costs that its episodes met."""
        summaries = np.array([one for episode in episodes for one in episode.summaries])
        inputs = torch.tensor(summaries) * self._sight
        taught = torch.tensor(np.array([teacher(one) for one in summaries])).softmax(1).float()
        costs = torch.tensor([e.spent[-1] - spent for e in episodes for spent in e.spent[:-1]])
        for batch in self._batches(len(inputs), passes):
            outputs = self._network(inputs[batch])
            miss = outputs[:, -1] - costs[batch] / _TURNS_PER_UNIT
            self._descend(nn.functional.cross_entropy(outputs[:, :-1], taught[batch]), miss)

    def improve(self, episodes: Sequence[Episode], passes: int = 4) -> None:
        """One PPO update from episodes that the current policy played."""
        if not episodes:
            return
        summaries = np.array([one for episode in episodes for one in episode.summaries])
        inputs = torch.tensor(summaries) * self._sight
        choices = torch.tensor([one for episode in episodes for one in episode.choices])[:, None]
        with torch.no_grad():
            outputs = self._network(inputs)
        before = outputs[:, :-1].log_softmax(1).gather(1, choices)[:, 0]
        expected = outputs[:, -1] * _TURNS_PER_UNIT
        excess = torch.tensor(excess_costs(episodes, expected.tolist()))
        aims = (expected + excess) / _TURNS_PER_UNIT
        excess -= excess.mean()

        for batch in self._batches(len(inputs), passes):
            outputs = self._network(inputs[batch])
            logs = outputs[:, :-1].log_softmax(1)
            ratio = (logs.gather(1, choices[batch])[:, 0] - before[batch]).exp()
            clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
            loss = torch.maximum(ratio * excess[batch], clipped * excess[batch]).mean()
            loss += EXPLORATION * (logs.exp() * logs).sum(1).mean()
            self._descend(loss, outputs[:, -1] - aims[batch])

    def _batches(self, rows: int, passes: int) -> Iterable[torch.Tensor]:
        for _ in range(passes):
            yield from torch.from_numpy(self._random.permutation(rows)).split(512)

    def _descend(self, policy_loss: torch.Tensor, critic_miss: torch.Tensor) -> None:
        self._optimizer.zero_grad()
        torch.autograd.backward(policy_loss + critic_miss.square().mean())
        self._optimizer.step()


def excess_costs(episodes: Sequence[Episode], expected: Sequence[float]) -> list[float]:
    """For each decision, how much more it cost than the critic expected: minus its advantage."""
    excess = [0.0] * len(expected)
    at = len(expected)
    for episode in reversed(episodes):
        later = carried = 0.0
        for step in reversed(range(len(episode.choices))):
            at -= 1
            surprise = episode.spent[step + 1] - episode.spent[step] + later - expected[at]
            excess[at] = carried = surprise + TRACE * carried
            later = expected[at]
    return excess


def threshold_rule(summaries: Floats) -> Floats:
    """Scores that recommend when the list's mass passes 0.3 times the best gain in bits."""
    mass = summaries[INPUTS.index("list_mass")] / 2
    gain = np.expm1(summaries[INPUTS.index("best_gain")]) / 2
    scores = np.full(len(CHOICES), -0.7)
    scores[ASK_BEST] = 0
    scores[RECOMMEND] = np.clip(3 * np.log((mass + 1e-3) / (0.3 * gain + 1e-3)), -4, 4)
    return scores
