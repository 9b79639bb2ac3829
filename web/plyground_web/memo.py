"""Does a piece of work once for all who ask for it."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """Keeps the latest answers. A failure is not kept, and work is dropped when nobody waits."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._answers: OrderedDict[Hashable, asyncio.Future[T]] = OrderedDict()
        self._waiting: Counter[asyncio.Future[T]] = Counter()

    async def get(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        if key not in self._answers:
            self._answers[key] = asyncio.ensure_future(work())
            self._answers[key].add_done_callback(lambda done: self._forget_if_failed(key, done))
            if len(self._answers) > self._size:
                self._answers.popitem(last=False)
        self._answers.move_to_end(key)
        self._waiting[answer := self._answers[key]] += 1
        try:
            return await asyncio.shield(answer)
        finally:
            self._waiting[answer] -= 1
            if not self._waiting[answer]:
                del self._waiting[answer]
                if answer.cancel() and self._answers.get(key) is answer:
                    del self._answers[key]

    def _forget_if_failed(self, key: Hashable, answer: asyncio.Future[T]) -> None:
        if not answer.cancelled() and answer.exception() and self._answers.get(key) is answer:
            del self._answers[key]
