"""Strategies by name. A new one is a module here and a line in `STRATEGIES`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Generic, NamedTuple, TypeVar

from earmark.action.moves import Context, Move
from earmark.arrays import Tensors
from earmark.catalog.catalog import Catalog
from earmark.errors import InputError

Mind = TypeVar("Mind")


class Entry(NamedTuple):
    """Where a strategy's class and its training function lie. Each is imported when needed."""

    strategy: str
    trainer: str


DEFAULT = "earmark"
STRATEGIES = {
    "earmark": Entry(
        "earmark.dialogue.strategies.default:Earmark", "earmark.training.default:train"
    ),
    "ear": Entry(
        "earmark.dialogue.strategies.thesis:Ear",
        "earmark.training.thesis.trainers:train_ear",
    ),
    "crm": Entry(
        "earmark.dialogue.strategies.thesis:Ear",
        "earmark.training.thesis.trainers:train_crm",
    ),
    "max-entropy": Entry(
        "earmark.dialogue.strategies.thesis:MaxEntropy",
        "earmark.training.thesis.trainers:train_max_entropy",
    ),
    "abs-greedy": Entry(
        "earmark.dialogue.strategies.thesis:AbsGreedy",
        "earmark.training.thesis.trainers:train_abs_greedy",
    ),
    "tightening": Entry(
        "earmark.dialogue.strategies.tightening:QueryTightening",
        "earmark.training.tightening:train",
    ),
}


@dataclass(frozen=True)
class Model:
    """What training gives a strategy."""

    checkpoints: Mapping[str, Tensors]
    """One safetensors file each, such as `fm` and `policy`."""
    settings: Mapping[str, Any]
    """JSON values that the strategy needs to serve."""
    summary: Mapping[str, Any] = field(default_factory=dict)
    """JSON values for people, such as validation figures."""


class Strategy(ABC, Generic[Mind]):
    """A way to hold a conversation. One instance serves all of them and never changes.

    What it keeps for one conversation is its `Mind`: a small immutable value, such as the user's
    vector. Every method must be a pure function of its arguments, since any process may rebuild a
    conversation by calling `begin` and `reflect` again.
    """

    @abstractmethod
    def __init__(self, catalog: Catalog, model: Model) -> None:
        """The catalogue may have been edited since training: rows and columns are appended."""

    @abstractmethod
    def begin(self, context: Context) -> Mind:
        """The mind at the opening."""

    def reflect(self, mind: Mind, context: Context, rejected: Sequence[int]) -> Mind:
        """The mind after a list was rejected. The context already holds the rejection."""
        return mind

    @abstractmethod
    def decide(self, mind: Mind, context: Context) -> Move | None:
        """The next move, showing only eligible items; None when no item is left."""

    def likeliest(self, mind: Mind, context: Context, count: int) -> list[tuple[int, float]]:
        """The likeliest items and their probabilities, where the strategy has any."""
        return []


def entry(name: str) -> Entry:
    if name not in STRATEGIES:
        raise InputError(f"Unknown strategy {name!r}. Choose one of: {', '.join(STRATEGIES)}.")
    return STRATEGIES[name]


def load_strategy(name: str, catalog: Catalog, model: Model) -> Strategy[Any]:
    strategy: Strategy[Any] = resolve_name(entry(name).strategy)(catalog, model)
    return strategy
