"""The phrases of cues.toml, ready for look-up."""

import tomllib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Generic, TypeVar

from earmark.dialogue.text.tokens import words

T = TypeVar("T")
Phrase = tuple[str, ...]


class Phrases(Generic[T]):
    """A table that finds the longest phrase at a place in a text."""

    def __init__(
        self, entries: Iterable[tuple[Phrase, T]] = (), earlier: "Phrases[T] | None" = None
    ) -> None:
        self.meanings: dict[Phrase, T] = dict(entries)
        self._beginnings: set[Phrase] = {
            key[:end] for key in self.meanings for end in range(1, len(key) + 1)
        }
        if earlier:
            self.meanings = earlier.meanings | self.meanings
            self._beginnings = earlier._beginnings | self._beginnings

    def match(self, text: Sequence[str], at: int) -> tuple[int, T | None]:
        """The length and the meaning of the longest phrase that starts at `at`; or (0, None)."""
        found: tuple[int, T | None] = (0, None)
        for end in range(at + 1, len(text) + 1):
            phrase = tuple(text[at:end])
            if phrase not in self._beginnings:
                break
            if phrase in self.meanings:
                found = (end - at, self.meanings[phrase])
        return found


_TABLES: dict[str, dict[str, str]] = tomllib.loads(
    files("earmark.dialogue.text").joinpath("cues.toml").read_text(encoding="utf-8")
)


def listed(table: str) -> list[tuple[Phrase, str]]:
    """Each phrase in a table of cues.toml, with the name of its entry."""
    return [
        (words(phrase.strip()), name)
        for name, phrases in _TABLES[table].items()
        for phrase in phrases.split(",")
    ]


CUES = Phrases([*listed("cues"), *(((sign,), ",") for sign in ",.-|+"), (("?",), "?")])
COMPARISONS = Phrases(each for each in listed("quantities") if not each[1].startswith("after"))
TRAILING_COMPARISONS = Phrases(
    (phrase, name.removeprefix("after "))
    for phrase, name in listed("quantities")
    if name.startswith("after")
)
CUE_WORDS = frozenset(
    word for phrase, _ in listed("cues") + listed("quantities") for word in phrase
)
ORDINARY = frozenset(word for (word,), _ in listed("spelling"))
HARMLESS = frozenset(word for (word,), name in listed("spelling") if name == "harmless")


def is_cue(word: str) -> bool:
    """Whether the word alone has a part in the grammar."""
    return (word,) in CUES.meanings
