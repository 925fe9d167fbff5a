"""`earmark export`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option, echo


def export(
    db: Annotated[
        str | None,
        Option(
            metavar="URL",
            envvar="EARMARK_DB",
            help="The server's database.",
            show_default="sqlite:///earmark.db",
        ),
    ] = None,
    out: Annotated[Path, Option(help="The folder to write to.")] = Path("export"),
) -> None:
    """Write the stored conversations as JSON Lines, and the interactions as CSV."""
    from earmark.store import export as files
    from earmark.store.database import DEFAULT_URL, Database

    with closing(Database(db or DEFAULT_URL, create=False)) as database:
        conversations, interactions = files.export(database, out)
    echo(f"Conversations in {out / files.CONVERSATIONS}: {conversations:,}")
    echo(f"Interactions in {out / files.INTERACTIONS}: {interactions:,}")
