"""`earmark serve`."""

import hashlib
from pathlib import Path
from typing import Annotated

from typer import Option

from earmark.catalog.options import DEFAULTS
from earmark.cli.files import FileOptions, with_file_options
from earmark.errors import InputError
from earmark.progress import Progress


@with_file_options
def serve(
    model: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]DIR",
            help="A bundle's folder. Repeat it, with names, to serve several.",
            show_default="the built-in demo",
        ),
    ] = None,
    split: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=WEIGHT",
            help="A model's share of users. Repeatable.",
            show_default="equal",
        ),
    ] = None,
    items: Annotated[Path | None, Option(help="Train on this catalogue, then serve it.")] = None,
    interactions: Annotated[Path | None, Option(help="With --items: who liked which item.")] = None,
    phrasebook: Annotated[
        Path | None, Option(help="With --items: your own wording and synonyms, as TOML.")
    ] = None,
    db: Annotated[
        str | None,
        Option(metavar="URL", help="SQLite or PostgreSQL.", show_default="sqlite:///earmark.db"),
    ] = None,
    host: Annotated[str | None, Option(show_default="127.0.0.1")] = None,
    port: Annotated[int | None, Option(help="0 takes a free one.", show_default="8000")] = None,
    workers: Annotated[int | None, Option(help="Processes.", show_default="1")] = None,
    origins: Annotated[
        list[str] | None,
        Option(
            "--origins",
            metavar="URL",
            help="A site whose pages may hold anonymous conversations. Repeatable.",
        ),
    ] = None,
    archive: Annotated[
        Path | None,
        Option(help="Where bundles are kept for open conversations. Replicas share it."),
    ] = None,
    allow_no_key: Annotated[
        bool, Option("--allow-no-key", help="Serve beyond loopback without EARMARK_API_KEY.")
    ] = False,
    *,
    files: FileOptions,
) -> None:
    """Hold conversations over HTTP. Settings also come from EARMARK_* variables."""
    from earmark.api.server import check_address, run
    from earmark.api.settings import DEFAULT_NAME, read_settings
    from earmark.cli.console import ConsoleProgress
    from earmark.demo.bundle import demo_bundle
    from earmark.store.database import Database

    if items and model:
        raise InputError("Give --items to train first or --model to serve a bundle, not both.")
    if not items and (interactions or phrasebook or files != DEFAULTS):
        raise InputError("--interactions, --phrasebook and the flags about files need --items.")
    settings = read_settings(
        model=model,
        split=split and ",".join(split),
        db=db,
        host=host,
        port=port,
        workers=workers,
        origins=origins and ",".join(origins),
        archive=archive,
        allow_no_key=allow_no_key or None,
    )
    settings.port = check_address(settings.host, settings.port)
    progress = ConsoleProgress()
    if items or not settings.model:
        Database(settings.db).close()  # A bad URL should not wait for the training.
        folder = (
            _train(items, interactions, phrasebook, files, progress)
            if items
            else demo_bundle(progress)
        )
        settings.model, settings.split = {DEFAULT_NAME: folder}, {}
    run(settings, progress.note)


def _train(
    items: Path,
    interactions: Path | None,
    phrasebook: Path | None,
    files: FileOptions,
    progress: Progress,
) -> Path:
    """The folder, in the user's cache, of a bundle trained on the files."""
    from platformdirs import user_cache_path

    from earmark.bundles import write_bundle
    from earmark.dialogue.phrasebook import read_phrasebook
    from earmark.training.inputs import read_job
    from earmark.training.pipeline import train_bundle
    from earmark.training.recipe import Recipe

    words = read_phrasebook(phrasebook) if phrasebook else None
    job = read_job(Recipe(items=items, interactions=interactions), files, progress)
    command = repr((Path.cwd(), items, interactions, phrasebook, files)).encode()
    folder = user_cache_path("earmark") / f"items-{hashlib.sha256(command).hexdigest()[:12]}"
    write_bundle(train_bundle(job, phrasebook=words), folder)
    return folder
