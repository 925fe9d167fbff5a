"""The report's tables, from its JSON figures."""

from collections.abc import Sequence
from itertools import pairwise

from earmark.research.report import Table, p_value, with_interval
from earmark.research.thesis.figures import AUC_CLAIMS, RUN_CLAIMS, WALK, Figures
from earmark.research.thesis.names import AUC_NAMES, NAMES, WALK_NAMES

SIGNIFICANT = 0.01
"""The thesis's level."""
NONE = "–"

_MEASURES = {"sr5": "SR@5", "sr10": "SR@10", "sr15": "SR@15", "at": "AT"}


def runs(
    report: Figures, caption: str, names: Sequence[str], measures: Sequence[str], note: str
) -> Table:
    """Tables 4.2, 4.4 and 4.5: some runs, their paired tests against EAR, and the thesis's."""
    thesis, rows = report["thesis"], []
    for name in names:
        ours, theirs = report["runs"][name], thesis["runs"].get(name, {})
        test = report["comparisons"].get(f"ear against {name}")
        rows.append(
            [
                NAMES[name],
                *(_figure(ours[key], _digits(key)) for key in measures),
                f"{p_value(test['sr15']['p'])}\nAT: {p_value(test['at']['p'])}" if test else NONE,
                *(f"{theirs[key]:.{_digits(key)}f}" if theirs else NONE for key in measures),
            ]
        )
    header = [
        "",
        *(_MEASURES[key] for key in measures),
        "p of SR@15\nagainst EAR",
        *(f"{_MEASURES[key]}\nthesis, {thesis['data']}" for key in measures),
    ]
    return Table(caption, header, rows, note, strong=[names.index("ear")])


def aucs(report: Figures) -> Table:
    thesis = report["thesis"]
    rows = [
        [
            NAMES[name],
            *(_figure(ours[kind]) for kind in AUC_NAMES),
            *(
                f"{thesis['auc'][name][kind]:.3f}" if name in thesis["auc"] else NONE
                for kind in ("items", "attributes")
            ),
        ]
        for name, ours in report["auc"].items()
    ]
    header = ["", "Item\nagainst all items", "Item\nagainst candidates", "Attribute"]
    header += [f"{kind}\nthesis, {thesis['data']}" for kind in ("Item", "Attribute")]
    note = "The last row is FM+A+MT with every item keeping its own embedding, as in the thesis."
    return Table("Table 4.3. Offline AUC", header, rows, note, strong=[2])


def updates(report: Figures) -> Table:
    rows = [
        [
            "{:.2f} to {:.2f}".format(*band["auc"]),
            f"{band['users']:,}",
            _figure(band["bad"]),
            _figure(band["good"]),
        ]
        for band in report["updates"]["bands"]
    ]
    header = ["User's offline AUC", "Users", "Bad updates", "Good updates"]
    return Table("The share of a user's updates that lower or raise the target", header, rows)


def walk(report: Figures) -> Table:
    ours = report["runs"]
    whole = ours[WALK[0]]["at"][0] - ours[WALK[-1]]["at"][0]
    rows = [
        [
            WALK_NAMES["ear"],
            _figure(ours["ear"]["sr15"]),
            _figure(ours["ear"]["at"], 2),
            *[NONE] * 4,
        ]
    ]
    for before, name in pairwise(WALK):
        test = report["comparisons"][f"{name} against {before}"]
        rows.append(
            [
                WALK_NAMES[name],
                _figure(ours[name]["sr15"]),
                _figure(ours[name]["at"], 2),
                _figure(test["sr15"]["difference"]),
                _figure(test["at"]["difference"], 2),
                p_value(test["at"]["p"]),
                f"{round(-100 * test['at']['difference'][0] / whole)}%" if whole > 0 else NONE,
            ]
        )
    header = [
        "",
        "SR@15",
        "AT",
        "Change\nin SR@15",
        "Change\nin AT",
        "p\nof AT",
        "Share\nof turns saved",
    ]
    note = "A share depends on the order: a change made earlier has more left to gain."
    return Table("One change at a time", header, rows, note, strong=[0, len(WALK) - 1])


def claims(report: Figures) -> Table:
    """Each ordering that the thesis found on both of its data sets, and what is found here."""
    rows = []
    for better, worse in RUN_CLAIMS:
        test = report["comparisons"][f"{better} against {worse}"]
        rival = f"EAR {NAMES[worse]}" if worse.startswith("without") else NAMES[worse]
        verdicts = verdict(test["sr15"], 1, "SR@15", 3), verdict(test["at"], -1, "AT", 2)
        rows.append([f"{NAMES[better]} beats {rival}", *verdicts])
    for kind, better, worse in AUC_CLAIMS:
        test = report["auc_comparisons"][f"{kind}: {better} against {worse}"]
        claim = f"{NAMES[better]} beats {NAMES[worse]} on {AUC_NAMES[kind]}"
        rows.append([claim, verdict(test, 1, "AUC", 3), NONE])
    note = (
        f"Two-sided paired t-tests at p < {SIGNIFICANT}. Each model was trained once, so a test "
        "covers the luck of the conversations and not that of the training."
    )
    return Table(
        "The thesis's orderings", ["Claim", "By SR@15 or AUC", "By AT"], rows, note, labels=3
    )


def verdict(test: Figures, sign: int, measure: str, digits: int) -> str:
    """`sign` is that of the difference which the claim expects."""
    if test["difference"] is None:
        return NONE
    gap = test["difference"][0]
    word = (
        "not significant" if test["p"] >= SIGNIFICANT else "holds" if gap * sign > 0 else "reversed"
    )
    return f"{word}\n{measure} {gap:+.{digits}f}, {stated_p(test['p'])}"


def stated_p(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def costs(report: Figures) -> Table:
    seconds = report["cpu_seconds"]
    rows = [[name, f"{spent:.1f}"] for name, spent in seconds.items()]
    rows.append(["all", f"{sum(seconds.values()):.1f}"])
    return Table("CPU seconds, on one thread", ["Step", "Seconds"], rows, strong=[len(seconds)])


def settings(report: Figures) -> Table:
    shown = {name: report["settings"][name] for name in ("ear", "crm", "max-entropy", "abs-greedy")}
    keys = dict.fromkeys(key for one in shown.values() for key in one)
    rows = [[key, *(_setting(one.get(key)) for one in shown.values())] for key in keys]
    return Table(
        "Settings, after any choice on validation rows", ["", *map(NAMES.__getitem__, shown)], rows
    )


def _setting(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(value)
    return NONE if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def _digits(measure: str) -> int:
    return 2 if measure == "at" else 3


def _figure(figure: Sequence[float] | None, digits: int = 3) -> str:
    return NONE if figure is None else with_interval(figure[0], figure[1:], digits)
