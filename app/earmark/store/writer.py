"""Group commits: the turns that arrive during one sync to disk share the next."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from earmark.store.batches import Batches
from earmark.store.database import Database, UnavailableError, in_time
from earmark.store.line import Line
from earmark.store.steps import OvertakenError, Step, write_steps

MOST_IN_BATCH = 128
_DEADLOCK = "40P01"

Outcome = bool | Exception
_Waiting = tuple[Step, int | None]


class Writer:
    def __init__(self, database: Database) -> None:
        self._line = Line(database)
        self._thread = ThreadPoolExecutor(1, "writer")
        self._batches = Batches[_Waiting, bool](
            partial(in_time, self._thread, self._write), MOST_IN_BATCH
        )

    def commit(self, step: Step, seen: int | None) -> asyncio.Future[bool]:
        """True once the step is on disk. False, with nothing written, if it has been overtaken.

        It is overtaken when its session is gone or has taken another reply, or when the log of
        changes is longer than `seen`. So a process need not read before it writes.
        """
        return self._batches.submit((step, seen))

    async def close(self) -> None:
        await self._batches.finish()
        self._thread.submit(self._line.close)
        self._thread.shutdown(wait=False)

    def _write(self, batch: Sequence[_Waiting]) -> list[Outcome]:
        """One transaction if all goes well. Otherwise halves, until the cause stands alone."""
        failure: Outcome
        try:
            with self._line.transaction("SELECT coalesce(max(id), 0) FROM changes") as head:
                fresh = [seen is None or seen >= head for _, seen in batch]
                steps = [step for (step, _), ok in zip(batch, fresh, strict=True) if ok]
                write_steps(self._line, steps)
            return list(fresh)
        except OvertakenError:
            failure = False
        except UnavailableError as error:
            if getattr(getattr(error.__cause__, "orig", None), "sqlstate", None) != _DEADLOCK:
                raise
            failure = False
        except Exception as error:
            failure = error
        if len(batch) == 1:
            return [failure]
        middle = len(batch) // 2
        return self._write(batch[:middle]) + self._write(batch[middle:])
