"""Running the service under Uvicorn, after all that can be checked beforehand."""

import gc
import os
import socket
import tempfile
from collections.abc import Callable
from typing import TYPE_CHECKING

import uvicorn

from earmark.api import logs
from earmark.api.settings import Settings
from earmark.errors import InputError

if TYPE_CHECKING:
    from earmark.api.gate import Gate

GRACE_SECONDS = 20
KEEP_ALIVE_SECONDS = 75
"""Longer than proxies' usual 60, so that they and not the server close an idle connection."""
YOUNG_OBJECTS = 10_000
"""Between collections. With Python's 700, most that are walked belong to requests in flight."""

_HANDOVER = "EARMARK_WORKER_SETTINGS"


def check_address(host: str, port: int) -> int:
    """The port, or a free one for zero. Raises InputError if the server could not listen there."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).split(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port."
        ) from error


def run(settings: Settings, note: Callable[[str], None]) -> None:
    """Serve until SIGTERM or SIGINT, then finish the requests in flight."""
    gate = _create(settings)
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    note(f"Earmark is at http://{host}:{settings.port}/ and its API's manual at /docs.")
    if settings.workers == 1:
        return _listen(gate, settings)
    # Each worker makes its own. This one has shown that they will be able to.
    gate.app.state.database.close()
    del gate
    with tempfile.TemporaryDirectory(prefix="earmark-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        os.environ[_HANDOVER] = settings.model_dump_json()
        _listen(f"{__name__}:worker_app", settings)


def worker_app() -> "Gate":
    return _create(Settings.model_validate_json(os.environ[_HANDOVER]))


def _create(settings: Settings) -> "Gate":
    from earmark.api.app import create_app

    # Otherwise each full collection walks every imported module. Bundles stay collectable.
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    return create_app(settings)


def _listen(app: "Gate | str", settings: Settings) -> None:
    uvicorn.run(
        app,
        factory=isinstance(app, str),
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        ws="none",
        lifespan="on",
        log_config=logs.CONFIG,
        access_log=False,  # Uvicorn's would hold session ids.
        proxy_headers=False,
        server_header=False,
        timeout_worker_healthcheck=60,  # Loading a large bundle holds the GIL for seconds.
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
