"""Writing the stored conversations and interactions to files."""

import codecs
import csv
import unicodedata
from datetime import UTC, datetime
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO

import orjson
from sqlalchemy import Connection, select

from earmark.disk import replacing
from earmark.errors import InputError
from earmark.store.database import Database, streamed
from earmark.store.tables import interactions, sessions, turns

INTERACTIONS = "interactions.csv"
CONVERSATIONS = "conversations.jsonl"


def export(database: Database, folder: Path) -> tuple[int, int]:
    """Write both files, and return how many conversations and interactions they hold."""
    try:
        with (
            database.reading() as connection,
            replacing(folder / CONVERSATIONS) as conversations,
            replacing(folder / INTERACTIONS) as likings,
        ):
            return _conversations(connection, conversations), _interactions(connection, likings)
    except OSError as error:
        raise InputError(f"Cannot export to {folder}: {error.strerror}.") from error


def _conversations(connection: Connection, file: BinaryIO) -> int:
    query = (
        select(*sessions.c["key", "model", "bundle", "status", "actions", "opening"])
        .add_columns(*turns.c["created_at", "reply", "said"])
        .join(turns)
        .where(sessions.c.learn)
        .order_by(sessions.c.key, turns.c.turn)
    )
    count = 0
    for _, group in groupby(streamed(connection, query), attrgetter("key")):
        rows = list(group)
        first, replies = rows[0], [*(orjson.loads(row.reply) for row in rows[1:]), None]
        conversation = {
            **{
                name: getattr(first, name)
                for name in ("key", "model", "bundle", "status", "actions")
            },
            "opening": orjson.loads(first.opening),
            "turns": [
                {"time": _time(row.created_at), **orjson.loads(row.said), "reply": reply}
                for row, reply in zip(rows, replies, strict=True)
            ],
        }
        file.write(orjson.dumps(conversation, option=orjson.OPT_APPEND_NEWLINE))
        count += 1
    return count


def _interactions(connection: Connection, file: BinaryIO) -> int:
    text = codecs.getwriter("utf-8-sig")(file)  # Its mark tells Excel that this is UTF-8.
    text.write("user_id,item_id,weight,timestamp,source\r\n")
    writer, count = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC), 0
    for row in streamed(connection, select(interactions).order_by(interactions.c.id)):
        user, item = _as_text(row.user_id or f"anonymous:{row.id}"), _as_text(row.item_id)
        writer.writerow([user, item, row.weight, _time(row.created_at), row.source])
        count += 1
    return count


def _as_text(cell: str) -> str:
    """A leading space keeps a spreadsheet from seeing a formula, and training strips it."""
    return f" {cell}" if unicodedata.normalize("NFKC", cell[0])[0] in "=+-@\t\r\n" else cell


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
