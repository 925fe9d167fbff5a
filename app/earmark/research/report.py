"""Self-contained HTML reports: sections of prose, tables, plots and transcripts.

Every string is text, never markup. The page follows the reader's light or dark setting.
"""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
from jinja2 import Environment, StrictUndefined

from earmark.disk import write_whole
from earmark.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PALETTE = ("#2f7fd1", "#e0731d", "#1fa07a", "#c75b9b", "#a68b00", "#8a75d9", "#d64545")
"""Readable on white and on near-black. Plots take these in order."""
INK = "#77787a"
"""For text and axes. In a page it becomes the colour of the surrounding text."""


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    """What follows a line break in a cell, such as an interval, is set smaller."""
    note: str = ""
    labels: int = 1
    """How many leading columns hold words. The rest hold figures and align right."""
    strong: Sequence[int] = ()
    """Rows to emphasise."""


@dataclass(frozen=True)
class Plot:
    caption: str
    draw: "Callable[[Axes], object]"
    inches: tuple[float, float] = (7.5, 3.8)

    def svg(self) -> str:
        """The plot as a file of its own, the same for the same drawing."""
        from matplotlib import style
        from matplotlib.figure import Figure
        from matplotlib.rcsetup import cycler

        inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
        look: dict[str, Any] = {
            **dict.fromkeys((*inked, "grid.color"), INK),
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.grid": True,
            "axes.axisbelow": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "grid.alpha": 0.15,
            "legend.frameon": False,
            "svg.fonttype": "none",
            "svg.hashsalt": self.caption,
            "text.parse_math": False,
        }
        with style.context(["default", look]):
            figure = Figure(figsize=self.inches, layout="constrained")
            self.draw(figure.subplots())
            text = io.StringIO()
            unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(text, format="svg", transparent=True, metadata=unsigned)
        drawn = text.getvalue()
        return drawn[drawn.index("<svg") :]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Transcript:
    lines: Sequence[tuple[str, str]]
    """Who spoke, and what they said."""


@dataclass(frozen=True)
class Folded:
    """Blocks that the reader opens with a click."""

    summary: str
    blocks: "Sequence[Block]"


Block = str | Table | Plot | Bullets | Transcript | Folded
"""A string is a paragraph."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def with_interval(value: float, interval: Sequence[float], digits: int = 3) -> str:
    """A table cell: a figure above its interval."""
    low, high = interval
    return f"{value:z.{digits}f}\n{low:z.{digits}f} to {high:z.{digits}f}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def render(title: str, lead: str, sections: Sequence[Section]) -> str:
    """The page. `lead` is the paragraph under the title."""
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    template = files(__package__).joinpath("report.html").read_text("utf-8")
    return environment.from_string(template).render(
        title=title, lead=lead, sections=sections, ink=INK
    )


def write_report(path: Path, title: str, lead: str, sections: Sequence[Section]) -> None:
    write_file(path, render(title, lead, sections).encode())


def write_json(path: Path, value: object) -> None:
    """Write figures beside a report. NumPy values and dataclasses are fine."""
    write_file(path, orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY))


def write_file(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, making its folder."""
    try:
        write_whole(path, content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
