"""A text as a row of pieces: cues, the things that it names, and unknown words."""

from dataclasses import dataclass, field
from typing import Literal

from earmark.dialogue.text.cues import CUES, Phrase, is_cue
from earmark.dialogue.text.lexicon import Lexicon, Term
from earmark.dialogue.text.quantities import Quantity, read_quantity
from earmark.dialogue.text.shown import ORDINALS, Shown
from earmark.dialogue.text.tokens import Token, stem, tokenize

Stance = Literal["wish", "avoid", "forget", "doubt"]

MOST_TOKENS = 350
"""More words and signs than the longest text allowed holds, if it is prose."""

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
    item: int = -1
    """An item's position in the list."""
    quantity: Quantity | None = None
    stance: Stance = "doubt"

    @property
    def facet(self) -> str | None:
        """The facet that this piece is the name of."""
        return self.term.facet if self.term and self.kind == "facet" else None


def scan(text: str, lexicon: Lexicon, shown: Shown) -> list[Piece]:
    """Cut a text into pieces, taking the longest reading at each place."""
    tokens = tokenize(text)
    if len(tokens) > MOST_TOKENS:
        return []
    scanner = _Scanner(text, tokens, lexicon, shown)
    pieces: list[Piece] = []
    at = 0
    while at < len(scanner.words):
        pieces.append(scanner.piece(at, pieces[-3:]))
        at += len(pieces[-1].words)
    if not shown.is_numeric:
        _number_the_list(pieces, shown)
    if shown.kind == "opening" and pieces and pieces[0].kind == "no":
        pieces[0].kind = "not"  # There is no question yet for it to answer.
    return pieces


def _number_the_list(pieces: list[Piece], shown: Shown) -> None:
    """Take a plain whole number for a place in the list."""
    for at, piece in enumerate(pieces):
        quantity = piece.quantity
        if quantity and not (quantity.comparison or quantity.unit or quantity.number % 1):
            beside = {each.kind for each in pieces[max(0, at - 1) : at + 2]}
            if quantity.number > 0 and not beside & {"facet", "unknown", "for"}:
                _point(piece, int(quantity.number), shown)


class _Scanner:
    def __init__(self, text: str, tokens: list[Token], lexicon: Lexicon, shown: Shown) -> None:
        self._text, self._lexicon, self._shown = text, lexicon, shown
        self._tokens = self._repaired(tokens)
        self.words = [token.word for token in self._tokens]
        self._stems = [stem(word) for word in self.words]

    def piece(self, at: int, before: list[Piece]) -> Piece:
        """The longest piece at `at`. Among equals, the earlier in `readings`."""
        length, cue = CUES.match(self.words, at)
        named = self._named(at, before)
        readings = [
            self._item(at, named),
            named,
            self._cut("filler" if cue == "spare" else cue, at, length) if cue else None,
            self._quantity(at),
            self._ordinal(at),
            self._cut("unknown", at, 1),
        ]
        return max(filter(None, readings), key=lambda piece: len(piece.words))

    def _repaired(self, tokens: list[Token]) -> list[Token]:
        repairs = {}
        for word in {token.word for token in tokens}:
            if not self._lexicon.terms.knows(word) and (word,) not in ORDINALS.meanings:
                in_name = self._shown.correct(word)
                repairs[word] = (in_name,) if in_name else self._lexicon.terms.repair(word)
        return [
            Token(word, token.start, token.end)
            for token in tokens
            for word in repairs.get(token.word, (token.word,))
        ]

    def _named(self, at: int, before: list[Piece]) -> Piece | None:
        """A value or a facet of the catalogue."""
        length, term = self._lexicon.terms.match(self.words, self._stems, at)
        if term is None:
            return None
        piece = self._cut("value", at, length)
        facets = self._lexicon.facets(term)
        stated = facets.intersection(self._facets_beside(at + length, before))
        if self._is_place(piece, term):
            return None
        if facets and self._is_meant(piece, facets, bool(stated), before):
            piece.term = self._lexicon.within(term, stated) if stated and term.attributes else term
            piece.facets = stated or facets
            return piece
        if term.facet and CUES.meanings.get(piece.words, "spare") == "spare":
            piece.kind, piece.term = "facet", term
            return piece
        return None

    def _is_place(self, piece: Piece, term: Term) -> bool:
        """Before a list, "the second" points at it, even in a catalogue with a tag "seconds"."""
        rest = tuple(word for word in piece.words if not is_cue(word))
        is_ordinal = rest in ORDINALS.meanings and self._shown.place(1) is not None
        return is_ordinal and set(term.attributes).isdisjoint(self._shown.options)

    def _facets_beside(self, end: int, before: list[Piece]) -> list[str | None]:
        """The facets named next to a value: "size M", "size is M", "M size"."""
        linked = before and before[-1].kind in ("facet", "filler", "verb")
        terms = [piece.term for piece in before[-2:] if linked and piece.kind == "facet"]
        if end < len(self.words):
            terms.append(self._lexicon.terms.match(self.words, self._stems, end)[1])
        return [term.facet for term in terms if term]

    def _is_meant(self, piece: Piece, facets: set[str], stated: bool, before: list[Piece]) -> bool:
        """Whether words are meant as a value. "M", "42" or a tag "love" needs its facet near."""
        typed = self._text[piece.start : piece.end]
        kinds = [each.kind for each in before[-2:]]
        cue = CUES.meanings.get(piece.words)
        if cue == "spare":
            return stated or kinds[-1:] != ["value"]  # "Rock music" asks for rock.
        if cue or all(map(is_cue, piece.words)):
            return stated and (cue in (None, "doubt", "good") or typed.isupper())
        if typed.isdigit() or (len(typed) < 3 and typed.isascii()):
            listed = kinds == ["value", "or"] and bool(facets & before[-2].facets)
            is_code = len(typed) > 1 and typed.isupper()
            is_year = len(typed) == 4
            return stated or listed or is_code or is_year or bool(facets & self._shown.facets)
        return True

    def _item(self, at: int, named: Piece | None) -> Piece | None:
        """A shown item. Part of a name yields to a value: "pizza" is not "Margherita pizza"."""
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
        _point(piece, ordinal, self._shown)
        return piece

    def _cut(self, kind: str, at: int, length: int) -> Piece:
        start, end = self._tokens[at].start, self._tokens[at + length - 1].end
        return Piece(kind, tuple(self.words[at : at + length]), start, end)


def _point(piece: Piece, ordinal: int, shown: Shown) -> None:
    """Make the piece stand for the item or the option at that place, if there is one."""
    place = shown.place(ordinal)
    if place is not None and shown.items:
        piece.kind, piece.item = "item", place
    elif place is not None:
        piece.kind, piece.facets = "value", shown.facets
        piece.term = Term(synonyms=[shown.options[place]])
