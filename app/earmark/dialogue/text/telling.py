"""The wishes, refusals and bounds of one text, gathered into a tell."""

import math
from bisect import bisect_right

from earmark.catalog.catalog import Catalog
from earmark.dialogue.requests import MAX_LIST_LENGTH, Bounds, Tell
from earmark.dialogue.text.clauses import NEGATORS, Clause
from earmark.dialogue.text.lexicon import Lexicon, Term
from earmark.dialogue.text.pieces import Piece
from earmark.dialogue.text.quantities import UNBOUNDED, Columns, Quantity, Span
from earmark.dialogue.text.shown import Shown


class Telling:
    """Each attribute keeps the piece that named it, so that it can be reported if it is dropped."""

    def __init__(
        self,
        catalog: Catalog,
        lexicon: Lexicon,
        columns: Columns,
        shown: Shown,
        ignored: list[Piece],
    ) -> None:
        self._catalog, self._lexicon, self._columns, self._shown = catalog, lexicon, columns, shown
        self._offered = set(shown.options)
        self._ignored = ignored
        self.want: dict[int, Piece] = {}
        self.avoid: dict[int, Piece] = {}
        self.forget: dict[int, Piece] = {}
        self.lifted: dict[str, Piece] = {}
        """The facets that no longer matter: "any price"."""
        self._bounds: dict[str, list[tuple[Span, Piece]]] = {}
        self._last_column: str | None = None

    def __bool__(self) -> bool:
        return any((self.want, self.avoid, self.forget, self.lifted, self._bounds))

    def hear(self, clause: Clause) -> bool:
        """Take in a clause; False when it is about no value, number or facet."""
        if clause.targets:
            missed = [
                target
                for target in clause.targets
                if target.stance == "doubt" or not self._hear_target(target, clause)
            ]
            is_lost = len(missed) == len(clause.targets)
            self._ignored += clause.pieces if is_lost else missed + clause.of("unknown")
        elif clause.has("facet"):
            removes = clause.has(*NEGATORS) and clause.says("limit")
            if (removes or clause.has("indifferent", "any")) and not clause.has("unknown", "doubt"):
                self.lifted |= {piece.facet: piece for piece in clause.pieces if piece.facet}
            else:
                self._ignored += clause.pieces
        return bool(clause.targets) or clause.has("facet")

    def drop_contradictions(self) -> None:
        """A refusal beats a wish: "spicy but not fiery". Bounds that exclude each other fall."""
        for attribute in self.avoid:
            self.want.pop(attribute, None)
        for attribute in [*self.avoid, *self.want]:
            self.forget.pop(attribute, None)
            self.lifted.pop(self._catalog.facet(attribute).name, None)  # "any colour, not red"
        for column in list(self._bounds):
            self.lifted.pop(column, None)
            least, greatest = self._span(column)
            if least > greatest:
                self._ignored += [piece for _, piece in self._bounds.pop(column)]

    def discard(self) -> None:
        """Report everything as ignored."""
        for said in (self.want, self.avoid, self.forget, self.lifted):
            self._ignored += said.values()
            said.clear()
        self._ignored += [piece for bounds in self._bounds.values() for _, piece in bounds]
        self._bounds.clear()

    def reply(self) -> Tell | None:
        forget = list(self.forget)
        spans = {column: self._span(column) for column in self._bounds}
        for name, piece in self.lifted.items():
            members = self._members(name)
            if len(forget) + len(members) > MAX_LIST_LENGTH:
                self._ignored.append(piece)
                continue
            forget += members
            if name in self._catalog.numbers:
                spans[name] = UNBOUNDED
        if not (self.want or self.avoid or forget or spans):
            return None
        ids = self._catalog.attributes.ids
        want, avoid, forgotten = (
            [ids[one] for one in dict.fromkeys(attributes)][:MAX_LIST_LENGTH]
            for attributes in (self.want, self.avoid, forget)
        )
        ranges = {
            column: Bounds(
                min=least if math.isfinite(least) else None,
                max=greatest if math.isfinite(greatest) else None,
            )
            for column, (least, greatest) in spans.items()
        }
        return Tell(want=want, avoid=avoid, forget=forgotten, ranges=ranges)

    def _hear_target(self, target: Piece, clause: Clause) -> bool:
        """Record one thing named; False when nothing can be made of it."""
        if target.term:
            return self._hear_value(target, target.term, clause)
        quantity = target.quantity
        if quantity and target.stance == "avoid":
            quantity = quantity.negated()
        if quantity is None or target.stance == "forget":
            return False
        return self._hear_quantity(target, quantity, clause)

    def _hear_value(self, target: Piece, term: Term, clause: Clause) -> bool:
        wished = self._lexicon.wished(term, target.words, self._offered)
        agrees = clause.has("fine") and not self._offered.isdisjoint(wished)
        if target.stance == "wish" or (target.stance == "forget" and agrees):
            self.want |= dict.fromkeys(wished, target)
            return bool(wished)
        senses = self._lexicon.ruled_out(term, target.words)
        if target.stance == "forget":
            self.forget |= dict.fromkeys(senses + term.absences, target)
        elif clause.says("too") and self.want.keys() >= set(wished):
            return False  # "Spicy but not too spicy" still asks for spice.
        elif senses:
            self.avoid |= dict.fromkeys(senses, target)
        else:
            self.want |= dict.fromkeys(term.absences, target)
        return True

    def _hear_quantity(self, target: Piece, quantity: Quantity, clause: Clause) -> bool:
        at = clause.pieces.index(target)
        following, preceding = clause.pieces[at + 1 : at + 2], clause.pieces[max(0, at - 4) : at]
        named = next((piece.facet for piece in following + preceding[::-1] if piece.facet), None)
        if quantity.unit is None:
            beside = any(piece.kind == "unknown" for piece in following + preceding[-1:])
            if named not in self._catalog.numbers and (named or beside):
                return False  # "Over 2 people" and "battery over 10" are not about the price.
        carried = self._last_column if clause.link in ("and", "but") else None
        column = self._columns.find(quantity.unit, named, carried or self._shown.facet)
        if column is None:
            return False
        self._last_column = column

        least, greatest = quantity.span(self._columns.scale(quantity.unit, column))
        if quantity.comparison in ("", "~"):
            is_asked = column == self._shown.facet
            if not (quantity.comparison or quantity.unit or named or is_asked):
                return False
            spendable = quantity.unit and quantity.unit.measure in ("money", "time")
            if quantity.comparison or is_asked or not spendable:
                members = self._members(column)
                edges = self._catalog.facet(members[0]).edges
                self.want[members[bisect_right(edges, least)]] = target
                return True
            least = -math.inf  # "$50" and "in 30 minutes" are what one has to spend.
        self._bounds.setdefault(column, []).append(((least, greatest), target))
        return True

    def _span(self, column: str) -> Span:
        spans = [span for span, _ in self._bounds[column]]
        return max(least for least, _ in spans), min(greatest for _, greatest in spans)

    def _members(self, name: str) -> list[int]:
        at = [facet.name for facet in self._catalog.facets].index(name)
        return list(self._catalog.members[at].tolist())
