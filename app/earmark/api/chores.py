"""What a server does between requests."""

import asyncio
import logging
import multiprocessing
import signal
import time
from collections.abc import Awaitable, Callable

from earmark.api.models import Models
from earmark.api.settings import Settings
from earmark.errors import EarmarkError
from earmark.store.database import Database
from earmark.store.sessions import EXPIRED_AT_ONCE, expire_sessions

IDLE_SWEEPS = 10
"""A bundle that no replica has served for this many sweeps counts as replaced."""

logger = logging.getLogger(__name__)


def start_chores(
    settings: Settings, database: Database, models: Models
) -> list[asyncio.Task[None]]:
    async def sweep() -> None:
        await models.sweep(IDLE_SWEEPS * settings.sweep_seconds)
        before = time.time() - settings.session_days * 86400
        while await database.write(expire_sessions, before) == EXPIRED_AT_ONCE:
            await asyncio.sleep(0.05)  # Turns are waiting to write too.

    chores: list[tuple[float, Callable[[], Awaitable[object]]]] = [
        (settings.sweep_seconds, sweep),
        (settings.reload_seconds, models.reload),
        (1 if settings.workers > 1 else 0, _follow_parent),
    ]
    return [asyncio.create_task(_every(seconds, chore)) for seconds, chore in chores if seconds]


async def _every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        await asyncio.sleep(seconds)
        try:
            await chore()
        except EarmarkError as error:
            logger.error("%s", error)
        except Exception:
            logger.exception("A background task failed, and will be tried again.")


async def _follow_parent() -> None:
    """A worker whose supervisor was killed would otherwise hold the port for ever."""
    parent = multiprocessing.parent_process()
    if parent is not None and not parent.is_alive():
        signal.raise_signal(signal.SIGTERM)
