"""The client's own record of acknowledged turns, and its audit against the database."""

import json
import time
from collections import Counter, defaultdict
from typing import NamedTuple

from sqlalchemy import select

from earmark.client.load import Tally
from earmark.store import tables
from earmark.store.database import Database
from earmark.store.keys import session_key


class Entry(NamedTuple):
    reply: dict | None
    said: dict
    time: float


class Ledger(Tally):
    def __init__(self):
        super().__init__()
        self.sessions = defaultdict(list)

    def answered(self, conversation, reply):
        said = {name: value for name, value in conversation.latest.items() if name != "session_id"}
        entry = Entry(reply and reply.model_dump(), said, time.time())
        self.sessions[session_key(conversation.session_id)].append(entry)


def audit(ledger, url, restarts=()):
    """The breaches, which must all be zero, and some counts that show what the run met.

    `restarts` are times at which no server was running.
    """
    stored, openings, accepted = _read(url)
    breaches = Counter(lost=0, applied_twice=0, abandoned=0)
    expected, resent = Counter(), 0
    for key, entries in ledger.sessions.items():
        rows = stored.pop(key, {})
        for number, entry in enumerate(entries, 1):
            row = rows.pop(entry.said["turn"], None)
            breaches["lost"] += row is None or row[:2] != entry[:2]
            # These users never undo, so each reply but an accept uses exactly one turn.
            used = entries[0].said["turns_left"] - entry.said["turns_left"]
            skipped = entry.said["status"] == "active" and used != number - 1
            breaches["applied_twice"] += skipped or entry.said["turn"] != number
            resent += row is not None and any(row.time < at < entry.time for at in restarts)
        breaches["applied_twice"] += len(rows)
        last = entries[-1].said
        breaches["abandoned"] += last["status"] == "active"
        if "accepted" in last and key in openings:
            expected[openings[key].get("user_id"), last["accepted"]["id"]] += 1
    breaches["lost"] += (expected - accepted).total()
    breaches["applied_twice"] += (accepted - expected).total()
    # What is left was opened for a client that never learnt its id, and so can have no reply.
    breaches["applied_twice"] += sum(len(rows) - 1 for rows in stored.values())
    return dict(breaches), {"stored_then_resent": resent, "unused_sessions": len(stored)}


def _read(url):
    database, stored = Database(url, create=False), defaultdict(dict)
    try:
        with database.reading() as connection:
            for row in connection.execute(select(tables.turns)):
                reply, said = json.loads(row.reply or "null"), json.loads(row.said)
                stored[row.session][row.turn] = Entry(reply, said, row.created_at)
            openings = connection.execute(select(tables.sessions.c["key", "opening"]))
            openings = {key: json.loads(opening) for key, opening in openings}
            likings = connection.execute(select(tables.interactions.c["user_id", "item_id"]))
            return stored, openings, Counter(map(tuple, likings))
    finally:
        database.close()
