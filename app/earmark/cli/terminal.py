"""A conversation drawn in a terminal, and answered from its keyboard."""

import re
import sys
from collections.abc import Callable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from earmark.client.conversation import Conversation
from earmark.dialogue.actions import Item, Option
from earmark.errors import EarmarkError, RequestError

DESCRIPTION_SHOWN = 200

# C0 and C1 controls, line separators, and the marks that reorder the text around them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_NUMBERS = re.compile(r"[0-9]{1,4}(?:[ ,]+[0-9]{1,4})*")
_HINTS = {
    "ask": "y yes · n no · s skip",
    "choose": "numbers pick · n none · s skip",
    "tighten": "numbers pick · s show the results",
    "recommend": "a number takes it · n none",
}
_HELP = """\
Answer with the keys shown, or say what you want or rule out in your own words.
At any turn: u undoes an answer, w shows why it asks, r restarts, q quits."""


def printable(text: str) -> str:
    """Text from a catalogue or a server, with nothing left that a terminal would obey."""
    return _CONTROLS.sub(" ", text)


def _text(text: str, style: str = "") -> Text:
    """Rich reads no markup in a `Text`."""
    return Text(printable(text), style)


class Terminal:
    def __init__(self, start: Callable[..., Conversation], console: Console | None = None) -> None:
        self._start = start
        self._console = console or Console(markup=False, highlight=False, emoji=False)

    def run(self, words: str = "") -> None:
        """Talk until an item is taken, the person quits or the input ends."""
        try:
            conversation = self._start(text=words or None)
        except EarmarkError as error:
            raise EarmarkError(printable(str(error))) from error
        self._show(conversation)
        while conversation.status in ("active", "exhausted"):
            try:
                line = input("> ").strip()
            except EOFError:
                self._console.print()
                return
            if not sys.stdin.isatty():
                self._console.print(_text(line))
            key = line.casefold()
            try:
                if key in ("", "?", "help"):
                    self._console.print(_HELP, style="dim")
                elif key in ("w", "why"):
                    self._explain(conversation)
                elif key in ("q", "quit", "exit") and not conversation.active:
                    return
                elif key in ("r", "restart"):
                    conversation = self._start()
                    self._show(conversation)
                else:
                    _answer(conversation, line)
                    self._show(conversation)
            except EarmarkError as error:
                self._console.print(_text(str(error), "red"))
                if key in ("q", "quit", "exit"):
                    return

    def _show(self, conversation: Conversation) -> None:
        self._console.print()
        self._console.print(_text(conversation.message, "bold"))
        action = conversation.action
        if conversation.options:
            with_facet = action is not None and action["type"] == "tighten"
            self._number([_option(option, with_facet) for option in conversation.options])
        elif conversation.items:
            self._number([_item(item) for item in conversation.items])
        elif conversation.accepted and (url := conversation.accepted.get("details", {}).get("url")):
            self._console.print(_text(url), soft_wrap=True)
        if action:
            left = f"{conversation.turns_left} turn{'s' * (conversation.turns_left != 1)} left"
            hint = f"{_HINTS[action['type']]} · or your own words · ? help · {left}"
            self._console.print(hint, style="dim")
        elif conversation.status == "exhausted":
            self._console.print("u undo · r restart · q quit", style="dim")

    def _number(self, rows: Sequence[Text]) -> None:
        table = Table.grid(padding=(0, 2))
        table.add_column(justify="right", style="cyan", min_width=4)
        table.add_column(overflow="fold")
        for number, row in enumerate(rows, 1):
            table.add_row(str(number), row)
        self._console.print(table)

    def _explain(self, conversation: Conversation) -> None:
        insight = conversation.insight()
        fit = f"{insight['in_play']:,} of {insight['total']:,} items fit what you have said."
        self._console.print(_text(f"{fit} {insight['reason']}"))
        for guess in insight["likeliest"]:
            self._console.print(_text(f"{guess['probability']:7.1%}  {guess['name']}"))


def _option(option: Option, with_facet: bool) -> Text:
    label = f"{option['facet']}: {option['value']}" if with_facet else option["value"]
    return _text(label) + _text(f"  ({option['count']:,})", "dim")


def _item(item: Item) -> Text:
    text = Text.assemble(_text(item["name"] or item["id"], "bold"))
    for label, style, ids in (
        ("fits", "green", item["matches"]),
        ("misses", "red", item["misses"]),
    ):
        if ids:
            text += _text(f"  {label} {', '.join(ids)}", style)
    if description := item.get("details", {}).get("description"):
        shown = _text(description, "dim")
        shown.truncate(DESCRIPTION_SHOWN, overflow="ellipsis")
        text += Text("\n") + shown
    return text


def _answer(conversation: Conversation, line: str) -> None:
    """Send a key or some numbers as the reply that they stand for, and anything else as text."""
    kind = conversation.action["type"] if conversation.action else None
    key, options, items = line.casefold(), conversation.options, conversation.items
    if key in ("q", "quit", "exit"):
        conversation.quit()
    elif key in ("u", "undo"):
        conversation.undo()
    elif key in ("s", "skip") and kind != "recommend":
        conversation.skip()
    elif key in ("y", "yes") and kind == "ask":
        conversation.yes()
    elif key in ("n", "no") and kind == "ask":
        conversation.no()
    elif key in ("n", "none") and kind == "recommend":
        conversation.reject()
    elif key in ("n", "none") and options:
        conversation.choose([])
    elif _NUMBERS.fullmatch(key) and (shown := len(options or items)):
        places = [int(number) - 1 for number in re.split("[ ,]+", key)]
        if not all(0 <= place < shown for place in places):
            raise RequestError(f"The numbers go from 1 to {shown}.")
        if options:
            conversation.choose([options[place]["id"] for place in places])
        elif len(places) == 1:
            conversation.accept(items[places[0]]["id"])
        else:
            raise RequestError("Take one item: give one number.")
    else:
        conversation.say(line)
