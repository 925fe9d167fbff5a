"""Work that costs much the same for many jobs as for one, such as a sync to disk."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from earmark.store.database import UnavailableError

Job = TypeVar("Job")
Result = TypeVar("Result")


class Batches(Generic[Job, Result]):
    """One batch runs at a time, and the jobs that arrive meanwhile make the next."""

    def __init__(
        self, work: Callable[[Sequence[Job]], Awaitable[Sequence[Result | Exception]]], most: int
    ) -> None:
        """`work` gives each job's result or error. If it raises, they all fail."""
        self._work, self._most = work, most
        self._waiting: list[tuple[Job, asyncio.Future[Result]]] = []
        self._task: asyncio.Task[None] | None = None

    def submit(self, job: Job) -> asyncio.Future[Result]:
        done: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((job, done))
        if self._task is None:
            self._task = asyncio.create_task(self._drain())
        return done

    async def finish(self) -> None:
        if self._task:
            await self._task

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[: self._most], self._waiting[self._most :]
            try:
                outcomes = await self._work([job for job, _ in batch])
            except UnavailableError as error:
                # Those still waiting would only wait as long again, for the same answer.
                batch, self._waiting = batch + self._waiting, []
                outcomes = [UnavailableError(*error.args) for _ in batch]
            except Exception as error:
                outcomes = [error] * len(batch)
            for (_, done), outcome in zip(batch, outcomes, strict=True):
                if done.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    done.set_exception(outcome)
                else:
                    done.set_result(outcome)
        self._task = None
