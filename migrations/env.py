"""Alembic's entry point. `earmark.store.migration` runs it, inside a transaction of its own."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
