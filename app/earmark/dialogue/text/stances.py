"""Whether each thing named is wished for, ruled out or taken back.

Reading a negation as a wish is the worst error. So a wish needs a clause with no sign of
anything else, and whatever could be read both ways is left in doubt and reported as ignored.
"""

from earmark.dialogue.text.clauses import ANSWERS, NEGATORS, Clause
from earmark.dialogue.text.cues import HARMLESS
from earmark.dialogue.text.pieces import Piece, Stance

MOST_UNKNOWN = 2
"""A wish survives this many unknown words in its clause: "a red woolly jumper"."""
LOOK_AROUND = 8
"""The clauses on either side that may show whether one is part of a list."""

_EXCEPTIONS = ("except", "excepting", "besides", "apart", "aside", "other")
_VERB_ENDINGS = ("ed", "ing", "less")
_NEGATIVE_BEGINNINGS = ("un", "dis", "anti", "non", "mis")


def judge(clauses: list[Clause], items_shown: int) -> None:
    """Set the stance of every target."""
    for clause in clauses:
        _judge_alone(clause)
    head_at = 0
    for at in range(1, len(clauses)):
        _carry_forward(clauses, head_at, at)
        if not clauses[at].is_bare or clauses[at].link == "but":
            head_at = at
    for at in range(1, len(clauses)):
        _carry_back(clauses, at)
    _doubt_complaints(clauses, items_shown)


def _set(targets: list[Piece], stance: Stance) -> None:
    for target in targets:
        target.stance = stance


def _judge_alone(clause: Clause) -> None:
    if not clause.targets:
        return
    negators = clause.of(*NEGATORS)
    if len(negators) + clause.has("free") > 1 and not _one_refusal(clause, negators):
        return
    if clause.has("indifferent"):
        plain = not clause.has("unknown", "doubt", *NEGATORS)
        _set(clause.targets, "forget" if plain else "doubt")
    elif clause.has("free"):
        _judge_free(clause)
    elif negators:
        _judge_negated(clause, negators[-1])
    elif not _is_safe(clause):
        return
    elif clause.has("fine") and not clause.has("any", "some", "want"):
        _set(clause.targets, "doubt" if clause.has("unknown") else "forget")
    else:
        _set(_preferred(clause), "wish")


def _preferred(clause: Clause) -> list[Piece]:
    """The targets, less the loser in "I prefer chicken to pork"."""
    if any(piece.words[0].startswith("prefer") for piece in clause.of("want")):
        for piece in clause.pieces[clause.pieces.index(clause.targets[0]) :]:
            if piece.words == ("to",):
                return [target for target in clause.targets if target.start < piece.start]
    return clause.targets


def _one_refusal(clause: Clause, negators: list[Piece]) -> bool:
    """Whether several negators only stress each other: "ugh I hate", unlike "I don't hate"."""
    stressing = negators if clause.has("free") else negators[:-1]
    return all(each.kind == "dislike" for each in stressing)


def _judge_free(clause: Clause) -> None:
    """In "a gluten-free cake", only the word before "free" is ruled out."""
    freed = [a for a, b in zip(clause.pieces, clause.pieces[1:], strict=False) if b.kind == "free"]
    if _is_safe(clause) and not clause.has("fine"):
        _set(clause.targets, "wish")
    _set(freed, "avoid")


def _judge_negated(clause: Clause, negator: Piece) -> None:
    first, *rest = clause.targets
    between = [piece for piece in clause.pieces if negator.end <= piece.start < first.start]
    if first.kind == "quantity" and any(piece.kind == "unknown" for piece in between):
        return  # In "no olives under 20", the "no" is spent on the olives.
    if negator.kind == "not" and any(each.end <= first.start for each in clause.of("doubt")):
        return  # "I have never tried lamb."
    if negator.kind == "non":
        _set(rest, "wish" if _is_safe(clause) else "doubt")
        first.stance = "doubt" if between else "avoid"
        return
    values = [target for target in rest if target.kind != "quantity"]
    bounds = [target for target in rest if target.quantity and target.kind == "quantity"]
    run = clause.pieces[clause.pieces.index(first) :][: len(values) + 1]
    is_list = all(each in run and each.facets & first.facets for each in values)
    is_brief = negator.kind == "not" and not clause.has("want", "verb")
    if any(each.quantity and each.quantity.comparison.startswith(">") for each in bounds):
        return  # "No jackets over 100" rules out neither jackets nor everything over 100.
    if is_list:
        _set([first, *values], "avoid")  # "no pork beef lamb"
    elif is_brief or first.kind == "quantity":
        first.stance = "avoid"  # Of "no fried chicken", only "fried" can be kept to.
    if is_brief:
        _set(bounds, "wish")


def _is_safe(clause: Clause) -> bool:
    """Whether nothing in a clause without a known negator could be an unknown one."""
    if clause.has("doubt", *(kind for kind in ANSWERS if kind != "yes")):
        return False
    if clause.is_question and clause.pieces[0].words[0] in ("is", "are", "does", "has"):
        return clause.pieces[0].kind == "want"
    unknown = [piece for piece in clause.of("unknown") if piece.words[0] not in HARMLESS]
    if not unknown:
        return True
    if len(unknown) > MOST_UNKNOWN or any(map(_may_negate, unknown)):
        return False
    first = clause.targets[0]
    leading = [piece for piece in clause.pieces if piece.start < first.start]
    asks = any(piece.kind == "want" for piece in leading)
    if clause.has("verb", "person") and not asks:
        return False  # A statement with a word that we lack: "wool is itchy".
    if any(piece.kind == "some" and piece.start > first.start for piece in clause.pieces):
        return asks
    # Before a value, an unknown word is an adjective only after an article: not "banish pork".
    article = next(
        (piece for piece in leading if piece.words in (("a",), ("an",), ("some",))), None
    )
    return all(
        piece.start > clause.targets[-1].start or (article and article.start < piece.start)
        for piece in unknown
    )


def _may_negate(piece: Piece) -> bool:
    word = piece.words[0]
    if not word.isalnum():
        return True
    return len(word) > 4 and (word.endswith(_VERB_ENDINGS) or word.startswith(_NEGATIVE_BEGINNINGS))


def _carry_forward(clauses: list[Clause], head_at: int, at: int) -> None:
    """Carry an attitude from the head of a list along it: "no nuts, eggs or dairy"."""
    before, clause = clauses[at - 1], clauses[at]
    named = [target for target in clause.targets if target.kind != "quantity"]
    excepts = clause.pieces[0].words[0] in _EXCEPTIONS and clause.link in ("", ",")
    if excepts and before.targets and before.targets[-1].stance == "avoid":
        _set([before.targets[-1], *named], "doubt")  # No tell can say "no meat except chicken".
    if not named or clause.has(*NEGATORS, "free", "indifferent", "fine"):
        return
    if clause.link == "but":
        if before.has("any", "indifferent") and clause.is_bare:
            # "Anything but fish"; but "anything spicy but fish" may lack a comma or a word.
            _set(named, "doubt" if before.targets else "avoid")
            clause.count_as("not")
            before.is_spent = not before.targets
        return
    if not clause.is_bare and not (clause.link == "or" and not clause.has("person")):
        return

    head = clauses[head_at]
    if head.has("indifferent") and head.targets and clause.link in ("and", "or"):
        _set(named, head.targets[-1].stance)
    elif head.has("doubt") and (clause.link in ("and", "or") or head.facets & clause.facets):
        _set(named, "doubt")
    elif head.has(*NEGATORS) and not head.has("indifferent"):
        if (stance := _after_negation(clauses, head_at, at)) is not None:
            _set(named, stance)
    elif head.targets and head.targets[-1].stance == "doubt" and head.facets & clause.facets:
        _set(named, "doubt")


def _after_negation(clauses: list[Clause], head_at: int, at: int) -> Stance | None:
    """The stance of a bare clause in the run after a negated one; None leaves it a wish."""
    head, clause = clauses[head_at], clauses[at]
    refused = bool(head.targets) and head.targets[-1].stance == "avoid"
    if head.targets and head.targets[-1].kind == "quantity":
        return "doubt" if clause.link == "or" else None
    end = at + 1
    while end < len(clauses) and end < at + LOOK_AROUND and clauses[end].is_bare:
        end += 1
    run = [each for each in clauses[max(head_at + 1, at - LOOK_AROUND) : end] if each.link != "but"]
    alike = [each for each in run if each.facets & head.facets]
    if clause.link == "or":
        previous = clauses[at - 1].targets
        if previous:
            return None if previous[-1].stance == "wish" else previous[-1].stance
        return "avoid"
    if not refused or clause.link == "for":
        return "doubt"
    if head.says(":") and (clause in alike or len(run) > 1):
        return "avoid"
    if clause in alike:
        # "Not red, blue" asks for blue as often as "no pork, beef" refuses beef.
        is_list = len(alike) > 1 or any(each.link in ("and", "or") for each in run)
        is_list |= any(each.says("nor") for each in clauses[end : end + 1])
        return "avoid" if is_list or head.has("dislike") else "doubt"
    if any(each.pieces[0].start > clause.pieces[0].start for each in alike):
        return "doubt"
    if clause.link == "and":
        return None if head.pieces[0].words[0] == "not" else "doubt"  # "not spicy and vegan"
    listing = head.has("dislike", "want", "verb")  # "I hate soup, pork and noodles"
    return "doubt" if listing and len(run) > 1 else None


def _carry_back(clauses: list[Clause], at: int) -> None:
    """Apply an attitude that follows its subject: "pork and beef are not for me"."""
    before, clause = clauses[at - 1], clauses[at]
    if not before.targets:
        return
    opening = next((piece for piece in clause.pieces if piece.kind != "filler"), None)
    if opening and opening.kind == "value" and opening.stance != "wish":
        # What follows the last part of a list holds for it all: "wool and nylon are itchy".
        _set_list(clauses, at, opening.stance, alike=clause.has("free"))
        return
    subject = [target for target in before.targets if target.stance == "wish"]
    if not subject:
        return
    stance = _verdict(before, clause)
    if stance is not None:
        single = before.is_bare and all(each.facets & subject[0].facets for each in subject[1:])
        asked_for = before.has("some") and before.pieces[-1].kind != "some"
        stance = stance if single and not asked_for else "doubt"
        _set([each for each in subject if each.kind != "quantity" or not clause.link], stance)
        clause.is_spent = stance != "doubt"
        if not clause.targets:
            clause.count_as("doubt")
        _set_list(clauses, at - 1, stance, alike=False)


def _verdict(before: Clause, clause: Clause) -> Stance | None:
    """What a clause says of the things named just before it, if anything."""
    is_relative = any(piece.words in (("that",), ("which",)) for piece in before.pieces)
    predicates = clause.link == "" and before.pieces[-1].kind == "verb" and not is_relative
    if clause.targets:
        return "doubt" if predicates and before.is_bare and clause.has(*NEGATORS) else None
    if clause.link in ("and", "or"):
        is_partner = before.is_bare and clause.pieces[0].kind == "person"  # "Gluten and I ..."
        return "doubt" if is_partner and clause.has(*NEGATORS, "unknown", "doubt") else None
    if clause.has(*NEGATORS, "no"):
        if clause.has("unknown", "facet"):
            # "Pizza without olives" has an object of its own; "pork is not appealing" has none.
            dubious = clause.has("dislike", "it", "they") or any(map(_may_negate, clause.pieces))
            return "doubt" if predicates or (dubious and before.is_bare) else None
        if clause.has("no") and not before.is_bare:
            return None
        is_clear = clause.link == "" or clause.has("no", "dislike") or before.is_question
        points_away = not clause.has("dislike", "person") and clause.has("it", "they")
        return "avoid" if is_clear and not points_away else "doubt"
    has_gap = clause.has("unknown", "doubt") or before.pieces[-1].kind == "unknown"
    if clause.link == "" and has_gap and not before.has("want"):
        return "doubt"  # "Eggs give me hives", "eggs upset me".
    if before.is_bare and (before.is_question or clause.has("it", "they")):
        return "doubt" if clause.has("unknown", "doubt") else None
    return None


def _set_list(clauses: list[Clause], last: int, stance: Stance, *, alike: bool) -> None:
    """Give the stance to the earlier parts of the list that ends with `clauses[last]`."""
    if clauses[last].link not in (",", "and", "or"):
        return
    if clauses[last].link == ",":
        # "Nuts, dairy free" may be one list or two remarks.
        stance, alike = "doubt", True
    for at in range(last - 1, -1, -1):
        clause = clauses[at]
        if not clause.targets:
            return
        target = clause.targets[-1]
        if target.stance != "wish" or target.kind == "quantity":
            return
        if alike and not target.facets & clauses[last].targets[0].facets:
            return
        is_part = len(clause.targets) == 1 and not clause.has("want")
        if clauses[last].link == "," and not (is_part and clause.is_bare):
            return
        target.stance = stance if is_part else "doubt"
        if not clause.is_bare or clause.link not in (",", "and", "or"):
            return


def _doubt_complaints(clauses: list[Clause], items_shown: int) -> None:
    """To describe what was shown or refused, "they all have pork", is no wish for more of it."""
    refusal = False
    for clause in clauses:
        about_one = clause.has("it") and (refusal or items_shown == 1)
        about_many = clause.has("they") or (
            items_shown and clause.has("any") and clause.has("verb")
        )
        if (about_one or about_many) and not clause.has("want", "some"):
            _set([each for each in clause.targets if each.stance == "wish"], "doubt")
        refusal = clause.has("item") or any(each.stance == "avoid" for each in clause.targets)
