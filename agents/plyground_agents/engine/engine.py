"""The engine's interface. An engine owns a transposition table and the threads that search."""

import contextlib
import math
from collections.abc import Callable, Iterable, Sequence
from concurrent import futures
from typing import Any, NamedTuple, TypeVar

import numpy as np

from plyground_agents.engine import layout as at
from plyground_agents.engine import table
from plyground_agents.engine.loading import kernel_for, solver_for
from plyground_agents.engine.models import pack_model
from plyground_agents.engine.worker import MoveResult, Stopped, Worker, side_of
from plyground_agents.search import Budget
from plyground_agents.search.deepening import MAX_DEPTH
from plyground_agents.search.models import Model, Network
from plyground_agents.search.tree import Search
from plyground_common.wording import megabytes
from plyground_games import Game, Move, Mover, SpecError

T = TypeVar("T")

_CACHE_LINE = 64
_FIRST_TABLE_WORDS = 2**19
# The table keeps the largest searches, so this many nodes fit in it with few of them repeated.
_NODES_PER_WORD = 16
_GROWTH = 4
_SHORT_SEARCH_NODES = 500_000  # Such a search delays Ctrl-C by half a second at most.


class Counts(NamedTuple):
    """The work of one search, summed over all threads."""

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
            size = megabytes(8 * words)
            raise SpecError(f"This machine has no room for a table of {size}.") from None
        self._busy = np.zeros(at.BUSY_SIZE, np.int64) if threads > 1 else None
        kernel, solver = kernel_for(game), solver_for(game)
        self._workers = [Worker(kernel, solver, self._table, self._busy) for _ in range(threads)]
        self._threads = futures.ThreadPoolExecutor(threads, "engine")
        self.last_counts = Counts(0, 0, 0, False)
        self._uses_hooks = False
        self._use_small_table()

    def use(self, model: Model | None, may_reduce: bool = False) -> None:
        """Evaluate by `model` from now on, or by the game's own weights if it is None.

        With `may_reduce`, the search is selective if the model's estimates are good enough for it.
        """
        is_selective = may_reduce and isinstance(model, Network) and model.is_calibrated
        floats = None
        if model:
            numbers = pack_model(model)
            floats = _aligned_zeros(len(numbers), np.float32)
            floats[:] = numbers
        for worker in self._workers:
            worker.use(floats, is_selective)
        self.clear()

    @property
    def address(self) -> int:
        """The first thread's work array, for compiled code that calls the kernel by itself."""
        return self._workers[0].address

    def clear(self) -> None:
        """Clear the transposition table, the killer moves and the history."""
        self._table[: self._words_in_use] = 0
        for worker in self._workers:
            worker.work[at.KILLERS : at.MOVES] = 0
        self._use_small_table()

    def score_of(self, value: int) -> float:
        """Convert an engine value to a finished game's margin, or else to an evaluation."""
        return at.margin_of(value) if abs(value) > at.WIN else value / at.WEIGHT_SCALE

    def utility_of(self, value: int) -> float:
        """Convert an engine value to a utility, the scale that the other searches use."""
        if abs(value) > at.WIN:
            traits = self._game.traits
            return min(max(at.margin_of(value), traits.min_utility), traits.max_utility)
        return Search(self._game, Mover.FIRST).utility_for(value / at.WEIGHT_SCALE)

    def choose(self, position: Any, moves: Sequence[Move], budget: Budget) -> MoveResult | None:
        """The best of `moves` by the deepest search, or None if no iteration finished."""
        found = self.run(lambda worker: worker.deepen(position, moves, budget.depth), budget)
        return max(reversed(found), key=lambda result: result.depth, default=None)

    def solve(self, position: Any) -> int:
        """The position's value with best play to the end."""
        side = side_of(position)
        return self.run(lambda worker: [worker.value(position, side, at.SOLVED)], Budget())[0]

    def search_move(self, position: Any, move: Move, depth: int) -> MoveResult:
        return self.follow_up(lambda worker: worker.search_move(position, move, depth))

    def reaches(self, position: Any, move: Move, value: int, depth: int) -> bool:
        return self.follow_up(lambda worker: worker.reaches(position, move, value, depth))

    def follow_up(self, job: Callable[[Worker], T]) -> T:
        """Run a job with no limit, by the hooks of the last search, whose entries it can reuse."""
        return self._run(lambda worker: [job(worker)], Budget())[0]

    def run(self, job: Callable[[Worker], Iterable[T]], budget: Budget) -> list[T]:
        """Run the same job on every thread. The threads share their results through the table."""
        # The solver's hooks change its counts of nodes, and so could change play under a limit.
        is_unlimited = budget.nodes == math.inf and budget.depth == MAX_DEPTH
        self._uses_hooks = is_unlimited and solver_for(self._game) is not None
        return self._run(job, budget)

    def _run(self, job: Callable[[Worker], Iterable[T]], budget: Budget) -> list[T]:
        results: list[T] = []

        def work(worker: Worker) -> bool:
            with contextlib.suppress(Stopped):
                results.extend(job(worker))  # This keeps the results from before a stop.
                return True
            return False

        for worker in self._workers:
            worker.work[: at.TABLE] = 0
            worker.work[at.USES_SOLVER_HOOKS] = self._uses_hooks
        grows_table = self._uses_hooks and budget.seconds == math.inf
        if self._nodes_so_far > _SHORT_SEARCH_NODES and not grows_table:
            self._use_table(len(self._table))
        is_done, in_time = False, True
        if len(self._workers) == 1 and budget.seconds == math.inf:
            # Waking a thread takes longer than many jobs do, so try on this thread first.
            self._set_node_limit(min(budget.nodes, _SHORT_SEARCH_NODES))
            is_done = work(self._workers[0]) or budget.nodes <= _SHORT_SEARCH_NODES
        if not is_done and grows_table:
            is_done = self._run_while_growing(work)
        if not is_done:
            self._use_table(len(self._table))
            in_time = len(self._run_on_threads(work, budget)) > 0
        counts = sum(worker.work[: at.TABLE] for worker in self._workers)
        nodes, _, leaves, cuts, _ = np.asarray(counts).tolist()
        self.last_counts = Counts(nodes, leaves, cuts, out_of_time=not in_time)
        self._nodes_so_far += nodes
        return results

    def _run_while_growing(self, work: Callable[[Worker], bool]) -> bool:
        """Search in the least table that serves. Return False once the whole table is needed."""
        while self._words_in_use < len(self._table):
            nodes = _NODES_PER_WORD * self._words_in_use - self._nodes_so_far
            if nodes > 0 and any(self._run_on_threads(work, Budget(nodes=nodes))):
                return True
            words = min(_GROWTH * self._words_in_use, len(self._table))
            table.spread_entries(self._table[:words], self._words_in_use)
            self._use_table(words)
        return False

    def _run_on_threads(self, work: Callable[[Worker], bool], budget: Budget) -> list[bool]:
        """Wait for the first thread to return, and list those that did so before the deadline.

        Each item is True if that thread finished the work, and False if it ran out of nodes.
        Compiled code cannot handle Ctrl-C, so the calling thread only waits.
        """
        self._set_node_limit(budget.nodes / len(self._workers))
        seconds, jobs = None if budget.seconds == math.inf else budget.seconds, []
        try:
            jobs += [self._threads.submit(work, worker) for worker in self._workers]
            finished = futures.wait(jobs, seconds, futures.FIRST_COMPLETED).done
        finally:
            self._set_node_limit(0)
        for job in jobs:
            job.result()
        return [job.result() for job in finished]

    def _set_node_limit(self, nodes: float) -> None:
        for worker in self._workers:
            worker.work[at.NODE_LIMIT] = min(nodes, 2**62)

    def _use_small_table(self) -> None:
        """Short searches are a fifth quicker in a part of the table that the processor caches."""
        self._nodes_so_far = 0
        self._use_table(min(len(self._table), _FIRST_TABLE_WORDS))

    def _use_table(self, words: int) -> None:
        self._words_in_use = words
        for worker in self._workers:
            worker.work[at.TABLE_MASK] = words // 4 - 1


def _aligned_zeros(size: int, kind: Any) -> Any:
    memory = np.zeros(size + _CACHE_LINE, kind)
    start = (-memory.ctypes.data % _CACHE_LINE) // memory.itemsize
    return memory[start : start + size]
