"""The one turn function behind HTTP, the terminal, training and evaluation."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from earmark.action.moves import Context, Exchange
from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions, merged
from earmark.dialogue import hearing
from earmark.dialogue.actions import Action, Insight, Item, Said, Status
from earmark.dialogue.phrasebook import Phrasebook
from earmark.dialogue.requests import (
    Accept,
    Opening,
    Pick,
    Plain,
    Reply,
    Structured,
    Tell,
    Text,
    Understanding,
)
from earmark.dialogue.showing import show_items, show_move
from earmark.dialogue.strategies import Strategy
from earmark.dialogue.wording import Wording
from earmark.errors import FinishedError, RequestError
from earmark.reflection.evidence import Evidence

if TYPE_CHECKING:
    from earmark.dialogue.text import Reader

LIKELIEST_SHOWN = 5
_SHORT = 200
"""A past position whose lists are shorter than this is kept whole, which is quicker."""


class History(NamedTuple):
    """A user's history at the opening, as far as it differs from the bundle's."""

    recent: Sequence[tuple[str, float]] = ()
    """Item ids and weights since training, oldest first. Unknown items are passed over."""
    trained: bool = True
    """False for an erased user, of whom the bundle's knowledge must not be used."""


class Position(NamedTuple):
    """Where a conversation stands between two actions. It holds no array per item."""

    context: Context
    mind: Any
    previous: "_Past | None" = None
    """Where `undo` leads."""


class _Past(NamedTuple):
    """A position without its lists that only grow, or memory would grow with the turns squared."""

    position: Position
    rejected: int
    asked: int

    @classmethod
    def of(cls, position: Position) -> "_Past":
        evidence = position.context.evidence
        lengths = len(evidence.rejected_items), len(evidence.asked)
        return cls(position if sum(lengths) < _SHORT else _cut(position, evidence, 0, 0), *lengths)

    def restored(self, later: Position) -> Position:
        return _cut(self.position, later.context.evidence, self.rejected, self.asked)


def _cut(position: Position, lists: Evidence, rejected: int, asked: int) -> Position:
    evidence = position.context.evidence._replace(
        rejected_items=lists.rejected_items[:rejected], asked=lists.asked[:asked]
    )
    return position._replace(context=position.context._replace(evidence=evidence))


class State(NamedTuple):
    """A position, and what the system said there. It belongs to the engine that made it."""

    position: Position
    said: Said


class Engine:
    """Holds any number of conversations over one catalogue, and keeps none of them."""

    def __init__(
        self,
        catalog: Catalog,
        strategy: Strategy[Any],
        histories: Interactions,
        phrasebook: Phrasebook | None = None,
    ) -> None:
        self.catalog = catalog
        self.strategy = strategy
        self.histories = histories
        self.phrasebook = phrasebook or Phrasebook()
        self.wording = Wording(catalog, self.phrasebook)

    def open(self, opening: Opening, history: History | None = None) -> State:
        """The first turn. Raises RequestError for an unknown attribute, item or column."""
        understood = self._reader.read(opening.text, None) if opening.text else None
        position = self._begin(opening, history, understood)
        return State(position, self._noting(self._act(position, 1, None), understood))

    def turn(self, state: State, reply: Reply) -> State:
        """The next turn. Raises RequestError or FinishedError for a reply that does not fit."""
        understood = (
            self._reader.read(reply.text, _askable(state)) if isinstance(reply, Text) else None
        )
        replies = _replies(reply, understood)
        kind = replies[0].type if replies else None
        status, number = state.said["status"], state.said["turn"] + 1
        if status != "active" and (status, kind) != ("exhausted", "undo"):
            hint = " Only 'undo' reopens it." if status == "exhausted" else ""
            raise FinishedError(f"The conversation has ended: it is {status}.{hint}")
        if kind == "undo" and understood and state.position.previous is None:
            understood, replies = Understanding(ignored=["undo"]), []

        position = self._advance(state, replies)
        if not replies:
            said: Said = {**self.visible(state), "turn": number}
            said["message"] = self.wording.action(_open_action(said), None)
        elif isinstance(replies[0], Accept):
            item = self._accepted(state, replies[0].item_id)
            said = {
                **self._end(number, state.said["turns_left"], "accepted", item),
                "accepted": item,
            }
        elif kind == "quit":
            said = self._end(number, state.said["turns_left"], "quit")
        else:
            after = "undo" if kind == "undo" else position.context.trail[-1].outcome
            said = self._act(position, number, None if understood else after)
        return State(position, self._noting(said, understood))

    def resume(
        self, opening: Opening, history: History | None, log: Sequence[tuple[Reply | None, Said]]
    ) -> State:
        """Rebuild a conversation from each turn and the reply that led to it (None at first).

        Nothing is decided or read as text again, so the result does not depend on the process.
        """
        state = None
        for reply, said in log:
            understood = Understanding(**said["understood"]) if "understood" in said else None
            if state is None or reply is None:
                state = State(self._begin(opening, history, understood), said)
            else:
                state = State(self._advance(state, _replies(reply, understood)), said)
        assert state is not None
        return state

    def visible(self, state: State, said: Said | None = None) -> Said:
        """A turn (the current one by default), less items that an edit has ruled out since."""
        current = said is None or said["turn"] == state.said["turn"]
        said = said or state.said
        action = said["action"]
        if action is None or action["type"] != "recommend":
            return said
        evidence = state.position.context.evidence
        allowed = evidence.eligible(self.catalog) if current else ~self.catalog.hidden
        rows = self.catalog.items.rows(item["id"] for item in action["items"])
        left = {self.catalog.items.ids[row] for row in rows if allowed[row]}
        if len(left) == len(action["items"]):
            return said
        action = {"type": "recommend", "items": [i for i in action["items"] if i["id"] in left]}
        return {**said, "action": action, "message": self.wording.action(action, None)}

    def explain(self, state: State) -> Insight:
        """What the system is thinking at this turn."""
        context, action = state.position.context, state.said["action"]
        in_play = int(context.evidence.candidates(self.catalog, heed_no=True).sum())
        guesses = self.strategy.likeliest(state.position.mind, context, LIKELIEST_SHOWN)
        return {
            "in_play": in_play,
            "total": int((~self.catalog.hidden).sum()),
            "likeliest": [
                {
                    "id": self.catalog.items.ids[row],
                    "name": self.catalog.names[row],
                    "probability": p,
                }
                for row, p in guesses
            ],
            "reason": "" if action is None else self.wording.reason(action, in_play),
        }

    @cached_property
    def _reader(self) -> "Reader":
        from earmark.dialogue.text import Reader

        return Reader(self.catalog, self.phrasebook)

    def _begin(
        self, opening: Opening, history: History | None, understood: Understanding | None
    ) -> Position:
        evidence = hearing.hear_opening(self.catalog, opening)
        for tell in understood.replies if understood else ():
            if isinstance(tell, Tell):
                evidence = hearing.hear_tell(self.catalog, evidence, tell)

        recent, trained = history or History()
        user_id = opening.user_id if trained else None
        items, weights = self.histories.history(user_id)
        added = [(row, w) for key, w in recent if (row := self.catalog.items.row(key)) is not None]
        liked = hearing.find_items(self.catalog, opening.liked_items, "liked_items")
        if added := added + [(row, 1.0) for row in liked]:
            rows, more = zip(*added, strict=True)
            items, weights = merged(
                np.append(items, rows), np.concatenate([weights, more], dtype=np.float32)
            )
        context = Context(
            user=None if user_id is None else self.histories.users.row(user_id),
            history=items,
            history_weights=weights,
            k=opening.k,
            max_options=opening.max_options,
            max_turns=opening.max_turns,
            evidence=evidence,
        )
        return Position(context, self.strategy.begin(context))

    def _advance(self, state: State, replies: Sequence[Structured]) -> Position:
        """The position after the replies to one action."""
        position = state.position
        if not replies or replies[0].type == "quit":
            return position
        first = replies[0]
        if first.type == "undo":
            if position.previous is None:
                raise RequestError("There is nothing to undo: no reply has been given yet.")
            return position.previous.restored(position)
        action = _open_action(state.said)
        hearing.check_fit(action, first)
        if isinstance(first, Accept):
            return position

        before = position.context
        answer = first if isinstance(first, Plain | Pick) else None
        evidence, outcome = hearing.hear_answer(self.catalog, before.evidence, action, answer)
        if isinstance(replies[-1], Tell):
            evidence = hearing.hear_tell(self.catalog, evidence, replies[-1])
        trail = (*before.trail, Exchange(action["type"], outcome))
        context = before._replace(evidence=evidence, trail=trail)
        mind = position.mind
        if rejected := evidence.rejected_items[len(before.evidence.rejected_items) :]:
            mind = self.strategy.reflect(mind, context, rejected)
        return Position(context, mind, _Past.of(position))

    def _act(self, position: Position, number: int, after: str | None) -> Said:
        context = position.context
        if context.turns_left == 0:
            return self._end(number, 0, "out_of_turns")
        move = self.strategy.decide(position.mind, context)
        if move is None:
            return self._end(number, context.turns_left, "out_of_items")
        action = show_move(self.catalog, context.evidence, move)
        return {
            "turn": number,
            "turns_left": context.turns_left - 1,
            "status": "active",
            "message": self.wording.action(action, after),
            "action": action,
        }

    def _end(
        self,
        number: int,
        turns_left: int,
        reason: Literal["accepted", "quit", "out_of_turns", "out_of_items"],
        item: Item | None = None,
    ) -> Said:
        status: Status = reason if reason == "accepted" or reason == "quit" else "exhausted"
        return {
            "turn": number,
            "turns_left": turns_left,
            "status": status,
            "message": self.wording.ending(reason, item),
            "action": None,
        }

    def _accepted(self, state: State, item_id: str) -> Item:
        action = _open_action(self.visible(state))
        row = self.catalog.items.row(item_id)
        listed = action["items"] if action["type"] == "recommend" else []
        if row is None or all(item["id"] != item_id for item in listed):
            raise RequestError(f"Item {item_id!r} is not in the list, or is no longer available.")
        return show_items(self.catalog, state.position.context.evidence, [row])[0]

    def _noting(self, said: Said, understood: Understanding | None) -> Said:
        """The turn, with what this turn's text was taken to mean."""
        said.pop("understood", None)
        if understood is not None:
            note = self.wording.understanding(understood, said["action"])
            said["message"] = f"{note} {said['message']}".strip()
            said["understood"] = understood.model_dump()
        return said


def _replies(reply: Reply, understood: Understanding | None) -> Sequence[Structured]:
    if isinstance(reply, Text):
        return understood.replies if understood else []
    return [reply]


def _open_action(said: Said) -> Action:
    assert said["action"] is not None
    return said["action"]


def _askable(state: State) -> Action:
    """The action that a text answers. After the end that is an empty list, so "go back" is read."""
    return state.said["action"] or {"type": "recommend", "items": []}
