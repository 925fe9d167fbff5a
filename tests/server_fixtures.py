"""Fixtures over real databases."""

import pytest

from tests.servers import postgres


@pytest.fixture(scope="session")
def postgres_server():
    """One cluster for all tests. A test that stops PostgreSQL starts its own with `postgres()`."""
    with postgres() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgres"])
def db_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'earmark.db'}"
    return request.getfixturevalue("postgres_server").new_database()
