"""Where best play cannot win, finds the move after which a shallower search is likeliest to err."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from plyground_agents.engine.engine import Engine
from plyground_agents.engine.layout import SOLVED, value_of
from plyground_agents.engine.worker import Finding, Worker
from plyground_agents.search.deepening import Budget, left_of
from plyground_games import Game, Move

_GLANCE = Budget(depth=8, nodes=5000)  # What the opponent is taken to see.
_GLANCE_TABLE_BYTES = 2**17


class Trapper:
    def __init__(self, game: Game[Any], engine: Engine) -> None:
        self._engine = engine
        self._opponent = Engine(game, _GLANCE_TABLE_BYTES)  # Its table holds none of our proofs.

    def choose(
        self, position: Any, moves: Sequence[Move], best: Finding, budget: Budget
    ) -> tuple[Move, int]:
        """A move with the result of `best`, if not its margin, and the nodes that it took."""
        began, nodes = time.monotonic(), 0
        if best.depth != SOLVED or best.value > 0 or not hasattr(position, "plies_left"):
            return best.move, nodes
        replies = {}
        for move in dict.fromkeys([best.move, *moves]):
            if (
                nodes + 2 * _GLANCE.nodes > budget.nodes
                or time.monotonic() - began > budget.seconds
            ):
                break
            after = position.play(move)
            if after.moves() and after.mover() is not position.mover():
                replies[move] = self._opponent.run(partial(_deepen, after), _GLANCE)
                nodes += self._opponent.last_work.nodes
        left = left_of(budget, nodes, time.monotonic() - began)
        traps = self._engine.run(partial(_traps, position, replies, best.value == 0), left)
        _, move = max([(0, best.move), *traps], key=lambda trap: trap[0])
        return move, nodes + self._engine.last_work.nodes


def _deepen(position: Any, worker: Worker) -> Iterator[Finding]:
    return worker.deepen(position, position.moves(), _GLANCE.depth)


def _traps(
    position: Any, replies: dict[Move, list[Finding]], is_drawn: bool, worker: Worker
) -> Iterator[tuple[int, Move]]:
    """Each move, after the sum of the depths whose reply to it would throw the result away."""
    theirs = 0 if is_drawn else value_of(1)
    for move, findings in replies.items():
        if not is_drawn or worker.reaches(position, move, 0, SOLVED):
            after = position.play(move)
            errors = [f for f in findings if not worker.reaches(after, f.move, theirs, SOLVED)]
            yield sum(error.depth for error in errors), move
