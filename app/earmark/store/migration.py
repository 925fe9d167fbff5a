"""Running the Alembic revisions at start-up."""

import time
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, exc, func, select

from earmark.errors import InputError
from earmark.store.database import transaction

VERSION_TABLE = "earmark_version"
_LOCK = int.from_bytes(b"earmark")
_ATTEMPTS = 100


def migrate(connection: Connection, *, create: bool = True) -> None:
    """Bring the tables up to date. Of processes that start together, one does the work."""
    config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    config.set_main_option("script_location", str(_scripts()).replace("%", "%%"))
    known = [one.revision for one in ScriptDirectory.from_config(config).walk_revisions()]
    context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
    revision = context.get_current_revision()
    connection.rollback()
    if revision is None and not create:
        raise InputError("`earmark serve` has never used it")
    if revision is not None and revision not in known:
        raise InputError(f"a newer release of Earmark wrote it (revision {revision})")
    if connection.dialect.name == "sqlite":
        _use_write_ahead_log(connection)
    if revision != known[0]:
        with transaction(connection):
            if connection.dialect.name == "postgresql":
                connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))
            command.upgrade(config, "head")


def _scripts() -> Path:
    """The revisions' folder: inside the package in a wheel, at the top of a checkout."""
    package = Path(__file__).parents[1]
    shipped = package / "migrations"
    return shipped if shipped.is_dir() else package.parents[1] / "migrations"


def _use_write_ahead_log(connection: Connection) -> None:
    # This pragma fails at once, without waiting, when another process is running it too.
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            with connection.begin():
                connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
            return
        except exc.OperationalError as error:
            if "locked" not in str(error.orig) or not attempts_left:
                raise
            time.sleep(0.05)
