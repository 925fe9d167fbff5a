"""Typing mistakes."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from earmark.dialogue.text.tokens import stem

SHORTEST = 4
TWO_SLIPS_FROM = 8


class Speller:
    """Corrects a word to the one known word that is nearest.

    The first letter must be right, which keeps "price" from "rice" and "unsalted" from "salted".
    A word of four letters may only have two of them swapped; longer ones may have one slip, and
    from eight letters two.
    """

    def __init__(self, known: Iterable[str], earlier: "Speller | None" = None) -> None:
        added = defaultdict(set)
        for word in filter(str.isalpha, known):
            added[word[0], len(word)].add(word)
        self._shelves: dict[tuple[str, int], list[str]] = earlier._shelves.copy() if earlier else {}
        for place, shelf in added.items():
            self._shelves[place] = sorted(shelf.union(self._shelves.get(place, ())))

    def correct(self, word: str) -> str | None:
        """The word that was meant, or None when there is none or there are several."""
        if len(word) < SHORTEST:
            return None
        slips = 2 if len(word) >= TWO_SLIPS_FROM else 1
        near = [
            (distance, other)
            for length in range(len(word) - slips, len(word) + slips + 1)
            if (shelf := self._shelves.get((word[0], length)))
            for other, distance, _ in process.extract(
                word, shelf, scorer=OSA.distance, score_cutoff=slips, limit=3
            )
            if len(word) > SHORTEST or sorted(other) == sorted(word)
        ]
        if not near:
            return None
        least, best = min(near)
        rivals = {stem(other) for distance, other in near if distance == least}
        return best if len(rivals) == 1 else None
