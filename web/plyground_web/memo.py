"""Does a piece of work once for all who ask for it."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """Keeps the latest answers. A failure is shared by those who were waiting, and not kept."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._answers: OrderedDict[Hashable, asyncio.Future[T]] = OrderedDict()

    async def get(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        if key not in self._answers:
            self._answers[key] = answer = asyncio.ensure_future(work())
            answer.add_done_callback(lambda done: self._forget_if_failed(key, done))
            if len(self._answers) > self._size:
                self._answers.popitem(last=False)
        self._answers.move_to_end(key)
        return await asyncio.shield(self._answers[key])  # One who leaves cancels it for nobody.

    def _forget_if_failed(self, key: Hashable, answer: asyncio.Future[T]) -> None:
        if answer.cancelled() or answer.exception():
            self._answers.pop(key, None)
