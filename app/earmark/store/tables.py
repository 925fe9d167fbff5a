"""The tables. Times are seconds since 1970, UTC; JSON is kept as text."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()

_Serial = BigInteger().with_variant(Integer, "sqlite")


def _partial(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


identity = Table(
    "identity",
    metadata,
    # One random value, by which a bundle recognises the database that it was trained from.
    Column("id", Text, primary_key=True),
)

sessions = Table(
    "sessions",
    metadata,
    # Derived from the session's id, which is a secret and is stored nowhere. Sorts by time.
    Column("key", Text, primary_key=True),
    Column("model", Text, nullable=False),
    Column("learn", Boolean, nullable=False),
    Column("status", Text, nullable=False),
    Column("turn", Integer, nullable=False),
    # System actions used, less those given back by `undo`.
    Column("actions", Integer, nullable=False),
    # The type and the subject of the latest action, which stay when the conversation ends.
    Column("last_action", Text),
    Column("last_subject", Text),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("bundle", Text, nullable=False),
    Column("user_key", Text),
    Column("opening", Text, nullable=False),
    # The user's history at the opening, as far as the bundle did not hold it.
    Column("history", Text),
    # What was confirmed and rejected, once the conversation cannot be reopened.
    Column("summary", Text),
    Index("sessions_by_time", "created_at"),
    Index("sessions_by_bundle", "bundle"),
    _partial("sessions_by_user", "user_key", where="user_key IS NOT NULL"),
)

turns = Table(
    "turns",
    metadata,
    Column("session", Text, ForeignKey("sessions.key", ondelete="CASCADE"), primary_key=True),
    Column("turn", Integer, primary_key=True, autoincrement=False),
    Column("model", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    # For reports, and null unless the session has `learn`: the type of the action that this turn's
    # reply answered, its attribute's id or its facet, what the reply counted as ("text" if it was
    # not understood), and the words that were not understood.
    Column("answered", Text),
    Column("subject", Text),
    Column("reply_type", Text),
    Column("unread", Text),
    # The reply that led to this turn (null at turn 1), and what the system said to it.
    Column("reply", Text),
    Column("said", Text, nullable=False),
    _partial(
        "turns_by_subject",
        "subject",
        "model",
        "reply_type",
        "created_at",
        where="subject IS NOT NULL",
    ),
    _partial("turns_unread", "created_at", "model", where="unread IS NOT NULL"),
)

interactions = Table(
    "interactions",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("user_key", Text),
    # Null for an item that was accepted in an anonymous conversation.
    Column("user_id", Text),
    Column("item_id", Text, nullable=False),
    Column("weight", Double, nullable=False),
    # "accepted" or "posted".
    Column("source", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    _partial("interactions_by_user", "user_key", "id", where="user_key IS NOT NULL"),
    sqlite_autoincrement=True,
)

changes = Table(
    "changes",
    metadata,
    # What every replica must learn of, numbered 1, 2, 3 in the order of committing.
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    # "put", "hide" or "delete" for a catalogue edit, "erase" for a user, or "reload".
    Column("kind", Text, nullable=False),
    Column("edit", Text),
    Column("user_key", Text),
    Column("created_at", Double, nullable=False),
    _partial("changes_by_user", "user_key", "id", where="user_key IS NOT NULL"),
)
