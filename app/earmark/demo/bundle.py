"""The demo's bundle, trained on first use and kept in the user's cache folder."""

import hashlib
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from earmark.bundles import read_bundle, write_bundle
from earmark.errors import BundleError
from earmark.progress import Progress

_HERE = Path(__file__).parent
_MADE_FROM = ("demo/*.*", "estimation/*.py", "action/*.safetensors")
"""A change in these files of the package, or in its version, calls for a new bundle."""


def demo_bundle(progress: Progress | None = None) -> Path:
    """The folder of the demo's bundle."""
    folder = user_cache_path("earmark") / f"demo-{_fingerprint()}"
    try:
        read_bundle(folder)
    except BundleError:
        _train(folder, progress or Progress())
    return folder


def _fingerprint() -> str:
    digest = hashlib.sha256(version("earmark").encode())
    for path in sorted(path for name in _MADE_FROM for path in _HERE.parent.glob(name)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def _train(folder: Path, progress: Progress) -> None:
    from earmark.catalog.files import read_items
    from earmark.demo.diners import simulate_diners
    from earmark.dialogue.phrasebook import read_phrasebook
    from earmark.training.job import Job
    from earmark.training.pipeline import train_bundle

    progress.note("Training the demo: real dishes, model-labelled facets and simulated diners.")
    catalog, _ = read_items(_HERE / "dishes.csv")
    settings = {"dimensions": 16, "rounds": 2, "conversations": 0}
    job = Job(catalog, simulate_diners(catalog, 0), overrides=settings, progress=progress)
    write_bundle(train_bundle(job, phrasebook=read_phrasebook(_HERE / "phrasebook.toml")), folder)
