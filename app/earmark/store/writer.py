"""Group commits: the turns that arrive during one sync to disk share the next."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from earmark.store.database import Database, UnavailableError, in_time
from earmark.store.line import Line
from earmark.store.steps import OvertakenError, Step, write_steps

MOST_IN_BATCH = 128
_DEADLOCK = "40P01"

Outcome = bool | Exception


class _Waiting(NamedTuple):
    step: Step
    seen: int | None
    done: asyncio.Future[bool]


class Writer:
    def __init__(self, database: Database) -> None:
        self._line = Line(database)
        self._thread = ThreadPoolExecutor(1, "writer")
        self._waiting: list[_Waiting] = []
        self._task: asyncio.Task[None] | None = None

    def commit(self, step: Step, seen: int | None) -> asyncio.Future[bool]:
        """True once the step is on disk. False, with nothing written, if it has been overtaken.

        It is overtaken when its session is gone or has taken another reply, or when the log of
        changes is longer than `seen`. So a process need not read before it writes.
        """
        done: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(step, seen, done))
        if self._task is None:
            self._task = asyncio.create_task(self._drain())
        return done

    async def close(self) -> None:
        if self._task:
            await self._task
        self._thread.submit(self._line.close)
        self._thread.shutdown(wait=False)

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:MOST_IN_BATCH], self._waiting[MOST_IN_BATCH:]
            try:
                outcomes = await in_time(self._thread, self._write, batch)
            except UnavailableError as error:
                # Those still waiting would only wait as long again, for the same answer.
                batch, self._waiting = batch + self._waiting, []
                outcomes = [UnavailableError(*error.args) for _ in batch]
            for (_, _, done), outcome in zip(batch, outcomes, strict=True):
                if done.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    done.set_exception(outcome)
                else:
                    done.set_result(outcome)
        self._task = None

    def _write(self, batch: Sequence[_Waiting]) -> list[Outcome]:
        """One transaction if all goes well. Otherwise halves, until the cause stands alone."""
        failure: Outcome
        try:
            with self._line.transaction("SELECT coalesce(max(id), 0) FROM changes") as head:
                fresh = [one.seen is None or one.seen >= head for one in batch]
                steps = [one.step for one, ok in zip(batch, fresh, strict=True) if ok]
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
