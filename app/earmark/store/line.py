"""The writer's own connection, used without SQLAlchemy's layers, which cost more than a turn."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import PoolProxiedConnection, exc
from sqlalchemy.engine.interfaces import DBAPICursor

from earmark.store.database import Database, outages


class Line:
    """For one thread. Its errors are those of `Database.writing`."""

    def __init__(self, database: Database) -> None:
        self._engine = database.engine
        self._failure: type[Exception] = database.engine.dialect.loaded_dbapi.Error
        self._is_sqlite = database.file is not None
        self.dialect = database.engine.dialect
        self._connection: PoolProxiedConnection | None = None
        self._cursor: DBAPICursor

    @contextmanager
    def transaction(self, query: str) -> Iterator[Any]:
        """A transaction, which begins by reading one value and is on disk when the block ends."""
        with outages():
            try:
                connection, value = self._begin(query)
                try:
                    yield value
                except Exception:
                    connection.rollback()
                    raise
                connection.commit()
            except self._failure as error:
                self.close()
                raise exc.DBAPIError.instance(None, None, error, self._failure) from error

    def execute(self, statement: str, values: Sequence[Any] = ()) -> DBAPICursor:
        self._cursor.execute(statement, values)
        return self._cursor

    def close(self) -> None:
        if self._connection is not None:
            self._connection.invalidate()
            self._connection = None

    def _begin(self, query: str) -> tuple[PoolProxiedConnection, Any]:
        if self._connection is not None and not self._is_sqlite:
            try:
                return self._connection, self.execute(query).fetchall()[0][0]
            except self._failure:
                self.close()  # It was dropped while it lay idle, so another may work.
        if self._connection is None:
            self._connection = self._engine.raw_connection()
            self._cursor = self._connection.cursor()
        if self._is_sqlite:
            self.execute("BEGIN IMMEDIATE")
        return self._connection, self.execute(query).fetchall()[0][0]
