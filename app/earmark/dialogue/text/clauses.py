"""Pieces grouped into clauses, each of which holds one attitude."""

from dataclasses import dataclass, field

from earmark.dialogue.text.pieces import TARGETS, Piece

LINKS = (",", "?", "and", "or", "but")
NEGATORS = ("not", "non", "dislike")
ANSWERS = ("yes", "no", "none", "more", "skip", "results", "undo", "quit", "all")

_OPENERS = (*NEGATORS, "no", "want", "person", "it", "they", "for")
"""After a target, these begin a new clause even without a comma."""
_AFTER_ANSWER = (*LINKS, *NEGATORS, *ANSWERS, "person", "it", "they", "want", "indifferent", "some")
_NEUTRAL = {*TARGETS, "facet", "filler", "unknown", "any", "verb", "for", "some"}
_REFUSING = {"no", "none", "neither", "skip", "pass", "stop", "quit", "cancel"}


@dataclass(eq=False)
class Clause:
    link: str
    """What joins it to the one before: one of LINKS, "for", or "" for nothing at all."""
    pieces: list[Piece] = field(default_factory=list)
    targets: list[Piece] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)
    facets: set[str] = field(default_factory=set)
    """The facets that its values may lie in."""
    is_bare: bool = True
    """Whether it shows no attitude of its own, like each later part of a list."""
    is_question: bool = False
    is_spent: bool = False
    """True when it only told the attitude to the clause before, as in "mushrooms? yuck"."""

    def add(self, piece: Piece) -> None:
        self.pieces.append(piece)
        self.kinds.add(piece.kind)
        self.facets |= piece.facets
        self.is_bare &= piece.kind in _NEUTRAL and piece.words != ("something",)
        if piece.kind in TARGETS:
            self.targets.append(piece)

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def of(self, *kinds: str) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kind in kinds]

    def says(self, word: str) -> bool:
        return any(word in piece.words for piece in self.pieces)

    def count_as(self, kind: str) -> None:
        """Note an attitude that only the neighbouring clause shows."""
        self.kinds.add(kind)
        self.is_bare = False


def split(pieces: list[Piece]) -> list[Clause]:
    """Cut at punctuation and conjunctions, and where a new attitude begins."""
    clauses = [Clause(",")]
    for at, piece in enumerate(pieces):
        clause = clauses[-1]
        before = clause.pieces[-1] if clause.pieces else None
        after = pieces[at + 1] if at + 1 < len(pieces) else None
        if piece.kind == "example" or piece.words == ("like",):
            # Examples share the attitude to what they illustrate: "no meat, like pork".
            illustrated = clause if clause.pieces or len(clauses) == 1 else clauses[-2]
            if illustrated.targets and not clause.has("fine", "indifferent"):
                piece.kind = "or"
        _settle(piece, clause, before, after)
        if piece.kind in LINKS:
            clause.is_question |= piece.kind == "?"
            link = "," if piece.kind == "?" else piece.kind
            if clause.pieces:
                clauses.append(Clause(link))
            elif link != ",":
                clause.link = link
            continue
        # "Too" stays with its subject: "the third is too big" is about the third.
        opens = piece.kind in _OPENERS and not (piece.words == ("too",) and clause.has("item"))
        if clause.targets and opens and not _is_relative(piece, after):
            clauses.append(Clause("for" if piece.kind == "for" else ""))
        elif before and before.kind in ("yes", "no") and len(clause.pieces) == 1:
            clauses.append(Clause(","))
        clauses[-1].add(piece)
    return [clause for clause in clauses if clause.pieces]


def _is_relative(piece: Piece, after: Piece | None) -> bool:
    """Whether this is the "that" of "a curry that has pork"."""
    return piece.words == ("that",) and after is not None and after.kind not in LINKS


def _settle(piece: Piece, clause: Clause, before: Piece | None, after: Piece | None) -> None:
    """Give a word with several parts the one that its neighbours show."""
    ends = after is None or after.kind in LINKS
    if piece.kind in ANSWERS and len(piece.words) == 1 and piece.words[0] in _REFUSING:
        polite = after is not None and after.words[0] in ("please", "sorry", "thanks", "question")
        alone = after is None or after.kind in _AFTER_ANSWER or polite
        if not alone or (after and after.kind == "some" and piece.kind != "no"):
            piece.kind = "not"
    elif (
        piece.kind == "no"
        and after
        and not ends
        and (piece.words[-1] in ("way", "chance") or after.words == ("to",))
    ):
        piece.kind = "not"  # "no way I'm eating pork", "no thanks to pork"
    elif piece.kind == "no" and "not" in piece.words and after is not None:
        piece.kind = "no" if after.kind in _AFTER_ANSWER else "not"  # "not really spicy"
    elif piece.quantity and piece.words == ("0",) and after and after.kind == "value":
        piece.kind = "not"
    elif piece.kind == "more" and piece.words[0] in ("more", "another") and not ends:
        piece.kind = "filler" if after and after.kind in TARGETS else "more"
    elif piece.kind == "too":
        piece.kind = "filler" if ends or clause.has(*NEGATORS) else "dislike"
    elif piece.kind == "free" and not (before and before.kind == "value"):
        piece.kind = "unknown" if piece.words == ("free",) else "dislike"
    elif piece.kind == "fine" and not (ends or clause.pieces) and piece.words[0] in ("ok", "okay"):
        piece.kind = "fine" if after and after.words == ("with",) else "filler"
    elif piece.kind == "example":
        piece.kind = "filler"
    elif piece.kind == "want" and piece.words == ("like",):
        piece.kind = "want" if clause.has("person", "verb", "they", *NEGATORS) else "similar"
