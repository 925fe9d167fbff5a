"""The sentences of a conversation, filled in from templates."""

import math
from collections import Counter
from functools import cached_property
from string import Template
from typing import Literal

import numpy as np

from earmark.catalog.catalog import Catalog, Facet, folded
from earmark.dialogue.actions import Action, Choose, Item, Recommend, offered
from earmark.dialogue.phrasebook import DEFAULTS, Phrasebook, find_attribute
from earmark.dialogue.requests import Accept, Bounds, Pick, Plain, Structured, Understanding
from earmark.reflection.evidence import by_facet

Ending = Literal["accepted", "quit", "out_of_turns", "out_of_items"]

MOST_NAMED = 8
"""A sentence names this many things, then trails off."""
LONGEST_QUOTE = 60


class Wording:
    """Words for one catalogue. A template for an attribute beats its facet's, then the general."""

    def __init__(self, catalog: Catalog, phrasebook: Phrasebook) -> None:
        self._catalog = catalog
        self._templates = {name: Template(text) for name, text in DEFAULTS.items()}
        self._scoped: dict[tuple[str, str | int], Template] = {}
        for name, text in phrasebook.wording.items():
            base, dot, scope = name.partition(".")
            if not dot:
                self._templates[name] = Template(text)
            elif facet := catalog.find_facet(scope):
                self._scoped[base, facet.name] = Template(text)
            elif (attribute := find_attribute(catalog, scope)) is not None:
                self._scoped[base, attribute] = Template(text)
        self._fixed = {name: text.safe_substitute() for name, text in self._templates.items()}
        self._kinds = {facet.name: facet.kind for facet in catalog.facets}
        self._questions: dict[str, str] = {}
        self._choices: dict[str, str] = {}

    def welcome(self) -> dict[str, str]:
        """What a chat page shows before the first turn."""
        texts = {name: self._fixed[name] for name in ("title", "greeting", "footer")}
        return texts | {"examples": self._examples}

    def action(self, action: Action, after: str | None) -> str:
        """The sentence for an action, after a word on the outcome of the previous reply."""
        if action["type"] == "ask":
            sentence = self._ask(action["attribute"]["id"])
        elif action["type"] == "choose":
            sentence = self._choose(action)
        elif action["type"] == "recommend":
            sentence = self._recommend(action)
        else:
            facets = self._listed([_spoken(each["facet"]) for each in action["facets"]], "or")
            name = "tighten_one" if action["count"] == 1 else "tighten"
            sentence = self._say(name, count=f"{action['count']:,}", facets=facets)
        lead = after and self._fixed.get(f"after_{after}")
        return f"{lead} {sentence}" if lead else sentence

    def ending(self, reason: Ending, item: Item | None) -> str:
        """The last sentence. `item` is the accepted one, if there is one."""
        return self._say(reason, name=item["name"] if item else "That one")

    def understanding(self, understood: Understanding, action: Action | None) -> str:
        """What a text was taken to mean and what was left out; or help, if it meant nothing."""
        parts = [part for reply in understood.replies for part in self._parts(reply)]
        if not parts:
            return self._help(action)
        sentence = self._say("understood", parts=", ".join(_shortened(parts)))
        if not understood.ignored:
            return sentence
        return f"{sentence} {self._say('ignored', parts=self._quoted(understood.ignored, 'and'))}"

    def reason(self, action: Action, in_play: int) -> str:
        """Why this action, given how many items fit everything said."""
        count = f"{in_play:,}"
        if action["type"] == "tighten":
            return self._say("reason_tighten", count=f"{action['count']:,}")
        if in_play == 0:
            return self._fixed["reason_nearest"]
        if action["type"] == "recommend":
            fitting = sum(not item["misses"] for item in action["items"])
            return self._say("reason_recommend" if in_play > fitting else "reason_all", count=count)
        if in_play == 1:
            return self._fixed["reason_confirm"]
        if action["type"] == "ask":
            return self._say("reason_ask", count=count, label=self.label(offered(action)[0]))
        return self._say("reason_choose", count=count, facet=_spoken(action["facet"]))

    def label(self, attribute_id: str) -> str:
        """An attribute's name, as it stands in a sentence."""
        return self._about("label", attribute_id)

    def _ask(self, attribute_id: str) -> str:
        if attribute_id not in self._questions:
            self._questions[attribute_id] = self._about("ask", attribute_id)
        return self._questions[attribute_id]

    def _choose(self, action: Choose) -> str:
        if len(action["options"]) == 1:
            return self._ask(action["options"][0]["id"])
        facet = action["facet"]
        if facet not in self._choices:
            general = self._templates.get(f"choose_{self._kinds.get(facet)}")
            template = self._scoped.get(("choose", facet), general or self._templates["choose"])
            self._choices[facet] = template.substitute(facet=_spoken(facet))
        return self._choices[facet]

    def _recommend(self, action: Recommend) -> str:
        items = action["items"]
        nearest = all(item["misses"] for item in items)
        name = "recommend_nearest" if nearest else "recommend"
        if len(items) == 1:
            return self._say(f"{name}_one", name=items[0]["name"])
        return self._fixed[name]

    def _about(self, family: str, attribute_id: str, **more: str) -> str:
        """Fill the family's most specific template for an attribute."""
        attribute = self._catalog.attributes.row(attribute_id)
        if attribute is None:
            name, _, value = attribute_id.partition(":")
            return self._say(family, facet=_spoken(name), value=value, **more)
        facet, value = self._catalog.facet(attribute), self._catalog.value(attribute)
        forms = []
        if facet.kind == "flag":
            forms.append("flag" if value == facet.values[0] else "flag_off")
        elif facet.kind == "range":
            forms += ["range", "unclear"]
        elif self._unclear(value):
            forms.append("unclear")
        candidates = [
            self._scoped.get((family, attribute)),
            # A facet's own wording for a flag speaks of its affirmative value.
            None if "flag_off" in forms else self._scoped.get((family, facet.name)),
            *(self._templates.get(f"{family}_{form}") for form in forms),
        ]
        template = next(filter(None, candidates), self._templates[family])
        return template.substitute(facet=_spoken(facet.name), value=value, **more)

    def _unclear(self, value: str) -> bool:
        """Whether a value needs its facet beside it: "M", "42", or one that two facets share."""
        letters = sum(map(str.isalpha, value))
        return letters < 3 or self._value_counts[folded(value)] > 1

    @cached_property
    def _value_counts(self) -> Counter[str]:
        return Counter(folded(value) for facet in self._catalog.facets for value in facet.values)

    def _parts(self, reply: Structured) -> list[str]:
        if isinstance(reply, Plain):
            return [self._fixed[f"said_{reply.type}"]]
        if isinstance(reply, Accept):
            row = self._catalog.items.row(reply.item_id)
            name = reply.item_id if row is None else self._catalog.names[row]
            return [self._say("said_accept", name=name)]
        if isinstance(reply, Pick):
            return self._wishes(reply.attributes) or [self._fixed["said_none"]]
        return [
            *self._wishes(reply.want),
            *(self._about("said_avoid", key, label=self.label(key)) for key in reply.avoid),
            *(self._bounds(column, bounds) for column, bounds in reply.ranges.items()),
            *self._forgotten(reply.forget),
        ]

    def _wishes(self, ids: list[str]) -> list[str]:
        """Where an item holds one value, several wishes are alternatives."""
        parts = []
        for facet, keys in self._by_facet(ids).items():
            each = [self._about("said_want", key, label=self.label(key)) for key in keys]
            parts += each if facet.kind == "multi" else [self._listed(each, "or")]
        return parts

    def _forgotten(self, ids: list[str]) -> list[str]:
        parts = []
        for facet, keys in self._by_facet(ids).items():
            if len(keys) == len(facet.values) > 1:
                parts.append(self._say("said_unbounded", facet=_spoken(facet.name)))
            else:
                parts += [self._say("said_forget", label=self.label(key)) for key in keys]
        return parts

    def _by_facet(self, ids: list[str]) -> dict[Facet, list[str]]:
        catalog = self._catalog
        groups = by_facet(catalog, catalog.attributes.rows(ids))
        return {
            catalog.facet(group[0]): [catalog.attributes.ids[one] for one in group]
            for group in groups
        }

    def _bounds(self, column: str, bounds: Bounds) -> str:
        if bounds.min is None and bounds.max is None:
            return self._say("said_unbounded", facet=_spoken(column))
        if bounds.min is not None and bounds.min == bounds.max:
            limits = [self._say("bound_exact", number=_figure(bounds.min))]
        else:
            limits = []
            for number, outward, inclusive, strict in (
                (bounds.min, -math.inf, "bound_min", "bound_above"),
                (bounds.max, math.inf, "bound_max", "bound_below"),
            ):
                if number is not None:
                    # Bounds are inclusive, so "under 20" is stored as the float just below 20.
                    beyond = math.nextafter(number, outward)
                    is_strict = len(repr(beyond)) < len(repr(number))
                    name, shown = (strict, beyond) if is_strict else (inclusive, number)
                    limits.append(self._say(name, number=_figure(shown)))
        template = self._scoped.get(("said_bounds", column), self._templates["said_bounds"])
        return template.substitute(facet=_spoken(column), bounds=self._listed(limits, "and"))

    def _help(self, action: Action | None) -> str:
        if action is None:
            return self._say("help_opening", examples=self._examples)
        if action["type"] == "recommend":
            if len(action["items"]) != 1:
                return self._say("help_recommend", examples=self._examples)
            name = action["items"][0]["name"]
            return self._say("help_recommend_one", name=name, examples=self._examples)
        options = offered(action)
        if action["type"] == "ask" or not options:
            return self._say("help_ask", examples=self._examples)
        return self._say(f"help_{action['type']}", name=self._example(options[0]))

    @cached_property
    def _examples(self) -> str:
        """Things to say here: a common value, another ruled out, and a bound on a number."""
        catalog = self._catalog
        counts = np.diff(catalog.by_attribute.indptr)
        commonest = [
            int(members[np.argmax(counts[members])])
            for facet, members in zip(catalog.facets, catalog.members, strict=True)
            if facet.kind in ("single", "multi") and len(members)
        ]
        ids = catalog.attributes.ids
        examples = [self._example(ids[one]) for one in commonest[:1]]
        if others := commonest[1:]:
            # Ingredients and features, of which an item holds the most, follow "no" best.
            held = np.bincount(catalog.facet_of, counts)[catalog.facet_of]
            examples.append(f"no {self._example(ids[max(others, key=held.item)])}")
        examples += [
            f"{_spoken(facet.name)} under {_figure(facet.edges[len(facet.edges) // 2])}"
            for facet in catalog.facets
            if facet.edges
        ][:1]
        return self._quoted(examples or ["skip"], "or")

    def _example(self, attribute_id: str) -> str:
        """What to type for an attribute. Labels will not do: the reader may not know them."""
        attribute = self._catalog.attributes.row(attribute_id)
        if attribute is None:
            return attribute_id
        facet, value = self._catalog.facet(attribute), self._catalog.value(attribute)
        if facet.kind == "flag":
            return ("" if value == facet.values[0] else "not ") + _spoken(facet.name)
        return f"{_spoken(facet.name)} {value}" if self._unclear(value) else value

    def _say(self, template: str, /, **values: str) -> str:
        return self._templates[template].substitute(values)

    def _quoted(self, texts: list[str], conjunction: str) -> str:
        cut = [text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…" for text in texts]
        return self._listed([f"“{text}”" for text in cut], conjunction)

    def _listed(self, parts: list[str], conjunction: str) -> str:
        parts = _shortened(parts)
        if len(parts) < 2:
            return "".join(parts)
        return f"{', '.join(parts[:-1])} {self._fixed[conjunction]} {parts[-1]}"


def _shortened(parts: list[str]) -> list[str]:
    parts = list(dict.fromkeys(parts))
    return parts if len(parts) <= MOST_NAMED else [*parts[:MOST_NAMED], "…"]


def _spoken(facet: str) -> str:
    return facet.replace("_", " ")


def _figure(number: float) -> str:
    return f"{number or 0:.12g}"
