"""Fixtures over real databases."""

from contextlib import contextmanager

import pytest

from tests.http_talk import ADMIN_ENV
from tests.servers import postgres, serving


@pytest.fixture(scope="session")
def postgres_server():
    """One cluster for all tests. A test that stops PostgreSQL starts its own with `postgres()`."""
    with postgres() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgres"])
def db_url(request, tmp_path):
    """An empty database of each kind."""
    return _empty_database(request, tmp_path)


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def replicas(request, shop_model, tmp_path_factory):
    """Two servers of the shop, started at once on one empty database. Leave the catalogue alone."""
    with replica_pair(request, shop_model, tmp_path_factory.mktemp("replicas")) as pair:
        yield pair


@contextmanager
def replica_pair(request, model, folder, **settings):
    """Two servers with the admin key, on an empty database of the kind that is `request.param`."""
    db = _empty_database(request, folder)
    env = ADMIN_ENV | {"EARMARK_ARCHIVE": folder / "archive"} | settings
    with (
        serving("--model", model, db=db, env=env, wait=False) as first,
        serving("--model", model, db=db, env=env) as second,
    ):
        first.wait()
        yield first, second


def _empty_database(request, folder):
    if request.param == "sqlite":
        return f"sqlite:///{folder / 'earmark.db'}"
    return request.getfixturevalue("postgres_server").new_database()
