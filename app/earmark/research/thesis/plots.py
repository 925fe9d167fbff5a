"""The report's plots, from its JSON figures."""

import numpy as np
from matplotlib.axes import Axes

from earmark.research.report import INK, Plot
from earmark.research.thesis.figures import Figures
from earmark.research.thesis.names import NAMES
from earmark.simulation.metrics import TURNS

_LINES = {"ear": "o", "max-entropy": "s", "abs-greedy": "^", "crm": "x", "earmark": "D"}
_TURNS = range(1, TURNS + 1)


def success_by_turn(report: Figures) -> Plot:
    def draw(axes: Axes) -> None:
        for name, marker in _LINES.items():
            shares = report["runs"][name]["sr_by_turn"]
            axes.plot(_TURNS, shares, marker=marker, markersize=4, label=NAMES[name])
        _finish(axes, "Success rate")
        axes.set_ylim(-0.02, 1.02)

    return Plot("Success by turn", draw)


def against_crm(report: Figures) -> Plot:
    def draw(axes: Axes) -> None:
        for name, marker in list(_LINES.items())[:3]:
            gap, low, high = np.array(report["runs"][name]["sr_over_crm_by_turn"]).T
            (line,) = axes.plot(_TURNS, gap, marker=marker, markersize=4, label=NAMES[name])
            axes.fill_between(_TURNS, low, high, color=line.get_color(), alpha=0.18, linewidth=0)
        axes.axhline(0, color=INK, linewidth=1, label=NAMES["crm"])
        _finish(axes, "Success rate less CRM's")

    return Plot("Figure 4.1. Success by turn against CRM, with 95% intervals", draw)


def bad_updates(report: Figures) -> Plot:
    bands = report["updates"]["bands"]

    def draw(axes: Axes) -> None:
        places = np.arange(len(bands))
        for shift, kind in ((-0.2, "bad"), (0.2, "good")):
            share, low, _ = 100 * np.array([band[kind] for band in bands]).reshape(-1, 3).T
            axes.bar(places + shift, share, 0.4, yerr=share - low, ecolor=INK, label=kind.title())
        axes.set_xticks(places, ["{:.2f}–{:.2f}".format(*band["auc"]) for band in bands])
        axes.set(xlabel="The offline FM's AUC for the user", ylabel="% of updates", ylim=(0, None))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

    return Plot("Figure 4.2. Bad updates against AUC, with 95% intervals", draw)


def _finish(axes: Axes, label: str) -> None:
    axes.set(xlabel="Turn, counting the opening", ylabel=label, xticks=_TURNS)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
