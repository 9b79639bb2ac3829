"""The engine as its callers see it: a table, some threads, and limits on what they do."""

import contextlib
import math
from collections.abc import Callable, Iterable, Sequence
from concurrent import futures
from typing import Any, NamedTuple, TypeVar

import numpy as np

from plyground_agents.engine import layout as at
from plyground_agents.engine.loading import kernel_for
from plyground_agents.engine.models import packed
from plyground_agents.engine.worker import Finding, Stopped, Worker, side_of
from plyground_agents.learning.model import Model
from plyground_agents.search import Budget
from plyground_agents.search.tree import Search
from plyground_common.wording import megabytes
from plyground_games import Game, Move, Mover, SpecError

T = TypeVar("T")

_CACHE_LINE = 64
_FIRST_TABLE_WORDS = 2**19
_NODES_UNWATCHED = 500_000  # Ctrl-C is not heard for so long: half a second at most.


class Work(NamedTuple):
    """Of the last job, over all threads."""

    nodes: int
    leaves: int
    cuts: int
    out_of_time: bool


class Engine:
    def __init__(self, game: Game[Any], table_bytes: int, threads: int = 1) -> None:
        self._game = game
        words = 2 ** int(math.log2(table_bytes / 8))
        try:
            self._table = _aligned_zeros(words, np.int64)
        except MemoryError:
            raise SpecError(
                f"This machine has no room for a table of {megabytes(8 * words)}."
            ) from None
        self._busy = np.zeros(at.BUSY_SIZE, np.int64) if threads > 1 else None
        self._workers = [Worker(kernel_for(game), self._table, self._busy) for _ in range(threads)]
        self._threads = futures.ThreadPoolExecutor(threads, "engine")
        self.last_work = Work(0, 0, 0, False)
        self._start_small()

    def use(self, model: Model | None) -> None:
        """Evaluates by a model from now on, or with none by the game's own weights."""
        floats = None
        if model:
            floats = _aligned_zeros(len(numbers := packed(model)), np.float32)
            floats[:] = numbers
        for worker in self._workers:
            worker.use(floats)
        self.clear()

    def clear(self) -> None:
        """Forgets all that it has searched."""
        self._table[: self._words_in_use] = 0
        for worker in self._workers:
            worker.work[at.KILLERS : at.MOVES] = 0
        self._start_small()

    def score_of(self, value: int) -> float:
        """A finished game's margin, or else an evaluation."""
        return at.margin_of(value) if abs(value) > at.WIN else value / at.WEIGHT_SCALE

    def utility_of(self, value: int) -> float:
        """On the scale of the other searches."""
        if abs(value) > at.WIN:
            traits = self._game.traits
            return min(max(at.margin_of(value), traits.min_utility), traits.max_utility)
        return Search(self._game, Mover.FIRST).squeezed(value / at.WEIGHT_SCALE)

    def choose(self, position: Any, moves: Sequence[Move], budget: Budget) -> Finding | None:
        """The best of `moves` by the deepest search that it finished, if it finished any."""
        found = self.run(lambda worker: worker.deepen(position, moves, budget.depth), budget)
        return max(found, key=lambda finding: finding.depth, default=None)

    def solve(self, position: Any) -> int:
        """The value with best play to the end."""
        return self._ask(lambda worker: worker.value(position, side_of(position), at.SOLVED))

    def weigh(self, position: Any, move: Move, depth: int) -> Finding:
        return self._ask(lambda worker: worker.weigh(position, move, depth))

    def reaches(self, position: Any, move: Move, value: int, depth: int) -> bool:
        return self._ask(lambda worker: worker.reaches(position, move, value, depth))

    def _ask(self, question: Callable[[Worker], T]) -> T:
        return self.run(lambda worker: [question(worker)], Budget())[0]

    def run(self, job: Callable[[Worker], Iterable[T]], budget: Budget) -> list[T]:
        """Every thread does the same job, and they help each other through the table."""
        results: list[T] = []

        def work(worker: Worker) -> bool:
            with contextlib.suppress(Stopped):
                results.extend(job(worker))  # What came before a stop is kept.
                return True
            return False

        for worker in self._workers:
            worker.work[: at.TABLE] = 0
        if self._nodes_so_far > _NODES_UNWATCHED:
            self._use_table(len(self._table))
        is_done, in_time = False, True
        if len(self._workers) == 1 and budget.seconds == math.inf:
            # Waking a thread takes longer than many jobs do. A long one starts again.
            self._limit(min(budget.nodes, _NODES_UNWATCHED))
            is_done = work(self._workers[0]) or budget.nodes <= _NODES_UNWATCHED
        if not is_done:
            in_time = self._watch(work, budget)
        counts = sum(worker.work[: at.TABLE] for worker in self._workers)
        nodes, _, leaves, cuts, _ = np.asarray(counts).tolist()
        self.last_work = Work(nodes, leaves, cuts, out_of_time=not in_time)
        self._nodes_so_far += nodes
        return results

    def _watch(self, work: Callable[[Worker], object], budget: Budget) -> bool:
        """Compiled code hears no signal, so this thread only waits: for the first of the others
        to finish, for the deadline, or for Ctrl-C. Returns whether one finished in time."""
        self._use_table(len(self._table))
        self._limit(budget.nodes / len(self._workers))
        seconds, jobs = None if budget.seconds == math.inf else budget.seconds, []
        try:
            jobs += [self._threads.submit(work, worker) for worker in self._workers]
            finished = futures.wait(jobs, seconds, futures.FIRST_COMPLETED).done
        finally:
            self._limit(0)
        for stopping in jobs:
            stopping.result()
        return bool(finished)

    def _limit(self, nodes: float) -> None:
        for worker in self._workers:
            worker.work[at.NODE_LIMIT] = min(nodes, 2**62)

    def _start_small(self) -> None:
        """Short searches are a fifth quicker in a part of the table that the processor caches."""
        self._nodes_so_far = 0
        self._use_table(min(len(self._table), _FIRST_TABLE_WORDS))

    def _use_table(self, words: int) -> None:
        self._words_in_use = words
        for worker in self._workers:
            worker.work[at.TABLE_MASK] = words // 4 - 1


def _aligned_zeros(size: int, kind: Any) -> Any:
    memory = np.zeros(size + _CACHE_LINE, kind)
    return memory[-memory.ctypes.data % _CACHE_LINE // memory.itemsize :][:size]
