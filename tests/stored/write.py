"""Keep what this version stores, so that later versions must open it.

    python -m tests.stored.write NAME

Run it with a new NAME when a migration or a bundle format is added. Never rewrite an old folder.
"""

import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from earmark.bundles import write_bundle
from earmark.simulation.synthetic import planted
from earmark.training.job import Job
from earmark.training.pipeline import train_bundle
from tests.http_talk import ADMIN_ENV, admin, insight, listed, ok, refusal, send, start, view
from tests.servers import postgres, serving


def fill(server):
    """Store one of everything, and return what the server then says of it."""
    item = {"name": "Añejo", "attributes": {"f0": ["new"]}, "details": {"description": "Aged."}}
    ok(admin(server, "PUT", "/items/added", item))
    ok(admin(server, "PATCH", "/items/i1", {"hidden": True}))
    ok(admin(server, "DELETE", "/items/i2"))
    ok(admin(server, "DELETE", "/users/u1"))
    ok(admin(server, "POST", "/interactions", {"user_id": "u0", "item_id": "added", "weight": 2}))

    accepted = start(server, user_id="u0", max_turns=1, k=2)
    ok(send(server, accepted, {"type": "accept", "item_id": listed(accepted)[0]}))
    exhausted = start(server, max_turns=1, k=2, learn=False)
    ok(send(server, exhausted, "reject"))
    active = start(server, user_id="u0", attributes=["f1:v0"], exclude_items=["i3"], k=2)
    for reply in (
        None,
        "undo",
        {"type": "text", "text": "zork"},
        {"type": "tell", "avoid": ["f0:v2"]},
    ):
        active = ok(send(server, active, reply or refusal(active)))
    turns = (accepted, exhausted, active)
    return {
        "sessions": [view(server, turn) for turn in turns],
        "in_play": [insight(server, turn)["in_play"] for turn in turns],
        "items": [ok(admin(server, "GET", f"/items/{key}")) for key in ("added", "i0", "i1")],
        "models": ok(server.http.get("/readyz"))["models"],
    }


def main(folder):
    folder.mkdir()
    catalog, rows = planted(40, 10, 200, [(4, 0), (5, 2)], genres=3)
    bundle = train_bundle(Job(catalog, rows, overrides={"dimensions": 4, "conversations": 0}))
    write_bundle(bundle, folder / "bundle")
    answers = {}
    with tempfile.TemporaryDirectory() as archive, postgres() as cluster:
        flags = ("--model", folder / "bundle", "--archive", archive)
        with serving(*flags, env=ADMIN_ENV) as server:
            answers["sqlite"] = fill(server)
            with closing(sqlite3.connect(server.folder / "earmark.db")) as database:
                (folder / "sqlite.sql").write_text("\n".join(database.iterdump()) + "\n", "utf-8")
        with serving(*flags, db=cluster.new_database(), env=ADMIN_ENV) as server:
            answers["postgresql"] = fill(server)
        command = [cluster.programs / "pg_dump", "--inserts", "--no-owner", server.db]
        dump = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
        lines = [line for line in dump.splitlines() if line and not line.startswith(("--", "\\"))]
        (folder / "postgresql.sql").write_text("\n".join(lines) + "\n", "utf-8")
    (folder / "answers.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    main(Path(__file__).parent.resolve() / sys.argv[1])
