"""Sessions, turns, interactions and the log of changes."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    identity = op.create_table("identity", sa.Column("id", sa.Text, primary_key=True))
    op.bulk_insert(identity, [{"id": secrets.token_hex(16)}])

    op.create_table(
        "sessions",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("learn", sa.Boolean, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("turn", sa.Integer, nullable=False),
        sa.Column("actions", sa.Integer, nullable=False),
        sa.Column("last_action", sa.Text),
        sa.Column("last_subject", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("updated_at", sa.Double, nullable=False),
        sa.Column("bundle", sa.Text, nullable=False),
        sa.Column("user_key", sa.Text),
        sa.Column("opening", sa.Text, nullable=False),
        sa.Column("history", sa.Text),
        sa.Column("summary", sa.Text),
    )
    op.create_index("sessions_by_time", "sessions", ["created_at"])
    op.create_index("sessions_by_bundle", "sessions", ["bundle"])
    _index_where_set("user_key", "sessions_by_user", "sessions", ["user_key"])

    session = sa.ForeignKey("sessions.key", ondelete="CASCADE")
    op.create_table(
        "turns",
        sa.Column("session", sa.Text, session, primary_key=True),
        sa.Column("turn", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("answered", sa.Text),
        sa.Column("subject", sa.Text),
        sa.Column("reply_type", sa.Text),
        sa.Column("unread", sa.Text),
        sa.Column("reply", sa.Text),
        sa.Column("said", sa.Text, nullable=False),
    )
    by_subject = ["subject", "model", "reply_type", "created_at"]
    _index_where_set("subject", "turns_by_subject", "turns", by_subject)
    _index_where_set("unread", "turns_unread", "turns", ["created_at", "model"])

    op.create_table(
        "interactions",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("user_key", sa.Text),
        sa.Column("user_id", sa.Text),
        sa.Column("item_id", sa.Text, nullable=False),
        sa.Column("weight", sa.Double, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
    _index_where_set("user_key", "interactions_by_user", "interactions", ["user_key", "id"])

    op.create_table(
        "changes",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("edit", sa.Text),
        sa.Column("user_key", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    _index_where_set("user_key", "changes_by_user", "changes", ["user_key", "id"])


def _index_where_set(column: str, name: str, table: str, columns: list[str]) -> None:
    where = sa.text(f"{column} IS NOT NULL")
    op.create_index(name, table, columns, sqlite_where=where, postgresql_where=where)
