"""A text as a row of pieces: cues, the things that it names, and unknown words."""

from dataclasses import dataclass, field
from typing import Literal

from earmark.dialogue.text.cues import CUES, Phrase, is_cue
from earmark.dialogue.text.lexicon import Lexicon, Term
from earmark.dialogue.text.quantities import Quantity, read_quantity
from earmark.dialogue.text.shown import ORDINALS, Shown
from earmark.dialogue.text.tokens import Token, stem, tokenize

Stance = Literal["wish", "avoid", "forget", "doubt"]

TARGETS = ("value", "item", "quantity")
"""The kinds of piece that a person can want or refuse."""


@dataclass(eq=False, slots=True)
class Piece:
    kind: str
    """A cue's name in cues.toml, or "value", "facet", "item", "quantity" or "unknown"."""
    words: Phrase
    start: int
    end: int
    term: Term | None = None
    facets: set[str] = field(default_factory=set)
    """The facets that a value may lie in."""
    item: int | None = None
    quantity: Quantity | None = None
    stance: Stance = "doubt"


def scan(text: str, lexicon: Lexicon, shown: Shown) -> list[Piece]:
    """Cut a text into pieces, taking the longest reading at each place."""
    scanner = _Scanner(text, lexicon, shown)
    pieces: list[Piece] = []
    at = 0
    while at < len(scanner.words):
        pieces.append(scanner.piece(at, pieces[-3:]))
        at += len(pieces[-1].words)
    return pieces


class _Scanner:
    def __init__(self, text: str, lexicon: Lexicon, shown: Shown) -> None:
        self._text, self._lexicon, self._shown = text, lexicon, shown
        self._tokens = self._repaired(tokenize(text))
        self.words = [token.word for token in self._tokens]
        self._stems = [stem(word) for word in self.words]

    def piece(self, at: int, before: list[Piece]) -> Piece:
        """The longest piece at `at`. Among equals, the earlier in `readings`."""
        length, cue = CUES.match(self.words, at)
        cued = self._cut(cue, at, length) if cue else None
        named, certain = self._named(at, before)
        readings = [
            self._item(at, named),
            *((named, cued) if certain else (cued, named)),
            self._quantity(at),
            self._ordinal(at),
            self._cut("unknown", at, 1),
        ]
        return max(filter(None, readings), key=lambda piece: len(piece.words))

    def _repaired(self, tokens: list[Token]) -> list[Token]:
        repairs = {}
        for word in {token.word for token in tokens}:
            if not self._lexicon.knows(word) and (word,) not in ORDINALS.meanings:
                in_name = self._shown.correct(word)
                repairs[word] = (in_name,) if in_name else self._lexicon.repair(word)
        return [
            Token(word, token.start, token.end)
            for token in tokens
            for word in repairs.get(token.word, (token.word,))
        ]

    def _named(self, at: int, before: list[Piece]) -> tuple[Piece | None, bool]:
        """A value or a facet of the catalogue, and whether its context vouches for it."""
        length, term = self._lexicon.match(self.words, self._stems, at)
        if term is None:
            return None, False
        piece = self._cut("value", at, length)
        beside = [each.term.facet for each in before[-2:] if each.kind == "facet" and each.term]
        if before and before[-1].kind not in ("facet", "filler", "verb"):
            beside = []
        if at + length < len(self.words):
            following = self._lexicon.match(self.words, self._stems, at + length)[1]
            beside += [following.facet] if following else []
        facets = self._lexicon.facets(term)
        stated = facets.intersection(beside)
        if len(before) > 1 and before[-1].kind == "or" and before[-2].kind == "value":
            vouched = bool(facets & before[-2].facets)
        else:
            vouched = bool(stated)

        # "M", "42" or a tag called "love" is a value only where its facet is in the air.
        typed = self._text[piece.start : piece.end]
        is_grammar = all(map(is_cue, piece.words))
        is_slight = (len(typed) < 3 and not (typed.isupper() and len(typed) > 1)) or typed.isdigit()
        if is_grammar and not (stated and (length > 1 or typed[0].isupper())):
            facets = set()
        if is_slight and not (vouched or facets & self._shown.facets):
            facets = set()

        if facets and not (term.facet and not term.values and term.facet in beside):
            piece.term = self._lexicon.within(term, stated) if stated and term.attributes else term
            piece.facets = stated or facets
            return piece, is_grammar
        if term.facet:
            piece.kind, piece.term = "facet", term
            return piece, False
        return None, False

    def _item(self, at: int, named: Piece | None) -> Piece | None:
        """A shown item. Part of a name yields to an attribute: "pizza" is not "Margherita pizza"."""
        if not self._shown.items:
            return None
        length, item, whole = self._shown.match(self.words, self._stems, at)
        if not length or (named and len(named.words) >= length and not whole):
            return None
        piece = self._cut("item", at, length)
        piece.item = item
        if named and named.kind == "value" and len(named.words) == length:
            piece.term, piece.facets = named.term, named.facets
        return piece

    def _quantity(self, at: int) -> Piece | None:
        length, quantity = read_quantity(self.words, at)
        if quantity is None:
            return None
        piece = self._cut("quantity", at, length)
        piece.quantity = quantity
        return piece

    def _ordinal(self, at: int) -> Piece | None:
        length, ordinal = ORDINALS.match(self.words, at)
        if ordinal is None:
            return None
        piece = self._cut("unknown", at, length)
        point(piece, ordinal, self._shown)
        return piece

    def _cut(self, kind: str, at: int, length: int) -> Piece:
        start, end = self._tokens[at].start, self._tokens[at + length - 1].end
        return Piece(kind, tuple(self.words[at : at + length]), start, end)


def point(piece: Piece, ordinal: int, shown: Shown) -> None:
    """Make the piece stand for the item or the option at that place, if there is one."""
    place = shown.place(ordinal)
    if place is not None and shown.items:
        piece.kind, piece.item = "item", place
    elif place is not None:
        piece.kind, piece.facets = "value", shown.facets
        piece.term = Term(synonyms=[shown.options[place]])
