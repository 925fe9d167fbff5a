"""From a text to the replies that it stands for.

The text is cut into pieces (pieces.py) and clauses (clauses.py). Each thing named gets a stance
(stances.py), and the clauses add up to a tell (telling.py) and an answer (answers.py).
"""

from earmark.catalog.catalog import Catalog, folded
from earmark.dialogue.actions import Action
from earmark.dialogue.phrasebook import Phrasebook
from earmark.dialogue.requests import Pick, Plain, Understanding
from earmark.dialogue.text.answers import Answering
from earmark.dialogue.text.clauses import split
from earmark.dialogue.text.lexicon import Lexicon
from earmark.dialogue.text.pieces import Piece, scan
from earmark.dialogue.text.quantities import Columns
from earmark.dialogue.text.shown import Shown
from earmark.dialogue.text.stances import judge
from earmark.dialogue.text.telling import Telling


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

        clauses = split(scan(text, self._lexicon, shown))
        judge(clauses, len(shown.items))
        ignored: list[Piece] = []
        telling = Telling(catalog, self._lexicon, self._columns, shown, ignored)
        answering = Answering(catalog, shown, ignored)
        for clause in clauses:
            if clause.is_spent or answering.hear_items(clause):
                continue
            if not telling.hear(clause):
                answering.hear_remark(clause)
        telling.drop_contradictions()

        answer = answering.reply(telling)
        if isinstance(answer, Plain) and answer.type == "undo":
            telling.discard()
        replies = [reply for reply in (answer, telling.reply()) if reply]
        if not replies:
            return Understanding(ignored=[text.strip()] if text.strip() else [])
        return Understanding(replies=replies, ignored=_quoted(text, ignored))


def _quoted(text: str, pieces: list[Piece]) -> list[str]:
    """The pieces as the person typed them, with neighbours joined."""
    spans: list[list[int]] = []
    for start, end in sorted((piece.start, piece.end) for piece in pieces):
        if spans and text[spans[-1][1] : start].strip(" -") in ("", "and", "or"):
            spans[-1][1] = max(end, spans[-1][1])
        else:
            spans.append([start, end])
    return list(dict.fromkeys(text[start:end] for start, end in spans))
