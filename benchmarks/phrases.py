"""How well the reader understands the model-labelled phrases in phrase_data/.

    python benchmarks/phrases.py [--part NAME] [--failures]

A reading is right when its answer is the labelled one, and its wishes, refusals and bounds leave
the same items as the label's. It is a "negation read as a wish" when it wishes for, picks or
says yes to something that the label rules out, or wishes anything where the label only refuses.
"""

import argparse
import math
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from scipy.stats import binomtest

import earmark.demo
from earmark.action.moves import Listing, Menu, Question, Tightening
from earmark.catalog.catalog import Catalog
from earmark.catalog.files import read_items
from earmark.dialogue.actions import Action, offered
from earmark.dialogue.phrasebook import read_phrasebook
from earmark.dialogue.requests import Accept, Pick, Plain, Understanding
from earmark.dialogue.showing import show_move
from earmark.dialogue.text import Reader
from earmark.reflection.evidence import Evidence, by_facet

DATA = Path(__file__).parent / "phrase_data"
DEMO = Path(earmark.demo.__file__).parent
SOURCES = {
    "dishes": (DEMO / "dishes.csv", DEMO / "phrasebook.toml"),
    "shop": (DATA / "shop.csv", DATA / "shop.toml"),
}
PARTS = {
    "tuning": ("phrases.toml", slice(0, None, 2)),
    "held-out": ("phrases.toml", slice(1, None, 2)),
    "chatty-tuning": ("chatty_tuning.toml", slice(None)),
    "chatty-held-out": ("chatty_held_out.toml", slice(None)),
}


@dataclass
class Meaning:
    """A label or a reading, in a form in which the two can be compared."""

    answer: str | None = None
    picks: set[str] = field(default_factory=set)
    want: set[str] = field(default_factory=set)
    avoid: set[str] = field(default_factory=set)
    forget: set[str] = field(default_factory=set)
    ranges: dict[str, list[float | None]] = field(default_factory=dict)


def make_action(catalog: Catalog, description: str) -> Action | None:
    """The action for "opening", "ask ID", or "choose", "tighten" or "recommend" with "ID; ID"."""
    kind, _, rest = description.partition(" ")
    if kind == "opening":
        return None
    ids = rest.split("; ")
    if kind == "recommend":
        return show_move(catalog, Evidence(), Listing(tuple(catalog.items.rows(ids))))
    groups = by_facet(catalog, catalog.find_attributes(ids))
    menus = tuple(Menu(group, (1,) * len(group)) for group in groups)
    moves = {"ask": Question(groups[0][0]), "choose": menus[0], "tighten": Tightening(50, menus)}
    return show_move(catalog, Evidence(), moves[kind])


def labelled(label: str, action: Action | None) -> Meaning:
    meaning = Meaning()
    for part in filter(None, label.split("; ")):
        head, _, rest = part.partition(" ")
        if part[0] in "+-?":
            {"+": meaning.want, "-": meaning.avoid, "?": meaning.forget}[part[0]].add(part[1:])
        elif head == "pick":
            meaning.picks.add(rest)
        elif head == "accept":
            meaning.answer = f"accept {action['items'][int(rest) - 1]['id']}"
        elif not rest:
            meaning.answer = part
        else:
            bounds = meaning.ranges.setdefault(head, [None, None])
            if rest != "any":
                sign, number = rest.split()
                inward = {"<": -math.inf, ">": math.inf}.get(sign, float(number))
                bounds[sign[0] == "<"] = math.nextafter(float(number), inward)
    return meaning


def read(understood: Understanding) -> Meaning:
    meaning = Meaning()
    for reply in understood.replies:
        if isinstance(reply, Plain):
            meaning.answer = reply.type
        elif isinstance(reply, Accept):
            meaning.answer = f"accept {reply.item_id}"
        elif isinstance(reply, Pick):
            meaning.picks = set(reply.attributes)
            meaning.answer = None if reply.attributes else "none"
        else:
            meaning.want, meaning.avoid = set(reply.want), set(reply.avoid)
            meaning.forget = set(reply.forget)
            meaning.ranges = {name: [each.min, each.max] for name, each in reply.ranges.items()}
    return meaning


def outcome(catalog: Catalog, action: Action | None, label: Meaning, got: Meaning) -> str:
    """One of "right", "incomplete" (nothing false), "wrong" and "negation read as a wish"."""

    def holding(ids: set[str]) -> set[int]:
        return set(catalog.holds_any(tuple(catalog.find_attributes(ids))).nonzero()[0])

    def fitting(ids: set[str]) -> set[int]:
        wishes = Evidence(volunteered=by_facet(catalog, catalog.find_attributes(ids)))
        return set(wishes.candidates(catalog).nonzero()[0])

    wished = got.want | got.picks | (set(offered(action)) if got.answer == "yes" else set())
    only_refuses = label.avoid and not (label.want or label.picks or label.answer == "yes")
    stray = wished - label.want - label.picks
    if (only_refuses and wished) or any(holding({one}) <= holding(label.avoid) for one in stray):
        return "negation read as a wish"

    excluded, to_exclude = holding(got.avoid), holding(label.avoid)
    left, to_leave = fitting(got.want), fitting(label.want)
    if (got.forget and not label.forget and [None, None] not in label.ranges.values()) or not (
        got.answer in (label.answer, None)
        and got.picks <= label.picks
        and excluded <= to_exclude
        and (left >= to_leave or got.want <= label.want)
        and all(label.ranges.get(name) == bounds for name, bounds in got.ranges.items())
    ):
        return "wrong"
    same = (got.answer, got.picks, got.ranges) == (label.answer, label.picks, label.ranges)
    same_wishes = left == to_leave and (left or got.want == label.want)
    whole = same and same_wishes and excluded == to_exclude and got.forget >= label.forget
    return "right" if whole else "incomplete"


def measure(part: str) -> list[tuple[str, str, Meaning, Meaning]]:
    """The outcome, the text, the label and the reading of each phrase in one part."""
    file, share = PARTS[part]
    catalogs = {name: read_items(items)[0] for name, (items, _) in SOURCES.items()}
    readers = {name: Reader(catalogs[name], read_phrasebook(SOURCES[name][1])) for name in SOURCES}
    groups = tomllib.loads((DATA / file).read_text(encoding="utf-8"))["groups"]
    phrases = [(group, *phrase) for group in groups for phrase in group["phrases"]]
    results = []
    for group, text, meaning in phrases[share]:
        catalog = catalogs[group["catalogue"]]
        action = make_action(catalog, group["action"])
        label, got = labelled(meaning, action), read(readers[group["catalogue"]].read(text, action))
        results.append((outcome(catalog, action, label, got), text, label, got))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the reader on labelled phrases.")
    parser.add_argument("--part", choices=PARTS, help="measure only this part")
    parser.add_argument(
        "--failures", action="store_true", help="list each phrase that is not right"
    )
    options = parser.parse_args()
    for part in [options.part] if options.part else PARTS:
        results = measure(part)
        counts = Counter(result[0] for result in results)
        low, high = binomtest(counts["right"], len(results)).proportion_ci(method="wilson")
        negations = sum(bool(label.avoid) for _, _, label, _ in results)
        print(
            f"{part}: {counts['right']} of {len(results)} right "
            f"({counts['right'] / len(results):.1%}, 95% interval {low:.1%} to {high:.1%}), "
            f"{counts['incomplete']} incomplete, {counts['wrong']} wrong; negation read as a wish "
            f"in {counts['negation read as a wish']} of {negations} phrases that rule something out"
        )
        for result, text, _, got in results:
            if options.failures and result != "right":
                print(f"  {result}: {text!r} ->", {k: v for k, v in vars(got).items() if v})


if __name__ == "__main__":
    main()
