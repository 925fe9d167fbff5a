"""What every strategy's training function is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from earmark.action.moves import Questions
from earmark.arrays import largest
from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.errors import InputError
from earmark.progress import Progress

HELD_OUT_SHARE = 0.15
MOST_HELD_OUT = 100_000


class Settings(BaseModel):
    """The base of a strategy's training settings."""

    model_config = ConfigDict(extra="forbid", frozen=True)


S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Job:
    catalog: Catalog
    interactions: Interactions
    valid: Interactions | None = None
    """Rows for calibration, stopping and the policy. They have their own user numbers."""
    questions: Questions = "auto"
    seed: int = 0
    device: str = "cpu"
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """Settings from a recipe or from `--set`."""
    progress: Progress = field(default_factory=Progress)

    def settings(self, kind: type[S]) -> S:
        """The strategy's default settings, with the overrides."""
        try:
            return kind(**self.overrides)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(
                f"Bad setting {'.'.join(map(str, first['loc']))!r}: {first['msg']}. "
                f"The settings are: {', '.join(kind.model_fields)}."
            ) from error

    def split(self) -> tuple[Interactions, Interactions]:
        """Rows to learn from and rows to validate on: those given, or a share held out.

        Where times are known, that is the latest rows, of each user and of all: the two futures
        that a service meets. Any other order may be an accident of sorting, so the rows are random.
        """
        if self.valid is not None:
            return self.interactions, self.valid
        rows, count = self.interactions, len(self.interactions)
        size = min(int(count * HELD_OUT_SHARE), MOST_HELD_OUT)
        random, held = np.random.default_rng(self.seed), np.zeros(count, np.bool_)
        if rows.timed:
            places, lengths = rows.places()
            late = np.maximum((places + random.random(count)) / lengths, np.arange(count) / count)
            held[largest(late, size)] = True
        else:
            held[random.choice(count, size, replace=False)] = True
        return rows.take(~held), rows.take(held)
