"""Which answer to the action a text gives."""

from earmark.dialogue.text.clauses import ANSWERS, NEGATORS, Clause
from earmark.dialogue.text.shown import Shown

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


def answer_of(clause: Clause, shown: Shown) -> str | None:
    """What a clause that names nothing says: a cue's name, or None when that is unclear."""
    if clause.has("unknown", "doubt", "similar"):
        return None
    negators = clause.of(*NEGATORS)
    said = {piece.kind for piece in clause.of(*ANSWERS)}
    if negators:
        if said - {"no", "none"} or len(negators) > 1 or clause.has("indifferent"):
            return None
        # "Not that one" does not say which of several is meant.
        return None if len(shown.items) > 1 and _says_one(clause) else "no"
    if said:
        for strongest in ("undo", "quit", "skip"):
            if strongest in said and not clause.has("any"):
                return (
                    "none"
                    if shown.items and clause.of("skip")[:1] and _says(clause, "skip")
                    else strongest
                )
        return said.pop() if len({_FITTED[shown.kind].get(one, one) for one in said}) == 1 else None
    if clause.has("indifferent", "any", "hedge"):
        return "skip"
    if clause.is_question:
        return None
    if shown.kind == "tighten" and _says(clause, "show"):
        return "skip"
    if clause.has("good") or (clause.has("want") and clause.has("it")):
        return "yes"
    if clause.has("fine"):
        return "fine"
    # "It is", "I do".
    ends_in_verb = clause.pieces[-1].kind == "verb" and clause.has("it", "person")
    return "yes" if ends_in_verb or _says_one(clause) else None


def settle(said: set[str], shown: Shown, *, alone: bool) -> str | None:
    """The one answer that the clauses' answers add up to. `alone`: the text says nothing else."""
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
    if answer == "yes" and len(shown.items or shown.options) != 1:
        return None
    return answer if answer in _TAKEN[shown.kind] else None


def _says(clause: Clause, word: str) -> bool:
    return any(word in piece.words for piece in clause.pieces)


def _says_one(clause: Clause) -> bool:
    return clause.has("it") and _says(clause, "one")
