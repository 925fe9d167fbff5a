"""Progress on standard error, so that standard output stays clean for results."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from earmark.progress import Progress

T = TypeVar("T")


class ConsoleProgress(Progress):
    """Draws a bar per stage on a terminal, and prints a line per stage elsewhere."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)

    def track(self, steps: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
        if self._console.is_terminal:
            yield from track(steps, label, total, console=self._console, transient=True)
        else:
            self.note(f"{label} ...")
            yield from steps

    def note(self, sentence: str) -> None:
        self._console.print(sentence, soft_wrap=True)
