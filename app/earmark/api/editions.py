"""A bundle's engine as of some point in the log of catalogue edits."""

import asyncio
import logging
import time
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from operator import itemgetter
from typing import Any, TypeVar

from prometheus_client import Histogram

from earmark.api import metrics
from earmark.catalog.catalog import Catalog
from earmark.catalog.edits import Edit
from earmark.dialogue.bundle import Bundle
from earmark.dialogue.requests import Opening
from earmark.store.changes import News, fitting, read_news
from earmark.store.database import Database
from earmark.store.marks import Marks

T = TypeVar("T")

QUICK_SECONDS = 0.003
"""Work that usually takes less CPU than this runs on the event loop, and the rest in a thread."""

PACED_ONE_IN = 8
"""Reading a thread's CPU clock is a system call."""

logger = logging.getLogger(__name__)
_threads = ThreadPoolExecutor(8, "turn")
_builder = ThreadPoolExecutor(1, "rebuild")


async def rebuild(work: Callable[..., T], *args: Any) -> T:
    """Make editions in one thread, since the C allocator keeps freed memory for each thread."""
    return await asyncio.get_running_loop().run_in_executor(_builder, work, *args)


class ChangeLog:
    """As much of the database's log of changes as this process has read."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.head = self.last_edit = self.last_reload = 0
        self._edits: list[tuple[int, Edit]] = []
        with database.reading() as connection:
            self._add(read_news(connection))

    async def catch_up(self, head: int | None = None) -> None:
        """Read on to the end, unless the end is known to be `head` and has been read."""
        if head is None or head > self.head:
            self._add(await self._database.read(read_news, self.head))

    def edits_after(self, number: int) -> list[tuple[int, Edit]]:
        return self._edits[bisect_right(self._edits, number, key=itemgetter(0)) :]

    def _add(self, news: News) -> None:
        self._edits += [one for one in news.edits if one[0] > self.head]
        self.head = max(self.head, news.head)
        self.last_edit = self._edits[-1][0] if self._edits else 0
        self.last_reload = max(self.last_reload, news.reload)


class Pace:
    """Where one bundle's work runs, by the CPU time that each kind of it has lately taken."""

    def __init__(self, seconds: float) -> None:
        self._seconds: dict[str, float] = defaultdict(lambda: seconds)
        self._calls: Counter[str] = Counter()

    async def run(
        self, stage: Histogram, work: Callable[..., T], *args: Any, slow: bool = False
    ) -> T:
        """Do some of an engine's work, in a thread if it would keep other requests waiting."""
        kind = work.__name__
        if slow or self._seconds[kind] > QUICK_SECONDS:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(_threads, self._call, stage, work, args, not slow)
        # Requests that came together now run the engine one after another, on warm CPU caches.
        await asyncio.sleep(0)
        self._calls[kind] += 1
        return self._call(stage, work, args, self._calls[kind] % PACED_ONE_IN == 0)

    def _call(
        self, stage: Histogram, work: Callable[..., T], args: Sequence[Any], paced: bool
    ) -> T:
        began, cpu = time.perf_counter(), time.thread_time() if paced else 0
        result = work(*args)
        if paced:
            usual = self._seconds[work.__name__]
            self._seconds[work.__name__] = usual + 0.1 * (time.thread_time() - cpu - usual)
        stage.observe(time.perf_counter() - began)
        return result


class Edition:
    """An engine, with the edits up to `number`. Making one is slow."""

    def __init__(
        self, bundle: Bundle, catalog: Catalog, number: int, pace: Pace | None = None
    ) -> None:
        self.engine = replace(bundle, catalog=catalog).engine()
        self.number, self._bundle = number, bundle
        self.engine.open(Opening())  # The first call fills caches.
        if pace is None:
            _ = bundle.histories.by_user  # Otherwise the first known user would wait for it.
            began = time.thread_time()
            self.engine.open(Opening())
            pace = Pace(time.thread_time() - began)
        self._pace, self.run = pace, pace.run

    def over(self, catalog: Catalog, number: int) -> "Edition":
        """A later edition of the same bundle."""
        return Edition(self._bundle, catalog, number, self._pace)


class Served:
    """A bundle in memory, and its latest edition. Making one is slow."""

    def __init__(self, bundle: Bundle, marks: Marks, log: ChangeLog) -> None:
        self.bundle, self.marks, self._log = bundle, marks, log
        self.used = time.monotonic()
        self._rebuilding = asyncio.Lock()
        self._edition = Edition(bundle, *self._edited(bundle.catalog, marks.changes))

    async def edition(self) -> Edition:
        """An edition with every edit that this process knows of."""
        self.used = time.monotonic()
        wanted = self._log.last_edit
        if self._edition.number < wanted:
            async with self._rebuilding:
                if (old := self._edition).number < wanted:
                    with metrics.REBUILD.time():
                        new = await rebuild(self._following, old)
                    self.adopt(new)
        return self._edition

    def adopt(self, edition: Edition) -> None:
        if edition.number > self._edition.number:
            self._edition = edition

    def _following(self, old: Edition) -> Edition:
        return old.over(*self._edited(old.engine.catalog, old.number))

    def _edited(self, catalog: Catalog, after: int) -> tuple[Catalog, int]:
        edits = self._log.edits_after(after)
        catalog = fitting(catalog, [edit for _, edit in edits], logger.warning)
        return catalog, edits[-1][0] if edits else after
