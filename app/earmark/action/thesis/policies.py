"""The policies of EAR and its baselines. An action is a question's number, or RECOMMEND."""

from collections.abc import Callable, Sequence

import numpy as np

from earmark.action.policy import Network
from earmark.action.thesis.state import Situation, s_ent, state_vector
from earmark.arrays import Floats, Ints, Mask, Tensors

RECOMMEND = -1
"""As an index, the network's last output."""

Policy = Callable[[Situation], Ints]


def always_recommend(now: Situation) -> Ints:
    """Abs Greedy (Section 4.1.4)."""
    return np.full(len(now.sizes), RECOMMEND)


def max_entropy(now: Situation, boldness: float = 1.0) -> Ints:
    """The rule of Section 4.1.3: recommend with probability k / max(|V_cand|, k), or else ask the
    question of the greatest entropy. `boldness` multiplies that probability.
    """
    entropies = s_ent(now)
    recommend = _lots(now) * now.sizes < boldness * now.k
    return np.where(recommend | (entropies.max(axis=1) <= 0), RECOMMEND, entropies.argmax(axis=1))


class Learned:
    """The policy network of Section 3.2.2. It takes the likeliest action that is still open."""

    def __init__(self, tensors: Tensors, parts: Sequence[str]) -> None:
        # With its biases as columns, the network takes one conversation per column.
        self._network = Network({key: one.reshape(len(one), -1) for key, one in tensors.items()})
        self._parts = parts

    def logits(self, states: Floats, allowed: Mask) -> Floats:
        """(conversations, questions + 1) whose softmax is π(a | s)."""
        return np.where(allowed, self._network.outputs(states.T).T, -np.inf)

    def __call__(self, now: Situation) -> Ints:
        return best_action(self.logits(state_vector(now, self._parts), allowed_actions(now)))


def allowed_actions(now: Situation) -> Mask:
    """(conversations, questions + 1) No question comes twice, and a list is always allowed."""
    return np.concatenate([now.askable, np.ones((len(now.sizes), 1), np.bool_)], axis=1)


def best_action(logits: Floats) -> Ints:
    best = logits.argmax(axis=1)
    return np.where(best == logits.shape[1] - 1, RECOMMEND, best)


def _lots(now: Situation) -> Floats:
    """(conversations,) uniform in [0, 1), hashed from the conversation so that a replay agrees."""
    mixed = ((now.users.astype(np.int64) << 38) + (now.sizes << 10) + now.turn).view(np.uint64)
    for odd in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(odd)
    lots: Floats = (mixed >> np.uint64(11)) / 2.0**53
    return lots
