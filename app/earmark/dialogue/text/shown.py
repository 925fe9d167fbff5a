"""What an action has put before the person, for "the second one" and for items' names."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from earmark.catalog.catalog import Catalog
from earmark.dialogue.actions import Action, offered
from earmark.dialogue.text.cues import Phrases, is_cue
from earmark.dialogue.text.spelling import Speller
from earmark.dialogue.text.tokens import stem, words

_PLACES = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
ORDINALS = Phrases(
    [
        *(((word,), place) for place, word in enumerate(_PLACES.split(), 1)),
        *(
            ((str(place), end), place)
            for place in range(1, 101)
            for end in ("st", "nd", "rd", "th")
        ),
        *((words(phrase), 1) for phrase in ("top one", "former", "number one", "option one")),
        *((words(phrase), -1) for phrase in ("last", "final", "bottom one", "latter")),
        *((words(f"{phrase} last"), -2) for phrase in ("second", "second to", "next to")),
    ]
)
"""Places in a list, from one; negative from its end."""

LONGEST_NAME = 200


class Shown:
    """The attributes or the items of one action. At the opening there are none."""

    def __init__(self, catalog: Catalog, action: Action | None) -> None:
        self.kind = action["type"] if action else "opening"
        self.options = catalog.attributes.rows(offered(action)) if action else []
        self.facets = {catalog.facet(one).name for one in self.options}
        self.facet = next(iter(self.facets)) if len(self.facets) == 1 else None
        self.is_numeric = self.facet in catalog.numbers
        self.items = action["items"] if action and action["type"] == "recommend" else []

    def place(self, ordinal: int) -> int | None:
        """The position, from zero, that an ordinal points at."""
        count = len(self.items or self.options) if self.kind in ("choose", "recommend") else 0
        if not 0 < abs(ordinal) <= count:
            return None
        return ordinal - 1 if ordinal > 0 else count + ordinal

    def correct(self, word: str) -> str | None:
        """The word in an item's name that this one is, or is a slip for."""
        if not self.items:
            return None
        return word if stem(word) in self._holders else self._speller.correct(word)

    def match(self, text: Sequence[str], stems: Sequence[str], at: int) -> tuple[int, int, bool]:
        """The longest run at `at` that names one item: its length, the item, whether in full."""
        found = (0, 0, False)
        fitting = self._holders.get(stems[at], set())
        end = at + 1
        while fitting and end - at <= self._longest:
            if not all(map(is_cue, text[at:end])):
                whole = [one for one in fitting if tuple(stems[at:end]) in self._forms[one]]
                partial = not is_cue(text[at]) and not is_cue(text[end - 1]) and text[at].isalpha()
                if len(whole) == 1 or (len(fitting) == 1 and partial):
                    found = (end - at, min(whole or fitting), bool(whole))
            fitting = fitting & self._holders.get(stems[end], set()) if end < len(text) else set()
            end += 1
        return found

    def in_name(self, item: int, phrase: Sequence[str]) -> bool:
        """Whether all these words are in the item's name."""
        return all(item in self._holders.get(stem(word), ()) for word in phrase)

    @cached_property
    def _names(self) -> list[tuple[str, ...]]:
        return [words(item["name"][:LONGEST_NAME]) for item in self.items]

    @cached_property
    def _forms(self) -> list[set[tuple[str, ...]]]:
        """Per item, its whole name, and its name up to a comma or a bracket: "Heat (1995)"."""
        stemmed = [tuple(map(stem, name)) for name in self._names]
        return [{name, name[: name.index(",")] if "," in name else name} for name in stemmed]

    @cached_property
    def _holders(self) -> dict[str, set[int]]:
        holders = defaultdict(set)
        for item, name in enumerate(self._names):
            for word in name:
                holders[stem(word)].add(item)
        return holders

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._names), default=0)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(word for name in self._names for word in name)
