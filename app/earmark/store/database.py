"""One SQLite or PostgreSQL database: opening it, and running transactions off the event loop."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Executable,
    create_engine,
    delete,
    event,
    exc,
    false,
    make_url,
    select,
)

from earmark.errors import EarmarkError, InputError
from earmark.store import keys, tables

T = TypeVar("T")

DEFAULT_URL = "sqlite:///earmark.db"
THREADS = 6
PATIENCE_SECONDS = 15
"""How long a request waits for the database before it is answered with 503."""

_DRIVERS = {
    "sqlite": "sqlite",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
}
_POSTGRES_DEFAULTS = {"connect_timeout": "5", "tcp_user_timeout": "10000", "keepalives_idle": "10"}
_SILENT = f"The database gave no answer in {PATIENCE_SECONDS} s."
_EXAMPLES = "sqlite:///earmark.db or postgresql://USER:PASSWORD@HOST/DATABASE"


class UnavailableError(EarmarkError):
    """The database cannot be reached or written now. A write may or may not have been made."""


class Database:
    """Opening it brings its tables up to date. Without `create`, they must exist already."""

    def __init__(self, url: str, *, create: bool = True) -> None:
        from earmark.store.migration import migrate

        self.url = parse_url(url)
        self.file = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        if self.file and not (self.file.parent.is_dir() if create else self.file.is_file()):
            missing = f"folder {self.file.parent}" if create else f"file {self.file}"
            raise InputError(f"Cannot open the database: there is no {missing}.")
        self.engine = _sqlite(self.url) if self.file else _postgres(self.url)
        self._threads = ThreadPoolExecutor(THREADS, "database")
        try:
            with self.engine.connect() as connection:
                migrate(connection, create=create)
                self.id: str = connection.execute(select(tables.identity.c.id)).scalar_one()
        except (exc.SQLAlchemyError, sqlite3.Error, InputError) as error:
            self.close()
            place = self.file or self.url.set(drivername="postgresql", query={})
            raise InputError(f"Cannot open the database {place}: {_cause(error)}.") from error

    def user_key(self, user_id: str) -> str:
        return keys.user_key(self.id, user_id)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A connection on which each statement sees all that was committed before it."""
        with outages(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction, which is on disk when the block ends."""
        with outages(), self.engine.connect() as connection:
            try:
                with transaction(connection):
                    yield connection
            except exc.DBAPIError:
                # It may lead to a former primary, or to a file that was opened read-only.
                connection.invalidate()
                raise

    async def read(self, query: Callable[..., T], *args: Any) -> T:
        """Run `query(connection, *args)` in a thread."""
        return await in_time(self._threads, _within, self.reading, query, *args)

    async def glance(self, query: Callable[..., T], *args: Any) -> T:
        """`read` for a short look-up. SQLite, whose readers never wait, needs no thread for it."""
        return _within(self.reading, query, *args) if self.file else await self.read(query, *args)

    async def write(self, change: Callable[..., T], *args: Any) -> T:
        """Run `change(connection, *args)` in a thread, as one transaction."""
        deadline = time.monotonic() + PATIENCE_SECONDS - 2

        def unless_late(connection: Connection) -> T:
            result = change(connection, *args)
            if time.monotonic() > deadline:  # The client is about to be told to send it again.
                raise UnavailableError(_SILENT)
            return result

        return await in_time(self._threads, _within, self.writing, unless_late)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.engine.dispose()


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    """Begin, and commit or roll back. On SQLite it waits its turn as the one writer."""
    with connection.begin():
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield


@contextmanager
def outages() -> Iterator[None]:
    """Turn each failure that is the database's own, and not a row's, into UnavailableError."""
    try:
        yield
    except (exc.IntegrityError, exc.DataError):
        raise
    except (exc.DBAPIError, exc.TimeoutError) as error:
        raise UnavailableError(f"The database is not available: {_cause(error)}.") from error


async def in_time(threads: Executor, work: Callable[..., T], *args: Any) -> T:
    """The result of work in a thread, or UnavailableError if the database keeps it too long."""
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await asyncio.get_running_loop().run_in_executor(threads, work, *args)
    except TimeoutError:
        raise UnavailableError(_SILENT) from None


def streamed(connection: Connection, query: Executable) -> Iterator[Any]:
    """A query's rows, of which only some are in memory at a time."""
    return iter(connection.execute(query, execution_options={"yield_per": 2000}))


def check_writable(connection: Connection) -> None:
    """A statement that changes no row, and that a read-only database refuses."""
    connection.execute(delete(tables.identity).where(false()))


def parse_url(text: str) -> URL:
    """The URL with its driver. No error repeats the text, which may hold a password."""
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise InputError(f"The database URL cannot be read. Write it as {_EXAMPLES}.") from None
    kind = url.get_backend_name()
    if kind not in _DRIVERS:
        raise InputError(f"A {kind!r} database is not supported. Use {_EXAMPLES}.")
    if kind != "sqlite":
        if "@" in f"{url.host}{url.database}{list(url.query)}":
            raise InputError("The database URL cannot be read. In a password, write @ as %40.")
        return url.set(drivername=_DRIVERS[kind], query={**_POSTGRES_DEFAULTS, **url.query})
    if url.database in (None, "", ":memory:") or url.host or url.query:
        raise InputError(
            "A SQLite URL names a file: sqlite:///relative.db or sqlite:////absolute.db."
        )
    return url.set(drivername=_DRIVERS[kind])


def _within(scope: Callable[[], Any], work: Callable[..., T], *args: Any) -> T:
    with scope() as connection:
        return work(connection, *args)


def _sqlite(url: URL) -> Engine:
    # With no isolation level the driver begins no transaction by itself: `transaction` does.
    # A cached statement holds its last values, and each size of batch is another statement.
    options = {"timeout": 5, "isolation_level": None, "cached_statements": 16}
    engine = create_engine(url, connect_args=options, hide_parameters=True, pool_size=THREADS + 2)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous = FULL")
        for switch in ("fullfsync", "foreign_keys", "secure_delete"):
            connection.execute(f"PRAGMA {switch} = ON")

    return engine


def _postgres(url: URL) -> Engine:
    return create_engine(
        url,
        # A plan that was prepared while a table was empty would go on scanning it.
        connect_args={"prepare_threshold": None, "client_encoding": "utf8"},
        isolation_level="READ COMMITTED",
        hide_parameters=True,
        pool_size=THREADS + 1,
        pool_pre_ping=True,
    )


def _cause(error: Exception) -> str:
    lines = str(getattr(error, "orig", None) or error).splitlines()
    return " ".join(lines[0].split()).rstrip(".") if lines else type(error).__name__
