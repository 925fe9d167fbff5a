"""Which answer to the action a text gives."""

from collections import defaultdict

from earmark.catalog.catalog import Catalog
from earmark.dialogue.requests import Accept, Pick, Plain
from earmark.dialogue.text.clauses import ANSWERS, NEGATORS, Clause
from earmark.dialogue.text.pieces import Piece
from earmark.dialogue.text.shown import Shown
from earmark.dialogue.text.telling import Telling

_FITTED = {
    "opening": {},
    "ask": {"none": "no", "more": "skip", "all": "skip", "fine": "yes"},
    "choose": {"no": "none", "more": "none"},
    "tighten": {"no": "none", "more": "skip", "results": "skip", "all": "skip"},
    "recommend": {"no": "reject", "none": "reject", "more": "reject", "fine": "yes"},
}
"""Per action, what a cue comes to there."""
_TAKEN = {
    "opening": (),
    "ask": ("yes", "no", "skip", "undo", "quit"),
    "choose": ("yes", "none", "all", "skip", "undo", "quit"),
    "tighten": ("none", "skip", "undo", "quit"),
    "recommend": ("yes", "reject", "undo", "quit"),
}


class Answering:
    """Accepting and quitting cannot be undone, so each takes a text with nothing else in it."""

    def __init__(self, catalog: Catalog, shown: Shown, ignored: list[Piece]) -> None:
        self._catalog, self._shown, self._ignored = catalog, shown, ignored
        self._said: dict[str, list[Piece]] = defaultdict(list)
        self._chosen: dict[int, list[Piece]] = defaultdict(list)
        self._refused: dict[int, list[Piece]] = defaultdict(list)
        self._is_undecided = False

    def hear_items(self, clause: Clause) -> bool:
        """Take in a clause that names a shown item; False for any other."""
        for piece in clause.of("item"):
            # "No pancakes" is about the kind of dish, even while "Pancakes" is on the list.
            if piece.term and (piece.stance != "wish" or clause.has("some", "similar")):
                piece.kind = "value"
        items = [(piece.item, piece.stance) for piece in clause.of("item")]
        if not items:
            return False
        item, stance = items[0]
        is_plain = not clause.has("unknown", "similar", "hedge") and all(
            target.item == item or self._shown.in_name(item, target.words)
            for target in clause.targets
        )
        approves = stance == "wish" or (stance == "forget" and clause.has("fine"))
        if is_plain and approves and not clause.is_question:
            self._chosen[item] += clause.pieces
        elif is_plain and stance == "avoid" and len(self._shown.items) == 1:
            self._said["no"] += clause.pieces
        elif is_plain and stance == "avoid":
            self._refused[item] += clause.pieces
        else:
            self._is_undecided = True
            self._ignored += clause.pieces
        return True

    def hear_remark(self, clause: Clause) -> None:
        """Take in a clause that names nothing."""
        if answer := _answer_of(clause, self._shown):
            self._said[answer] += clause.pieces
        elif clause.has(*ANSWERS, *NEGATORS, "unknown", "doubt", "similar"):
            self._ignored += clause.pieces

    def reply(self, telling: Telling) -> Plain | Pick | Accept | None:
        """The answer. Wishes that it stands for are taken out of `telling`."""
        shown, ids = self._shown, self._catalog.attributes.ids
        unreserved = not (telling or self._ignored) and self._said.keys() <= {"yes", "fine"}
        if unreserved and len(self._chosen) == 1 and self._chosen.keys().isdisjoint(self._refused):
            return Accept(item_id=shown.items[min(self._chosen)]["id"])
        for pieces in (*self._chosen.values(), *self._refused.values()):
            self._ignored += pieces

        picks = {one: telling.want.pop(one) for one in self._picks(telling)}
        if picks and shown.kind != "ask" and "undo" not in self._said:
            return Pick(attributes=[ids[one] for one in picks])
        answer = self._settled(self._implied(telling, bool(picks)), bool(telling))
        if answer != "yes":
            self._ignored += picks.values()
        if answer is None:
            for name, pieces in self._said.items():
                self._ignored += [] if telling and name in ("fine", "skip") else pieces
            return None
        if answer == "skip" and shown.facet and not shown.is_numeric:
            telling.lifted.pop(shown.facet, None)
        if answer == "yes" and shown.items:
            return Accept(item_id=shown.items[0]["id"])
        if answer in ("none", "all") or (answer == "yes" and shown.kind == "choose"):
            return Pick(attributes=[] if answer == "none" else [ids[one] for one in shown.options])
        return Plain.model_validate({"type": answer})

    def _picks(self, telling: Telling) -> list[int]:
        """The wishes that answer the action.

        Beside a wish for a value that was not on offer, "red or purple", they stay wishes: told
        after the pick, purple would replace red.
        """
        facet, offered = self._catalog.facet, set(self._shown.options)
        beyond = {facet(one).name for one in telling.want if one not in offered}
        return [one for one in telling.want if one in offered and facet(one).name not in beyond]

    def _implied(self, telling: Telling, has_picks: bool) -> set[str]:
        """The answers said, with those implied by what was told about the things on offer."""
        shown, said = self._shown, set(self._said)
        refuses = not telling.avoid.keys().isdisjoint(shown.options)
        if shown.facet in telling.lifted:
            said.add("skip")
        if shown.kind == "ask":
            waives = shown.options[0] in telling.forget if shown.options else False
            implied = {"yes": has_picks, "no": refuses, "skip": waives}
            return said | {answer for answer, holds in implied.items() if holds}
        if refuses or self._chosen or self._is_undecided:
            said -= {"no", "skip"}  # "No, not dessert" and "no, the second" leave some standing.
        return said

    def _settled(self, said: set[str], tells: bool) -> str | None:
        """The one answer that several add up to, if the action takes it."""
        shown = self._shown
        alone = not (tells or self._ignored)
        if len(said) > 1 or not alone:
            said = said - {"fine"}  # The "ok" of "ok, no pork" answers nothing.
        fitted = {_FITTED[shown.kind].get(one, one) for one in said}
        if "undo" in fitted:
            fitted = {"undo"}
        elif "quit" in fitted:
            fitted = {"quit"} if alone and "yes" not in fitted else fitted - {"quit"}
        elif "skip" in fitted and shown.kind != "recommend":
            fitted = {"skip"}
        if len(fitted) != 1:
            return None
        answer = fitted.pop()
        if answer == "yes" and (
            len(shown.items or shown.options) != 1 or (shown.items and not alone)
        ):
            return None
        return answer if answer in _TAKEN[shown.kind] else None


def _answer_of(clause: Clause, shown: Shown) -> str | None:
    """What a clause that names nothing says: a cue's name, or None when that is unclear."""
    if clause.has("unknown", "doubt", "similar"):
        return None
    negators = clause.of(*NEGATORS)
    said = {piece.kind for piece in clause.of(*ANSWERS)}
    that_one = clause.has("it") and clause.says("one")
    if negators:
        if said - {"no", "none"} or len(negators) > 1 or clause.has("indifferent"):
            return None
        return None if that_one and len(shown.items) > 1 else "no"
    if shown.items and clause.says("skip"):
        return "none"
    for strongest in ("undo", "quit", "skip"):
        if strongest in said:
            return strongest
    if said:
        return min(said) if len({_FITTED[shown.kind].get(one, one) for one in said}) == 1 else None
    if clause.has("indifferent", "any", "hedge") or (
        shown.kind == "tighten" and clause.says("show")
    ):
        return "skip"
    if clause.is_question:
        return None
    if clause.has("fine"):
        return "fine"
    it_is = clause.pieces[-1].kind == "verb" and clause.has("it", "person")
    wants_it = clause.has("want") and clause.has("it")
    return "yes" if clause.has("good") or wants_it or it_is or that_one else None
