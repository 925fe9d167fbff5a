"""The report's page, from its JSON figures."""

from pathlib import Path

from earmark.research.report import (
    Block,
    Bullets,
    Folded,
    Section,
    Transcript,
    write_file,
    write_report,
)
from earmark.research.thesis import plots, tables
from earmark.research.thesis.figures import STATE_ABLATIONS, Figures
from earmark.research.thesis.names import NAMES

_ALL_MEASURES = ("sr5", "sr10", "sr15", "at")


def headline(report: Figures) -> str:
    def told(name: str) -> str:
        run = report["runs"][name]
        return f"SR@15 {run['sr15'][0]:.3f} and AT {run['at'][0]:.2f}"

    thesis = report["thesis"]
    return (
        f"EAR reaches {told('ear')}; the thesis has {thesis['runs']['ear']['sr15']:.3f} and "
        f"{thesis['runs']['ear']['at']:.2f} on {thesis['data']}. "
        f"Earmark's default strategy reaches {told('earmark')}."
    )


def write_page(out: Path, report: Figures) -> None:
    sections = [
        Section("Method", _method(report)),
        Section("Comparison", _comparison(report)),
        Section("Estimation", _estimation(report)),
        Section("State vector", [_state(report)]),
        Section("Reflection", _reflection(report)),
        Section("What reproduces", [tables.claims(report)]),
        Section("From EAR to Earmark", _walk(report)),
        Section("Sample conversations", [_sample(one) for one in report["samples"]]),
        Section(
            "Settings and cost",
            [
                Folded("Settings", [tables.settings(report)]),
                Folded("Steps", [tables.costs(report)]),
            ],
        ),
    ]
    title = f"The EAR thesis, reproduced on {report['data']['name']}"
    write_report(out / "report.html", title, headline(report), sections)
    write_file(out / "success-by-turn.svg", plots.success_by_turn(report).svg().encode())


def _method(report: Figures) -> list[Block]:
    data, thesis = report["data"], report["thesis"]
    sampled = data["conversations"] < data["test_rows"]
    rows = (
        f"each of a random sample of the {data['test_rows']:,} test rows"
        if sampled
        else "every test row"
    )
    return [
        f"The source is {thesis['source']}. Tables and figures carry its numbers.",
        Bullets(
            [
                f"The data has {data['items']:,} items, {data['attributes']:,} attributes and "
                f"{data['training_rows']:,} training rows. {data['untrained_targets']:.0%} of the "
                f"test rows name an item that has no training row. "
                f"Questions are {data['questions']}.",
                f"Each run holds the same {data['conversations']:,} conversations, one for {rows} "
                f"(seed {data['seed']}). The user opens with one attribute of the target, and the "
                "system has 14 actions and lists of 10. In AT, a failure counts 15.",
                "The FM learns from training rows. Policies, stopping and step sizes use "
                "validation rows. Under each figure is its 95% interval, and each p is from a "
                "paired t-test.",
                f"The thesis's columns are its figures on {thesis['data']}, where it asks "
                f"{data['questions']} questions. They compare with ours only on that data.",
                "The five strategies run on the server's own turn function. Their variants run in "
                "the batch simulator, where EAR itself takes the same number of turns in "
                f"{report['batch_agreement']:.2%} of the conversations.",
            ]
        ),
    ]


def _comparison(report: Figures) -> list[Block]:
    names = (
        "abs-greedy",
        "published-rule",
        "max-entropy",
        "crm",
        "crm-on-ear-fm",
        "ear",
        "without-cold-start",
        "earmark",
    )
    note = (
        "Max Entropy recommends with probability boldness × 10 / candidates. The thesis has a "
        f"boldness of 1; here it is {report['settings']['max-entropy']['boldness']:g}. "
        "“−cold start” is EAR with every item keeping its own embedding, as in the thesis; "
        "otherwise an item with no training row is placed by its attributes."
    )
    return [
        tables.runs(report, "Table 4.2. Success and turns", names, ("sr15", "at"), note),
        plots.success_by_turn(report),
        plots.against_crm(report),
    ]


def _estimation(report: Figures) -> list[Block]:
    return [
        "Each test row is scored at one random moment of a conversation with the max-entropy rule, "
        "which gives its confirmed attributes. Negatives are not sampled. The target meets every "
        "item outside the user's training history, or only those that also hold every confirmed "
        "attribute: the candidates. The target's unconfirmed attributes meet all that it lacks.",
        tables.aucs(report),
    ]


def _state(report: Figures) -> Block:
    caption = "Table 4.4. Without one part of the state vector"
    note = "Each policy is trained anew, with the same FM, seed and effort."
    return tables.runs(report, caption, (*STATE_ABLATIONS, "ear"), _ALL_MEASURES, note)


def _reflection(report: Figures) -> list[Block]:
    updates, note = report["updates"], "The same policy, with and without Eq. 3.12."
    caption = "Table 4.5. Without the online update"
    return [
        tables.runs(report, caption, ("without-update", "ear"), _ALL_MEASURES, note),
        f"Of {updates['updates']:,} updates, {updates['bad']:,} lowered the target among the "
        f"remaining candidates (the thesis's bad updates) and {updates['good']:,} raised it. Over "
        "users, the rank correlation between the offline AUC and the share of bad updates is "
        f"{updates['correlation']:+.2f} ({tables.stated_p(updates['p'])}). "
        "The thesis finds it positive.",
        plots.bad_updates(report),
        Folded("The figures behind it", [tables.updates(report)]),
    ]


def _walk(report: Figures) -> list[Block]:
    return [
        tables.walk(report),
        Bullets(
            [
                "“No” answers: a “no”, or an option left unpicked, removes the items that hold it. "
                "The thesis keeps them. EAR's policy is trained anew, and serves the next two "
                "rows.",
                "The opening's likelihood: a volunteered attribute is likelier from an item that "
                "has few, so each score loses the logarithm of the item's number of attributes.",
                "The calibrated FM: the default strategy's FM ranks, in place of the thesis's FM "
                "and its reflection.",
                "The policy: questions are scored by expected information under a belief, and a "
                "network that sees summaries of that belief chooses when to recommend.",
                "The online step: a rejection takes one gradient step on the user's vector.",
            ]
        ),
    ]


def _sample(sample: Figures) -> Block:
    ending = f"found at action {sample['actions']}" if sample["success"] else "not found"
    kind = "A random row" if sample["drawn"] else "A random failure"
    summary = (
        f"{kind}: {NAMES[sample['strategy']]}, user {sample['user']}, {sample['target']}, {ending}"
    )
    held = f"The target holds: {', '.join(sample['attributes']) or 'no attribute'}."
    return Folded(summary, [held, Transcript(sample["lines"])])
