"""The served bundles: by name for new conversations, and by hash for open ones."""

import asyncio
import hashlib
import logging
import math
import random
import time
from collections.abc import Mapping
from pathlib import Path

from earmark.api import metrics
from earmark.api.archive import Archive
from earmark.api.editions import ChangeLog, Served
from earmark.api.settings import Settings
from earmark.bundles import bundle_hash
from earmark.catalog.catalog import Catalog
from earmark.dialogue.bundle import Bundle
from earmark.dialogue.engine import Engine
from earmark.errors import BundleError, RequestError
from earmark.store.database import Database, UnavailableError
from earmark.store.marks import read_marks
from earmark.store.sessions import needs_bundle

MOST_RETIRED = 4
"""How many replaced bundles stay in memory. Others are read from the archive when needed."""

logger = logging.getLogger(__name__)


class Models:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.names = list(settings.model)
        self.log = ChangeLog(database)
        self._folders = settings.model
        self._weights = settings.split or dict.fromkeys(self.names, 1.0)
        self._database = database
        self._archive = Archive(archive_folder(settings, database) / database.id)
        self._current = {name: self._load(folder) for name, folder in self._folders.items()}
        self._by_hash = {one.bundle.hash: one for one in self._current.values()}
        self._reloaded = self.log.last_reload
        self._refused: dict[str, str] = {}
        self._reloading, self._restoring = asyncio.Lock(), asyncio.Lock()

    def assign(self, user_id: str | None) -> str:
        """The name of the model for a user who asks for none."""
        return assign(self._weights, user_id)

    async def named(self, name: str | None = None) -> Served:
        """The bundle that new conversations get under a name; by default, the first."""
        if self._reloaded < self.log.last_reload:
            await self.reload(announced=True)
        if name is not None and name not in self._current:
            raise RequestError(f"Unknown model {name!r}. The models are: {', '.join(self.names)}.")
        return self._current[name or self.names[0]]

    async def engine(self, name: str | None = None) -> Engine:
        """A model's engine, with every edit so far."""
        await self.log.catch_up()
        return (await (await self.named(name)).edition()).engine

    async def catalog(self, name: str | None = None) -> Catalog:
        return (await self.engine(name)).catalog

    def in_memory(self, bundle: str) -> Served | None:
        return self._by_hash.get(bundle)

    async def by_hash(self, bundle: str) -> Served:
        if served := self._by_hash.get(bundle):
            return served
        async with self._restoring:
            if (served := self._by_hash.get(bundle)) is None:
                served = await asyncio.to_thread(lambda: self._serve(self._archive.read(bundle)))
                self._by_hash[bundle] = served
                self._forget(math.inf)
            return served

    def hashes(self) -> dict[str, str]:
        return {name: served.bundle.hash for name, served in self._current.items()}

    async def reload(self, *, announced: bool = False) -> list[str]:
        """Load each folder's bundle if it is new. Returns why any was refused."""
        async with self._reloading:
            latest = self.log.last_reload
            if announced and self._reloaded >= latest:
                return []
            for name in self.names:
                await self._reload(name)
            self._reloaded = latest
            return list(self._refused.values())

    async def sweep(self, idle_seconds: float) -> None:
        """Let go of replaced bundles: from memory once idle, from the archive once not needed."""
        self._forget(idle_seconds)
        for name, bundle in self.hashes().items():
            if not await asyncio.to_thread(self._archive.renew, bundle):
                await asyncio.to_thread(self._archive.admit, self._folders[name])
        for bundle in await asyncio.to_thread(self._archive.unserved, idle_seconds):
            if not await self._database.read(needs_bundle, bundle):
                await asyncio.to_thread(self._archive.drop, bundle)

    async def _reload(self, name: str) -> None:
        folder = self._folders[name]
        try:
            if await asyncio.to_thread(bundle_hash, folder) != self._current[name].bundle.hash:
                served = await asyncio.to_thread(self._load, folder)
                self._current[name] = self._by_hash[served.bundle.hash] = served
                self._forget(math.inf)
                metrics.RELOADS.labels(name, "loaded").inc()
                logger.info("Model %s now serves bundle %s.", name, served.bundle.hash)
        except BundleError as error:
            if self._refused.get(name) != str(error):
                self._refused[name] = str(error)
                metrics.RELOADS.labels(name, "refused").inc()
                logger.error("Model %s keeps its old bundle. %s", name, error)
        else:
            self._refused.pop(name, None)

    def _load(self, folder: Path) -> Served:
        bundle = self._archive.admit(folder)
        try:
            return self._serve(bundle)
        except UnavailableError:
            raise
        except Exception as error:
            raise BundleError(
                f"The bundle in {folder} cannot hold a conversation: {error!r}."
            ) from error

    def _serve(self, bundle: Bundle) -> Served:
        with self._database.reading() as connection:
            marks = read_marks(connection, bundle.origin)
        return Served(bundle, marks, self.log)

    def _forget(self, idle_seconds: float) -> None:
        current = self.hashes().values()
        retired = [served for bundle, served in self._by_hash.items() if bundle not in current]
        for rank, served in enumerate(sorted(retired, key=lambda one: -one.used)):
            if rank >= MOST_RETIRED or served.used < time.monotonic() - idle_seconds:
                del self._by_hash[served.bundle.hash]


def archive_folder(settings: Settings, database: Database) -> Path:
    if settings.archive:
        return settings.archive
    if database.file:
        return database.file.with_name(f"{database.file.name}-bundles")
    return next(iter(settings.model.values())).absolute().parent / ".earmark-archive"


def assign(weights: Mapping[str, float], user_id: str | None) -> str:
    """Weighted rendezvous hashing: when one weight rises, users move to that model and no other."""

    def score(name: str) -> float:
        if user_id is None:
            bits = random.getrandbits(48)
        else:
            bits = int.from_bytes(hashlib.sha256(f"{name}:{user_id}".encode()).digest()[:6])
        return weights[name] / -math.log((bits + 0.5) / 2**48)

    return max(weights, key=score)
