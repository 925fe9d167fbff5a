"""An interactions file, as likings of a catalogue's items."""

from pathlib import Path

import numpy as np
import polars as pl

from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.catalog.options import DEFAULTS, FileOptions
from earmark.catalog.reading.formats import read_table
from earmark.catalog.reading.headers import Role, words
from earmark.catalog.reading.strength import by_event, by_weight, drop_low_ratings
from earmark.catalog.reading.table import Table, counted, positions, quoted, some
from earmark.catalog.reading.times import read_times
from earmark.catalog.vocabulary import Vocabulary

LEAST_TIMES = 10
"""With fewer distinct times, such as the day of an export, the latest rows are not known."""
_ITEM, _WEIGHT = "\0item", "\0weight"
"""Working columns, under names that no header has."""


def read_interactions(
    path: Path, catalog: Catalog, options: FileOptions = DEFAULTS
) -> tuple[Interactions, list[str]]:
    """One liking per kept row, oldest first, and sentences on what was left out and why."""
    user_role, item_role = Role.of("user", options), Role.of("item", options)
    table = read_table(path, [user_role, item_role], options)
    total, known = len(table), pl.Series(catalog.items.ids, dtype=pl.String)
    columns = _columns(table, known, options)
    user, item = columns["user"], columns["item"]

    table.drop(table[user].is_null(), f"no {user}.")
    table.drop(table[item].is_null(), f"no {item}.")
    _find_items(table, item, known)
    if "rating" in columns:
        drop_low_ratings(table, columns["rating"], options)
    table.frame = table.frame.with_columns(pl.lit(1.0).alias(_WEIGHT))
    for role, weigh in (("event", by_event), ("weight", by_weight)):
        if role in columns and len(table):
            weights = table[_WEIGHT] * weigh(table, columns[role], options)
            table.frame = table.frame.with_columns(weights).filter(weights > 0)
    if not len(table):
        reasons = " ".join(note for note in table.notes if note.startswith("Left out"))
        raise table.error(f"no row is a liking. {reasons}")
    timed = "time" in columns and _sort_by_time(table, columns["time"], options)

    users = table[user].unique(maintain_order=True)
    interactions = Interactions(
        Vocabulary(users.to_list()),
        positions(table[user], users).to_numpy(writable=True),
        table[_ITEM].to_numpy(writable=True),
        table[_WEIGHT].to_numpy().astype(np.float32),
        len(catalog),
        timed,
    )
    summary = (
        f"{table.source}: kept {len(table):,} of {counted(total, 'row')}, from "
        f"{counted(len(users), 'user')}."
    )
    return interactions, [summary, *table.notes]


def _columns(table: Table, known: pl.Series, options: FileOptions) -> dict[str, str]:
    """The column that plays each role."""
    roles = [
        Role.of(name, options) for name in ("user", "item", "rating", "event", "weight", "time")
    ]
    columns = {role.name: table.find(role)[0] for role in roles if role.given is not None}
    for role in roles:
        found = [name for name in table.find(role, columns.values()) if table[name].count()]
        if role.name == "item" and role.given is None:
            found = _item_columns(table, found, known, list(columns.values()))
        if found:
            columns[role.name] = found[0]
        elif role.name in ("user", "item"):
            raise table.lacks(role, f"{role.name} ids")
    for role_name, flag, given in (
        ("rating", "--min-rating", options.min_rating is not None),
        ("event", "--event-weight", bool(options.event_weight)),
    ):
        if given and role_name not in columns:
            table.note(f"{flag} has no effect here: --{role_name}-column names the column for it.")
    table.note(f"{columns['user']}: the users. {columns['item']}: the items.")
    if unused := [name for name in table.headers if name not in columns.values()]:
        table.note(f"Not used: {some(unused, 12)}.")
    return columns


def _item_columns(table: Table, found: list[str], known: pl.Series, taken: list[str]) -> list[str]:
    """Of several columns that could name items, first the one that names most of the catalogue's.

    A bare `id` is usually the row's own, and its numbers match by chance, so it comes last.
    """
    specific = [name for name in found if words(name) != ["id"]]
    if not specific:
        other_ids = [n for n in table.headers if words(n)[1:][-1:] == ["id"] and n not in taken]
        return other_ids if len(other_ids) == 1 else found
    if len(specific) == 1:
        return specific
    return sorted(specific, key=lambda name: -positions(table[name], known).count())


def _find_items(table: Table, item: str, known: pl.Series) -> None:
    """Add each row's position in the catalogue, and leave out the rows that have none."""
    table.frame = table.frame.with_columns(positions(table[item], known).alias(_ITEM))
    unknown = table[_ITEM].is_null()
    if not unknown.any():
        return
    strangers = table[item].filter(unknown).unique(maintain_order=True)
    why = f"the catalogue has no such item ({some(map(quoted, strangers.head(4)))})."
    bare = strangers.str.strip_suffix(".0").str.strip_chars_start("0").str.to_lowercase()
    if bare.is_in(known.str.strip_chars_start("0").str.to_lowercase().implode()).any():
        why += " Ids must be written alike in both files: mind case, leading zeros and '.0'."
    if unknown.all():
        raise table.error(
            f"no row of {quoted(item)} can be used: {why} The catalogue's ids look like "
            f"{quoted(known[0])}. --item-column and --id-column choose the columns."
        )
    table.drop(unknown, why)


def _sort_by_time(table: Table, name: str, options: FileOptions) -> bool:
    """Returns whether the times, more than the file, decide the order."""
    times = read_times(table, name, options.time_format)
    table.note(f"{name}: the order of the rows.")
    if times.has_nulls():
        table.note(f"{name}: no time in {table.rows(times.is_null())}, taken as the oldest.")
    table.frame = table.frame.sort(pl.lit(times), maintain_order=True)
    return times.n_unique() >= LEAST_TIMES and 2 * times.null_count() < len(times)
