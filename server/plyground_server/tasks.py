"""Background tasks whose failure stops the host."""

import asyncio
from collections.abc import Coroutine
from typing import Any, Self


class Tasks:
    """The first failure interrupts the `async with` block, and is raised from it.

    Unlike in a `TaskGroup`, the other tasks run until the block ends, so it can shut down in order.
    """

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()
        self._owner: asyncio.Task[Any] | None = None
        self.failure: BaseException | None = None

    async def __aenter__(self) -> Self:
        self._owner = asyncio.current_task()
        return self

    async def __aexit__(self, *_: object) -> None:
        owner, self._owner = self._owner, None
        if owner and self.failure:
            owner.uncancel()
        for task in self._running:
            if not task.cancelling():  # A second request would interrupt its cleaning up.
                task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        if self.failure:
            raise self.failure

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.remove(task)
        if not task.cancelled() and task.exception() and not self.failure:
            self.failure = task.exception()
            if self._owner:
                self._owner.cancel()
