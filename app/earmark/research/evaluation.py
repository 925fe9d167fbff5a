"""The report of `earmark evaluate`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from earmark.dialogue.engine import Engine
from earmark.research.report import (
    Folded,
    Plot,
    Section,
    Table,
    Transcript,
    with_interval,
    write_report,
)
from earmark.research.samples import sample
from earmark.simulation.metrics import FIGURES, TURNS
from earmark.simulation.user import SimulatedUser

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def write_evaluation(
    path: Path, lead: str, figures: dict[str, Any], engine: Engine, samples: Iterable[SimulatedUser]
) -> None:
    def draw(axes: "Axes") -> None:
        axes.plot(range(1, TURNS + 1), figures["sr_by_turn"], marker="o")
        axes.set(xlabel="Turn", ylabel="Share found", ylim=(0, 1.02), xticks=range(1, TURNS + 1))

    cells = [
        with_interval(figures[key], figures[f"{key}_interval"], digits)
        for key, _, digits in FIGURES
    ]
    table = Table(
        f"{figures['conversations']:,} conversations, with 95% intervals",
        [*(label for _, label, _ in FIGURES), "Questions"],
        [[*cells, f"{figures['questions']:.2f}"]],
        note="The opening takes the first of 15 turns. AT is the mean number of system actions, "
        "a failure counting 15.",
        labels=0,
    )
    talks = [
        Folded(f"User {talk['user']} wants {talk['target']}", [Transcript(talk["lines"])])
        for talk in (sample(engine, user) for user in samples)
    ]
    sections = [
        Section("Figures", [table, Plot("Success by turn", draw)]),
        Section("Samples", talks),
    ]
    write_report(path, "Earmark evaluation", lead, sections)
