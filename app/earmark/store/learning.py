"""`earmark train --db`: adding what a server has stored to a training job."""

from array import array
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.catalog.vocabulary import Vocabulary
from earmark.store.changes import fitting, read_news
from earmark.store.database import Database, parse_url, streamed
from earmark.store.marks import Marks, read_marks, take_origin
from earmark.store.tables import changes, interactions
from earmark.training.job import Job


def with_live_data(job: Job, url: str) -> tuple[Job, dict[str, Any]]:
    """The job with live edits and interactions and without erased users, and the bundle's origin.

    The origin says how far the database was read. A server adds only what lies beyond.
    """
    note = job.progress.note
    # A PostgreSQL database may be trained from before its first server starts. A SQLite file that
    # is missing is a mistyped name.
    database = Database(url, create=parse_url(url).drivername != "sqlite")
    with closing(database), database.reading() as connection:
        origin = take_origin(connection)
        marks = read_marks(connection, origin)
        edits = [edit for number, edit in read_news(connection).edits if number <= marks.changes]
        catalog = fitting(job.catalog, edits, note)
        live, unknown = _read_likings(connection, catalog, marks)
        query = select(changes.c.user_key).where(changes.c.kind == "erase")
        erased = set(connection.scalars(query.where(changes.c.id <= marks.changes)))

    def remaining(rows: Interactions) -> Interactions:
        rows = replace(rows, item_count=len(catalog))
        if not erased:
            return rows
        kept = np.array([database.user_key(user) not in erased for user in rows.users], np.bool_)
        rows = rows.take(kept[rows.user_rows])
        users = Vocabulary(user for user, stays in zip(rows.users, kept, strict=True) if stays)
        numbers = np.cumsum(kept, dtype=np.int32) - 1
        return replace(rows, users=users, user_rows=numbers[rows.user_rows])

    from_file = remaining(job.interactions)
    note(f"From the database: interactions {len(live):,}, catalogue edits {len(edits):,}.")
    if unknown:
        note(f"Left out, since the catalogue lacks their items: {unknown:,} of its interactions.")
    if gone := len(job.interactions) - len(from_file):
        note(f"Left out, since their users were erased: {gone:,} of the file's interactions.")
    valid = None if job.valid is None else remaining(job.valid)
    job = replace(job, catalog=catalog, interactions=from_file.joined(live), valid=valid)
    return job, origin


def _read_likings(
    connection: Connection, catalog: Catalog, marks: Marks
) -> tuple[Interactions, int]:
    """The stored interactions up to the mark, and how many were left out for an unknown item."""
    users: dict[str, int] = {}
    user_rows, item_rows, weights, unknown = array("i"), array("i"), array("f"), 0
    query = select(*interactions.c["id", "user_id", "item_id", "weight"])
    query = query.where(interactions.c.id <= marks.interactions).order_by(interactions.c.id)
    for number, user_id, item_id, weight in streamed(connection, query):
        if (row := catalog.items.row(item_id)) is None:
            unknown += 1
            continue
        # An anonymous person is a user of their own, under an id that no request can hold.
        user_rows.append(users.setdefault(user_id or f"\0{number}", len(users)))
        item_rows.append(row)
        weights.append(weight)
    columns = (np.array(user_rows), np.array(item_rows), np.array(weights))
    return Interactions(Vocabulary(users), *columns, len(catalog), timed=True), unknown
