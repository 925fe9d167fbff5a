"""From a text to the replies that it stands for."""

import math
from bisect import bisect_right

from earmark.catalog.catalog import Catalog, folded
from earmark.dialogue.actions import Action
from earmark.dialogue.phrasebook import Phrasebook
from earmark.dialogue.requests import (
    MAX_LIST_LENGTH,
    Accept,
    Bounds,
    Pick,
    Plain,
    Structured,
    Tell,
    Understanding,
)
from earmark.dialogue.text.answers import answer_of, settle
from earmark.dialogue.text.clauses import ANSWERS, NEGATORS, Clause, split
from earmark.dialogue.text.lexicon import Lexicon
from earmark.dialogue.text.pieces import Piece, point, scan
from earmark.dialogue.text.quantities import UNBOUNDED, Columns, Span
from earmark.dialogue.text.shown import Shown
from earmark.dialogue.text.stances import judge

_MEANINGFUL = (*ANSWERS, *NEGATORS, "unknown", "doubt", "facet", "similar")


class Reader:
    """Reads texts about one catalogue. It keeps nothing from one text to the next."""

    def __init__(self, catalog: Catalog, phrasebook: Phrasebook) -> None:
        self._catalog = catalog
        self._columns = Columns(catalog)
        self._lexicon = Lexicon(catalog, phrasebook, self._columns)

    def read(self, text: str, action: Action | None) -> Understanding:
        """What `text` means as a reply to `action`, or as an opening when that is None."""
        catalog, shown = self._catalog, Shown(self._catalog, action)
        if shown.kind in ("choose", "tighten"):
            # An option typed as it stands is that option, whatever else its words could mean.
            typed = folded(text)
            exact = [one for one in shown.options if folded(catalog.value(one)) == typed]
            if len(exact) == 1:
                return Understanding(replies=[Pick(attributes=[catalog.attributes.ids[exact[0]]])])

        pieces = scan(text, self._lexicon, shown)
        self._find_places(pieces, shown)
        clauses = split(pieces)
        judge(clauses, len(shown.items))
        reading = _Reading(catalog, self._lexicon, self._columns, shown)
        for clause in clauses:
            reading.hear(clause)
        replies = reading.replies()
        if not replies:
            return Understanding(ignored=[text.strip()] if text.strip() else [])
        return Understanding(replies=replies, ignored=_quoted(text, reading.ignored))

    def _find_places(self, pieces: list[Piece], shown: Shown) -> None:
        """Take a plain small number for a place in the list, unless the options are numbers."""
        if shown.facet in self._catalog.numbers:
            return
        for at, piece in enumerate(pieces):
            quantity = piece.quantity
            if quantity and not (quantity.comparison or quantity.unit or quantity.number % 1):
                beside = {each.kind for each in pieces[max(0, at - 1) : at + 2]}
                if quantity.number > 0 and not beside & {"facet", "unknown", "for"}:
                    point(piece, int(quantity.number), shown)


class _Reading:
    """What the clauses of one text add up to."""

    def __init__(self, catalog: Catalog, lexicon: Lexicon, columns: Columns, shown: Shown) -> None:
        self._catalog, self._lexicon, self._columns, self._shown = catalog, lexicon, columns, shown
        self._offered = set(shown.options)
        self._said: dict[str, list[Piece]] = {}
        self._items: dict[int, list[Piece]] = {}
        self._want: dict[int, Piece] = {}
        self._avoid: dict[int, Piece] = {}
        self._forget: dict[int, Piece] = {}
        self._spans: dict[str, Span] = {}
        self._bounders: dict[str, list[Piece]] = {}
        self._lifted: dict[str, Piece] = {}
        self._column: str | None = None
        self._refused_items: set[int] = set()
        self.ignored: list[Piece] = []

    def hear(self, clause: Clause) -> None:
        if clause.is_spent:
            return
        if not clause.targets:
            self._hear_remark(clause)
            return
        for piece in clause.of("item"):
            # "No pancakes" is about the kind of dish, even while "Pancakes" is on the list.
            if piece.term and (piece.stance != "wish" or clause.has("some", "similar")):
                piece.kind = "value"
        if clause.of("item"):
            self._hear_item(clause)
            return
        missed = [target for target in clause.targets if not self._hear_target(target, clause)]
        whole = len(missed) == len(clause.targets)
        self.ignored += clause.pieces if whole else missed + clause.of("unknown")

    def replies(self) -> list[Structured]:
        """At most one answer, then at most one tell."""
        self._drop_contradictions()
        answer = self._answer()
        if isinstance(answer, Plain) and answer.type == "undo":
            self.ignored += [*self._want.values(), *self._avoid.values(), *self._forget.values()]
            self.ignored += [piece for pieces in self._bounders.values() for piece in pieces]
            return [answer]
        tell = self._tell()
        return [reply for reply in (answer, tell) if reply]

    def _hear_remark(self, clause: Clause) -> None:
        """A clause that names no value: an answer, or the end of a constraint on a facet."""
        facets = [piece for piece in clause.of("facet") if piece.term and piece.term.facet]
        lifts = clause.has("indifferent", "any") or (
            clause.has(*NEGATORS) and any(piece.words == ("limit",) for piece in clause.pieces)
        )
        if facets and lifts and not clause.has("unknown", "doubt"):
            for piece in facets:
                name = piece.term.facet if piece.term and piece.term.facet else ""
                self._lifted[name] = piece
                if name == self._shown.facet:
                    self._said.setdefault("skip", []).append(piece)
        elif not facets and (answer := answer_of(clause, self._shown)):
            self._said.setdefault(answer, []).extend(clause.pieces)
        elif clause.has(*_MEANINGFUL):
            self.ignored += clause.pieces

    def _hear_item(self, clause: Clause) -> None:
        first = clause.of("item")[0]
        item = first.item or 0
        is_plain = not clause.is_question and not clause.has("unknown", "similar", "hedge")
        names_it = all(
            target.item == item or self._shown.in_name(item, target.words)
            for target in clause.targets
        )
        approves = first.stance == "wish" or (first.stance == "forget" and clause.has("fine"))
        if is_plain and names_it and approves:
            self._items.setdefault(item, []).extend(clause.pieces)
            return
        if first.stance == "avoid" and names_it:
            self._refused_items.add(item)
            self._said.setdefault("no" if len(self._shown.items) == 1 else "", [])
            self._said.setdefault("no" if len(self._shown.items) == 1 else "", []).extend(
                clause.pieces
            )
        else:
            self.ignored += clause.pieces

    def _hear_target(self, target: Piece, clause: Clause) -> bool:
        """Record one thing named; False when nothing can be made of it."""
        if target.stance == "doubt":
            return False
        if target.term is None:
            return self._hear_quantity(target, clause)
        term, lexicon = target.term, self._lexicon
        wished = lexicon.wished(term, target.words, self._offered)
        is_asked = not self._offered.isdisjoint(wished)
        if target.stance == "wish" or (
            target.stance == "forget" and is_asked and clause.has("fine")
        ):
            self._want |= dict.fromkeys(wished, target)
            return bool(wished)
        senses = lexicon.ruled_out(term, target.words)
        if target.stance == "forget":
            self._forget |= dict.fromkeys(senses + term.absences, target)
            if is_asked and self._shown.kind == "ask":
                self._said.setdefault("skip", []).append(target)
            return True
        self._avoid |= dict.fromkeys(senses, target)
        self._want |= dict.fromkeys(() if senses else term.absences, target)
        return True

    def _hear_quantity(self, target: Piece, clause: Clause) -> bool:
        quantity = target.quantity
        if quantity and target.stance == "avoid":
            quantity = quantity.negated()
        if quantity is None or target.stance == "forget":
            return False
        at = clause.pieces.index(target)
        following = clause.pieces[at + 1 : at + 2]
        near = following + clause.pieces[max(0, at - 4) : at][::-1]
        named = next((each.term.facet for each in near if each.kind == "facet" and each.term), None)
        if not quantity.unit and not named and any(each.kind == "unknown" for each in near[:2]):
            return False  # "Over 2 people" and "battery over 10" are not about the price.
        if named and named not in self._catalog.numbers:
            if not quantity.unit:
                return False
            named = None
        carried = self._column if clause.link in ("and", "but") else None
        column = self._columns.find(quantity.unit, named, carried or self._shown.facet)
        if column is None:
            return False
        self._column = column

        least, greatest = quantity.span(self._columns.scale(quantity.unit, column))
        if quantity.comparison in ("", "~"):
            is_asked = column == self._shown.facet
            if not (quantity.comparison or quantity.unit or named or is_asked):
                return False
            measure = quantity.unit.measure if quantity.unit else None
            if quantity.comparison or is_asked or measure not in ("money", "time"):
                self._want[self._range_holding(column, least)] = target
                return True
            least = -math.inf  # "$50" and "in 30 minutes" are what one has to spend.
        so_far = self._spans.get(column, UNBOUNDED)
        self._spans[column] = (max(so_far[0], least), min(so_far[1], greatest))
        self._bounders.setdefault(column, []).append(target)
        return True

    def _members(self, name: str) -> list[int]:
        at = [facet.name for facet in self._catalog.facets].index(name)
        return list(self._catalog.members[at].tolist())

    def _range_holding(self, column: str, number: float) -> int:
        members = self._members(column)
        return members[bisect_right(self._catalog.facet(members[0]).edges, number)]

    def _drop_contradictions(self) -> None:
        """A refusal beats a wish: "spicy but not fiery". Bounds that exclude each other fall."""
        for attribute in self._avoid:
            self._want.pop(attribute, None)
        for attribute in [*self._avoid, *self._want]:
            self._forget.pop(attribute, None)
        for column, (least, greatest) in list(self._spans.items()):
            if least > greatest:
                del self._spans[column]
                self.ignored += self._bounders.pop(column)

    def _answer(self) -> Structured | None:
        shown, ids = self._shown, self._catalog.attributes.ids
        asides = self._said.pop("", [])
        tells = any((self._want, self._avoid, self._forget, self._spans, self._lifted))
        alone = not (tells or self.ignored or self._items)

        # Accepting ends the conversation, so it takes a text with no reservation in it.
        agrees = self._said.keys() <= {"yes", "fine"} or (
            len(shown.items) > 1 and self._said.keys() <= {"yes", "fine", "no"} and bool(asides)
        )
        if len(self._items) == 1 and agrees and not (tells or self.ignored):
            (item,) = self._items
            if item not in self._refused_items:
                return Accept(item_id=shown.items[item]["id"])
        self.ignored += [*asides, *(piece for each in self._items.values() for piece in each)]

        said = set(self._said)
        picks = self._picks()
        if shown.kind == "ask":
            said |= {"yes"} if picks else set()
            said |= {"no"} if self._offered & self._avoid.keys() else set()
        elif picks and "undo" not in said:
            for attribute in picks:
                del self._want[attribute]
            return Pick(attributes=[ids[one] for one in picks])
        elif self._offered & self._avoid.keys():
            said -= {"no", "skip"}  # "No, not dessert" leaves the other options open.

        answer = settle(said, shown, alone=alone)
        if answer == "yes" and shown.items and not alone:
            answer = None
        if answer is None:
            courtesies = ("yes", "fine", "skip") if tells else ()
            self.ignored += [
                piece
                for name, each in self._said.items()
                if name not in courtesies
                for piece in each
            ]
            for attribute in picks:
                self.ignored.append(self._want.pop(attribute))
            return None
        if answer == "yes" and shown.items:
            return Accept(item_id=shown.items[0]["id"])
        if answer in ("none", "all") or (answer == "yes" and shown.kind == "choose"):
            return Pick(attributes=[] if answer == "none" else [ids[one] for one in shown.options])
        for attribute in picks:
            del self._want[attribute]
        return Plain.model_validate({"type": answer})

    def _picks(self) -> list[int]:
        """The wishes that answer the action.

        Beside a wish for a value that was not on offer, "red or purple", they stay wishes: told
        after the pick, purple would replace red.
        """
        facet = self._catalog.facet
        beyond = {facet(one).name for one in self._want if one not in self._offered}
        return [one for one in self._want if one in self._offered and facet(one).name not in beyond]

    def _tell(self) -> Tell | None:
        ids = self._catalog.attributes.ids
        spoken_of = {self._catalog.facet(one).name for one in [*self._want, *self._avoid]}
        forget, spans = list(self._forget), dict(self._spans)
        for name, piece in self._lifted.items():
            members = self._members(name)
            if (
                name in spoken_of
                or name in spans
                or (name == self._shown.facet and name not in self._catalog.numbers)
            ):
                continue
            if len(forget) + len(members) > MAX_LIST_LENGTH:
                self.ignored.append(piece)
                continue
            forget += members
            if name in self._catalog.numbers:
                spans[name] = UNBOUNDED
        if not (self._want or self._avoid or forget or spans):
            return None
        return Tell(
            want=[ids[one] for one in self._want][:MAX_LIST_LENGTH],
            avoid=[ids[one] for one in self._avoid][:MAX_LIST_LENGTH],
            forget=[ids[one] for one in dict.fromkeys(forget)][:MAX_LIST_LENGTH],
            ranges={
                name: Bounds(
                    min=least if math.isfinite(least) else None,
                    max=greatest if math.isfinite(greatest) else None,
                )
                for name, (least, greatest) in spans.items()
            },
        )


def _quoted(text: str, pieces: list[Piece]) -> list[str]:
    """The pieces as the person typed them, with neighbours joined."""
    spans: list[list[int]] = []
    for start, end in sorted((piece.start, piece.end) for piece in pieces):
        if spans and text[spans[-1][1] : start].strip(" -") in ("", "and", "or"):
            spans[-1][1] = max(end, spans[-1][1])
        else:
            spans.append([start, end])
    return list(dict.fromkeys(text[start:end] for start, end in spans))
