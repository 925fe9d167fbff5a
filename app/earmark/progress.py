"""How long work reports on itself, without knowing who listens."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


class Progress:
    """Says nothing. The command line passes a subclass that draws bars."""

    def track(self, steps: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
        """Yield the steps of one stage."""
        yield from steps

    def note(self, sentence: str) -> None:
        """Report a finding."""
