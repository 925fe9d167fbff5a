"""The words of one catalogue: its values, its facets and the operator's synonyms."""

import re
import weakref
from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np

from earmark.catalog.catalog import Catalog, Facet
from earmark.dialogue.phrasebook import Phrasebook, find_attribute
from earmark.dialogue.text.cues import CUE_WORDS, CUES, ORDINARY, Phrase, Phrases, is_cue
from earmark.dialogue.text.quantities import MEASURE_NAMES, QUANTITY_WORDS, Columns
from earmark.dialogue.text.spelling import Speller
from earmark.dialogue.text.tokens import stem, words

LONGEST_PHRASE = 16

_ENDS = {
    "money": (
        "cheap, cheaper, cheapest, inexpensive, affordable, low price, low cost, on a budget",
        "expensive, pricey, costly, high end",
    ),
    "time": ("quick, quicker, quickly, fast, faster", "slow"),
    "rating": ("", "well rated, highly rated, top rated, best rated"),
}
"""Words for the lowest and for the highest third of a numeric column's ranges."""


@dataclass
class Term:
    """All that one phrase can mean."""

    values: dict[int, Phrase] = field(default_factory=dict)
    """The attributes that are so called, each with its exact words."""
    synonyms: list[int] = field(default_factory=list)
    absences: list[int] = field(default_factory=list)
    """Attributes that promise its absence, as "gluten-free" does for "gluten"."""
    facet: str | None = None

    @property
    def attributes(self) -> list[int]:
        return [*self.values, *self.synonyms]


class Terms:
    """Finds a catalogue's phrases in a text. It knows nothing of the items."""

    def __init__(
        self, catalog: Catalog, phrasebook: Phrasebook, columns: Columns, earlier: "Terms | None"
    ) -> None:
        """Many values take long to read, so those that `earlier` has read are not read again."""
        self._facets, self._ids = catalog.facets, catalog.attributes.ids
        if earlier and not earlier._leads_to(catalog):
            earlier = None
        self._old: dict[Phrase, Term] = earlier._phrases.meanings if earlier else {}
        self._new: dict[Phrase, Term] = {}
        self._words = set(CUE_WORDS | QUANTITY_WORDS)
        if not earlier:
            for facet, members in zip(catalog.facets, catalog.members, strict=True):
                self._add_facet(facet, members.tolist(), columns)
        for attribute in range(len(earlier._ids) if earlier else 0, len(self._ids)):
            if catalog.facet(attribute).kind in ("single", "multi"):
                self._add_spellings(attribute, catalog.value(attribute))
        if not earlier:
            self._add_synonyms(catalog, phrasebook)
        self._new.pop((), None)

        phrases, speller = (earlier._phrases, earlier._speller) if earlier else (None, None)
        self._phrases: Phrases[Term] = Phrases(self._new.items(), phrases)
        self._speller: Speller = Speller(self._words, speller)
        compounds = {stem("".join(key)): term for key, term in self._new.items()}
        self._compounds: dict[str, Term] = (earlier._compounds if earlier else {}) | compounds
        stems = {part for key in self._new for part in key}
        self._stems: set[str] = (earlier._stems if earlier else set()) | stems
        del self._old, self._new, self._words

    def cover(self, catalog: Catalog) -> bool:
        """Whether these are that catalogue's terms too."""
        return (self._facets, self._ids) == (catalog.facets, catalog.attributes.ids)

    def knows(self, word: str) -> bool:
        """Whether the word is spelt as the catalogue, the grammar or ordinary English has it."""
        root = stem(word)
        return (
            word in CUE_WORDS
            or word in QUANTITY_WORDS
            or word in ORDINARY
            or root in self._stems
            or root in self._compounds
            or not word.isalpha()
        )

    def repair(self, word: str) -> Phrase:
        """The words meant by an unknown one: "meatless" is "meat free", "chiken" is "chicken"."""
        for suffix in ("less", "free"):
            if word.endswith(suffix) and stem(word[: -len(suffix)]) in self._stems:
                return word[: -len(suffix)], "free"
        for prefix in ("non", "un", "not", "no"):
            if word.startswith(prefix) and stem(word[len(prefix) :]) in self._stems:
                return ("non", word[len(prefix) :]) if len(word) > len(prefix) + 3 else (word,)
        return (self._speller.correct(word) or self._speller.correct(stem(word)) or word,)

    def match(self, text: Sequence[str], stems: Sequence[str], at: int) -> tuple[int, Term | None]:
        """The length and the term of the longest phrase at `at`, however it is spaced."""
        length, term = self._phrases.match(stems, at)
        if length < 2 and at + 1 < len(text) and not (is_cue(text[at]) and is_cue(text[at + 1])):
            joined = self._compounds.get(stem(text[at] + text[at + 1]))
            if joined and min(len(text[at]), len(text[at + 1])) > 2 and text[at] != "not":
                return 2, joined
        if not length and stems[at] in self._compounds:
            return 1, self._compounds[stems[at]]
        return length, term

    def _leads_to(self, catalog: Catalog) -> bool:
        """Whether the catalogue has the same facets and attributes, and at most more values."""
        kinds = [[(one.name, one.kind) for one in each] for each in (self._facets, catalog.facets)]
        return kinds[0] == kinds[1] and catalog.attributes.ids[: len(self._ids)] == self._ids

    def _add_synonyms(self, catalog: Catalog, phrasebook: Phrasebook) -> None:
        for key, synonyms in phrasebook.synonyms.items():
            named, attribute = catalog.find_facet(key), find_attribute(catalog, key)
            if named and named.kind == "flag":
                attribute = find_attribute(catalog, f"{key}:{named.values[0]}")
                named = None
            for synonym in synonyms:
                if named:
                    self._term(words(synonym)).facet = named.name
                elif attribute is not None:
                    self._term(words(synonym)).synonyms.append(attribute)

    def _add_facet(self, facet: Facet, members: list[int], columns: Columns) -> None:
        name = words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", facet.name))
        if facet.kind == "flag":
            self._add_value(members[0], name[1:] if name[:1] in (("is",), ("has",)) else name)
            return
        self._term(name).facet = facet.name
        if facet.kind == "range":
            self._add_column(facet, members, columns)

    def _add_spellings(self, attribute: int, value: str) -> None:
        self._add_value(attribute, words(value))
        if "(" in value or "/" in value:
            for part in value.partition("(")[0].split("/"):
                if len(part.strip()) > 2:
                    self._term(words(part)).synonyms.append(attribute)

    def _add_value(self, attribute: int, phrase: Phrase) -> None:
        while phrase and CUES.meanings.get(phrase[-1:]) in (",", "?"):
            phrase = phrase[:-1]
        self._term(phrase).values[attribute] = phrase
        if len(phrase) > 1 and phrase[-1] == "free":
            self._term(phrase[:-1]).absences.append(attribute)

    def _add_column(self, facet: Facet, members: list[int], columns: Columns) -> None:
        unit = columns.units.get(facet.name)
        if unit is None or columns.measuring(unit.measure) != facet.name:
            return
        for word, named in MEASURE_NAMES.items():
            if named.measure == unit.measure:
                term = self._term((word,))
                term.facet = term.facet or facet.name
        third = max(1, round(len(members) / 3))
        ends = (members[:third], members[-third:])
        for phrases, attributes in zip(_ENDS.get(unit.measure, ()), ends, strict=False):
            for phrase in phrases.split(","):
                self._term(words(phrase)).synonyms += attributes

    def _term(self, phrase: Phrase) -> Term:
        phrase = phrase if len(phrase) <= LONGEST_PHRASE else ()
        self._words.update(phrase)
        key = tuple(map(stem, phrase))
        if key not in self._new:
            self._new[key] = deepcopy(self._old[key]) if key in self._old else Term()
        return self._new[key]


_latest: dict[int, Terms] = {}
"""By the id of a phrasebook in use, which a bundle's engines share across live edits."""


def _terms_of(catalog: Catalog, phrasebook: Phrasebook, columns: Columns) -> Terms:
    terms = _latest.get(id(phrasebook))
    if terms is None:
        weakref.finalize(phrasebook, _latest.pop, id(phrasebook), None)
    if terms is None or not terms.cover(catalog):
        terms = _latest[id(phrasebook)] = Terms(catalog, phrasebook, columns, terms)
    return terms


class Lexicon:
    """A catalogue's terms, and which attributes they mean."""

    def __init__(self, catalog: Catalog, phrasebook: Phrasebook, columns: Columns) -> None:
        self._catalog = catalog
        self._holders = np.diff(catalog.by_attribute.indptr)
        self.terms = _terms_of(catalog, phrasebook, columns)

    def wished(self, term: Term, typed: Phrase, offered: Collection[int]) -> list[int]:
        """What a wish means: one facet's sense, the one on offer or else the one most held."""
        values = self._values(term, typed)
        for senses in (values, term.synonyms):
            if on_offer := [one for one in senses if one in offered]:
                return self._likeliest(on_offer, senses)
        senses = values or term.synonyms
        return self._likeliest(senses, senses) if senses else []

    def ruled_out(self, term: Term, typed: Phrase) -> list[int]:
        """What a negation means: every sense, since leaving one in would break the promise."""
        return [*self._values(term, typed), *term.synonyms]

    def facets(self, term: Term) -> set[str]:
        """The names of the facets that the term's attributes lie in."""
        return {self._catalog.facet(one).name for one in term.attributes + term.absences}

    def within(self, term: Term, facets: Collection[str]) -> Term:
        """The term's senses in these facets only."""
        kept = {one for one in term.attributes if self._catalog.facet(one).name in facets}
        return Term(
            {one: phrase for one, phrase in term.values.items() if one in kept},
            [one for one in term.synonyms if one in kept],
        )

    def _likeliest(self, among: list[int], senses: list[int]) -> list[int]:
        facet_of = self._catalog.facet_of
        best = max(among, key=self._holders.item)
        return [one for one in senses if facet_of[one] == facet_of[best]]

    def _values(self, term: Term, typed: Phrase) -> list[int]:
        """Where a facet has both "blue" and "blues", the one that was typed."""
        facet_of = self._catalog.facet_of
        exact = {facet_of[one] for one, phrase in term.values.items() if phrase == typed}
        return [
            one
            for one, phrase in term.values.items()
            if phrase == typed or facet_of[one] not in exact
        ]
