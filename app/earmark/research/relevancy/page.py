"""The relevancy report, as a page and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from earmark.action.tightening import BASELINE, FEATURES, REPRESENTATIONS
from earmark.errors import InputError
from earmark.research.relevancy.findings import SIGNIFICANCE, findings, verdict
from earmark.research.relevancy.results import ADDED, CostResult, Gain, Rule, Study
from earmark.research.report import (
    Bullets,
    Folded,
    Plot,
    Section,
    Table,
    p_value,
    with_interval,
    write_json,
    write_report,
)
from earmark.simulation import shoppers
from earmark.simulation.shoppers import POPULATION, USER_MODELS, UserModel

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PAGE, FIGURES = "report.html", "report.json"

_RICHER = [f"{name}\n+ {feature}" for name, feature in ADDED.items()]
_SELDOM = "In brackets: the state was too seldom met to learn from, and keeps its starting action."
_MARKS = f"▲ and ▼ mark a gain and a loss with p below {SIGNIFICANCE} in a paired t-test."


def make_folder(folder: Path) -> None:
    """Refuse, before any long work, a place where the report cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file, and --out names a folder" if folder.is_file() else error.strerror
        raise InputError(f"Cannot write the report to {folder}: {cause}.") from error


def write_study(folder: Path, study: Study, catalogue: str) -> None:
    statement = findings(study)
    lead = (
        f"When to suggest narrowing a query, and which facts belong in the state, after Mahmood "
        f"and Ricci. {catalogue}: {study.items:,} items and {study.interactions:,} interactions. "
        f"All users are simulated. The last section explains the names."
    )
    sections = [
        Section("Which features matter", [Bullets(statement)]),
        _costs(study),
        _evaluation(study),
        _comparison(study),
        Section("The 25 policies", [_policies(study, model) for model in USER_MODELS]),
        _method(study),
    ]
    write_json(folder / FIGURES, {"findings": statement, **asdict(study)})
    write_report(folder / PAGE, "State-feature relevancy", lead, sections)


def _costs(study: Study) -> Section:
    def draw(axes: "Axes") -> None:
        for model, marker in zip(USER_MODELS, "os^vD", strict=True):
            results = study.costs_of(model)
            counts = [result.learned.suggestions for result in results]
            axes.plot([str(one.cost) for one in results], counts, marker=marker, label=model)
        axes.set(xlabel="Cost of a stage", ylabel="Suggestions a session")
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))

    others = [Folded(model, _cost_tables(study, model)) for model in shoppers.KINDS]
    plot = Plot("How often the optimal policy suggests", draw, (7.5, 3.2))
    return Section("The optimal action by cost", [*_cost_tables(study, POPULATION), plot, *others])


def _cost_tables(study: Study, model: UserModel) -> list[Table]:
    def row(result: CostResult) -> list[object]:
        scores = result.fixed, result.learned
        return [
            result.cost,
            *(with_interval(one.reward, one.interval) for one in scores),
            _gain(result.gain),
            " → ".join(f"{one.stages:.2f}" for one in scores),
            " → ".join(f"{one.success:.1%}" for one in scores),
        ]

    results = study.costs_of(model)
    met = [rule.state for rule in results[0].rules]
    columns = {"Fixed": [rule for rule in study.fixed_policy if rule.state in met]}
    columns |= {str(result.cost): result.rules for result in results}
    return [
        _rules_table(f"{model}: the action by state and cost of a stage", columns, fixed="Fixed"),
        Table(
            f"{model}: mean reward, with 95% intervals",
            ["Cost", "Fixed", "Learned", "Gain", "Stages", "Item chosen"],
            [row(result) for result in results],
            note=f"{_MARKS} Arrows lead from the fixed policy to the learned one.",
        ),
    ]


def _evaluation(study: Study) -> Section:
    rewards, gains = [], []
    for model in USER_MODELS:
        results = study.policies_of(model)
        rewards.append([model, *(with_interval(r.score.reward, r.score.interval) for r in results)])
        gains.append([model, *(_gain(result.gain) for result in results[1:])])
    return Section(
        "Policy Evaluation",
        [
            "A feature is relevant if the policy that sees it earns significantly more than the "
            f"baseline's, on the same {study.test_items:,} test items. A stage costs {study.cost}.",
            "A feature can also lose reward. Each policy is optimal for the process as its own "
            "states see it, and no state holds all that decides what a user does next.",
            Table("Mean reward, with 95% intervals", ["User model", BASELINE, *_RICHER], rewards),
            Table("Gain over the baseline", ["User model", *_RICHER], gains, note=_MARKS),
        ],
    )


def _comparison(study: Study) -> Section:
    rows = []
    for model in USER_MODELS:
        changes = [result.change for result in study.policies_of(model)[1:]]
        cells = [f"{one.changed} of {one.states}\n{one.share:.1%} of choices" for one in changes]
        rows.append([model, *cells])
    return Section(
        "Policy Comparison",
        [
            "A feature is relevant if it changes the action of some baseline state. Where both "
            "actions earn about the same, sampling noise alone can change one.",
            Table(
                "States whose action differs from the baseline's", ["User model", *_RICHER], rows
            ),
        ],
    )


def _policies(study: Study, model: UserModel) -> Folded:
    baseline, *richer = study.policies_of(model)
    tables = [_rules_table(BASELINE, {"Action": baseline.rules})]
    for result in richer:
        feature = ADDED[result.representation]
        columns = {
            value: [rule for rule in result.rules if rule.state[feature] == value]
            for value in FEATURES[feature]
        }
        caption = f"{result.representation}: the action by {feature}"
        tables.append(_rules_table(caption, columns, REPRESENTATIONS[BASELINE]))
    return Folded(model, tables)


def _rules_table(
    caption: str,
    columns: Mapping[str, Sequence[Rule]],
    features: Sequence[str] | None = None,
    fixed: str | None = None,
) -> Table:
    """A row per state, as `features` tell states apart, and a column per list of rules."""
    cells: dict[tuple[int, ...], dict[str, str]] = {}
    names = features or next((list(rules[0].state) for rules in columns.values() if rules), [])
    for column, rules in columns.items():
        for rule in rules:
            key = tuple(FEATURES[name].index(rule.state[name]) for name in names)
            word = "SUGGEST" if rule.action == "suggest" else "execute"
            cells.setdefault(key, {})[column] = (
                word if rule.tries or column == fixed else f"({word})"
            )
    rows = [
        [
            *(FEATURES[name][at] for name, at in zip(names, key, strict=True)),
            *(cells[key].get(column, "") for column in columns),
        ]
        for key in sorted(cells)
    ]
    seldom = any(cell.startswith("(") for row in rows for cell in row)
    header = [*names, *columns]
    return Table(caption, header, rows, note=_SELDOM if seldom else "", labels=len(header))


def _gain(gain: Gain) -> str:
    mark = {1: "▲ ", 0: "", -1: "▼ "}[verdict(gain)]
    p = p_value(gain.p)
    return f"{mark}{gain.mean:+z.4f}\np {p if p.startswith('<') else '= ' + p}"


def _method(study: Study) -> Section:
    features = [
        ("PUA", "The page and the user's action. The system chooses at QF-execq (a query was "
         "submitted) and at T-acct (a suggestion was accepted)."),
        ("CRS", "The query's results: under 20, under 50, under 100, or more."),
        ("ERS", "The results expected after an answer on the best facet, in the same bins."),
        ("FTSugg", "Suggestions so far: under 2, under 4, or more."),
        ("NStages", "Stages so far: under 3, under 6, or more."),
        ("UserTResp", "Suggestions accepted so far: all, some (or none made yet), or none."),
    ]  # fmt: skip
    users = [
        ("GUM", "Accepts a suggested facet if it is the one that they would have added next."),
        ("WillUM", "Accepts every suggestion."),
        ("ModwillUM", "Accepts half of the suggestions."),
        ("UnwillUM", "Accepts none."),
        (POPULATION, "Is one of those four, with equal chances."),
    ]
    return Section(
        "Method",
        [
            "The features, bins, rewards and criteria are the slides'. The user models, ERS, the "
            "choice of facets, the transitions and the discount are Earmark's own, so the figures "
            "compare with the slides' in shape only.",
            Table("Features", ["Feature", "Meaning"], features, labels=2),
            Table("User models", ["Model", "Behaviour"], users, labels=2),
            f"A suggestion that is not accepted ends the session {shoppers.LEAVING:.0%} of the "
            "time. That risk is what a mild cost avoids and a harsh one accepts, so the trend by "
            "cost rests on it.",
            f"Transitions come from {study.shoppers:,} simulated shoppers, each played as all four "
            f"kinds of user. The discount is {study.discount} a stage. The {study.test_items:,} "
            f"test sessions want {study.distinct_test_items:,} different items. The seed is "
            f"{study.seed}.",
        ],
    )
