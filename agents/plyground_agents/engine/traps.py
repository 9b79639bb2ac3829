"""Where best play cannot win, finds the move after which a shallower search is likeliest to err."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from plyground_agents.engine.engine import Engine
from plyground_agents.engine.layout import SOLVED, value_of
from plyground_agents.engine.worker import MoveResult, Worker
from plyground_agents.search.deepening import Budget, remaining_budget
from plyground_games import Game, Move

_SHALLOW_SEARCH = Budget(depth=8, nodes=5000)  # The model of the opponent.
_SHALLOW_TABLE_BYTES = 2**17


class TrapFinder:
    def __init__(self, game: Game[Any], engine: Engine) -> None:
        self._engine = engine
        # A separate table keeps the main engine's proofs from the modelled opponent.
        self._opponent = Engine(game, _SHALLOW_TABLE_BYTES)

    def choose(
        self, position: Any, moves: Sequence[Move], best: MoveResult, budget: Budget
    ) -> tuple[Move, int]:
        """Return a move with the same result as `best`, and the number of nodes searched."""
        began, nodes = time.monotonic(), 0
        if best.depth != SOLVED or best.value > 0 or not hasattr(position, "plies_left"):
            return best.move, nodes
        replies = {}
        for move in dict.fromkeys([best.move, *moves]):
            is_out_of_nodes = nodes + 2 * _SHALLOW_SEARCH.nodes > budget.nodes
            if is_out_of_nodes or time.monotonic() - began > budget.seconds:
                break
            after = position.play(move)
            if after.moves() and after.mover() is not position.mover():
                replies[move] = self._opponent.run(partial(_deepen, after), _SHALLOW_SEARCH)
                nodes += self._opponent.last_counts.nodes
        left = remaining_budget(budget, nodes, time.monotonic() - began)
        traps = self._engine.run(partial(_traps, position, replies, best.value == 0), left)
        _, move = max([(0, best.move), *traps], key=lambda trap: trap[0])
        return move, nodes + self._engine.last_counts.nodes


def _deepen(position: Any, worker: Worker) -> Iterator[MoveResult]:
    return worker.deepen(position, position.moves(), _SHALLOW_SEARCH.depth)


def _traps(
    position: Any, replies: dict[Move, list[MoveResult]], is_drawn: bool, worker: Worker
) -> Iterator[tuple[int, Move]]:
    """Score each move by the sum of the depths at which the opponent's reply is a mistake."""
    needed = 0 if is_drawn else value_of(1)
    for move, results in replies.items():
        if not is_drawn or worker.reaches(position, move, 0, SOLVED):
            after = position.play(move)
            errors = [f for f in results if not worker.reaches(after, f.move, needed, SOLVED)]
            yield sum(error.depth for error in errors), move
