import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from earmark.bundles import write_bundle
from earmark.catalog.files import read_interactions, read_items
from earmark.simulation.synthetic import planted
from earmark.training.job import Job
from earmark.training.pipeline import train_bundle
from tests.tables import write_interactions, write_items

pytest_plugins = [
    f"tests.{path.stem}" for path in sorted(Path(__file__).parent.glob("*_fixtures.py"))
]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data sets, which are not part of the project."""
    folder = os.environ.get("EARMARK_TEST_DATA")
    if not folder or not Path(folder, "lastfm").is_dir():
        pytest.skip("needs the real data sets: set EARMARK_TEST_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def shop_dir(tmp_path_factory):
    """A generated shop of 300 items in the prepared layout: items, train, valid and test.csv."""
    folder = tmp_path_factory.mktemp("shop")
    catalog, rows = planted(300, 150, 3600, genres=6)
    write_items(folder / "items.csv", catalog)
    for name, part in (
        ("train", slice(3000)),
        ("valid", slice(3000, 3300)),
        ("test", slice(3300, None)),
    ):
        write_interactions(folder / f"{name}.csv", catalog, rows.take(part))
    return folder


@pytest.fixture(scope="session")
def shop_job(shop_dir):
    catalog, _ = read_items(shop_dir / "items.csv")
    train, valid = (
        read_interactions(shop_dir / f"{n}.csv", catalog)[0] for n in ("train", "valid")
    )
    return Job(catalog, train, valid)


@pytest.fixture(scope="session")
def shop_test_rows(shop_dir, shop_job):
    return read_interactions(shop_dir / "test.csv", shop_job.catalog)[0]


@pytest.fixture(scope="session")
def shop_bundle(shop_job):
    """The default strategy, trained on the shop."""
    return train_bundle(shop_job)


@pytest.fixture(scope="session")
def shop_model(shop_bundle, tmp_path_factory):
    """That bundle's folder. Do not change it."""
    folder = tmp_path_factory.mktemp("model")
    write_bundle(shop_bundle, folder)
    return folder
