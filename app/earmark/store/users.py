"""Users' live interactions, their histories at an opening, and erasure."""

import time
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from sqlalchemy import Connection, Executable, bindparam, delete, null, select, union_all

from earmark.dialogue.engine import History
from earmark.store import changes as log
from earmark.store.marks import Marks
from earmark.store.steps import write_likings
from earmark.store.tables import changes, interactions, sessions

MOST_RECENT = 5000
"""How many of a user's latest interactions count until training takes them in."""


class Liking(NamedTuple):
    user_key: str | None
    user_id: str | None
    item_id: str
    weight: float = 1.0


_RECENT = (
    select(*interactions.c["id", "item_id", "weight"])
    .where(interactions.c.user_key == bindparam("user"), interactions.c.id > bindparam("liked"))
    .order_by(interactions.c.id.desc())
    .limit(MOST_RECENT)
    .subquery()
)
_ERASURES = select(changes.c.id, null(), null()).where(
    changes.c.user_key == bindparam("user"), changes.c.id > bindparam("changed")
)
_HISTORY: Executable = union_all(select(_RECENT), _ERASURES)


def read_history(connection: Connection, user_key: str, marks: Marks) -> History:
    """What a bundle with these marks does not know of the user, the latest liked item last."""
    weights: dict[str, float] = {}
    erased = False
    after = {"user": user_key, "liked": marks.interactions, "changed": marks.changes}
    for _, item_id, weight in sorted(connection.execute(_HISTORY, after).all(), key=itemgetter(0)):
        if item_id is None:
            erased = True
        else:
            weights[item_id] = weights.pop(item_id, 0.0) + weight
    return History(list(weights.items()), trained=not erased)


def add_likings(connection: Connection, likings: Sequence[Liking]) -> None:
    now = time.time()
    write_likings(connection, [(*one, "posted", now) for one in likings])


def erase_user(connection: Connection, user_key: str) -> tuple[int, int]:
    """Delete a user's sessions and interactions. Returns how many there were of each."""
    log.append(connection, "erase", user_key=user_key)
    # Sessions go first: that waits for an acceptance in flight, whose interaction then goes too.
    ended = connection.execute(delete(sessions).where(sessions.c.user_key == user_key))
    liked = connection.execute(delete(interactions).where(interactions.c.user_key == user_key))
    return ended.rowcount, liked.rowcount
