"""Solves positions with the compiled engine."""

import time
from typing import Any

from plyground_agents.analysis.problem import LIMIT_TOO_SMALL
from plyground_agents.analysis.solution import Solution
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.engine.engine import Engine
from plyground_agents.engine.layout import SOLVED
from plyground_agents.engine.worker import MoveResult, Worker
from plyground_agents.search import Budget
from plyground_games import Game, Move, Position, SpecError


class EngineSolver:
    def __init__(self, game: Game[Any], agent: EngineAgent) -> None:
        self._game, self._agent, self._engine = game, agent, agent.engine_for(game)

    def solve(self, position: Position) -> Solution:
        engine = self._engine
        began = time.perf_counter()
        engine.clear()  # So that the counts do not depend on what was solved before.
        found = self._find(position)
        counts, (_, value, depth) = engine.last_counts, found
        if depth == SOLVED:  # Most answers are in the table, and cost less than a job each would.
            best, line = engine.follow_up(lambda worker: self._best_play(worker, position, found))
        else:
            best, line = self._best_play(engine, position, found)
        return Solution(
            value=engine.utility_of(value),
            score=engine.score_of(value),
            exact=found.is_exact,
            score_exact=depth == SOLVED,
            best_moves=[self._game.move_text(position, move) for move in best],
            line=line,
            depth=None if depth == SOLVED else depth,
            nodes=counts.nodes,
            leaves=counts.leaves,
            cuts=counts.cuts,
            seconds=time.perf_counter() - began,
        )

    def _find(self, position: Position) -> MoveResult:
        if not self._agent.has_limit and hasattr(position, "plies_left"):
            return MoveResult(None, self._engine.solve(position), SOLVED)
        budget = self._agent.budget() if self._agent.has_limit else Budget()
        found = self._engine.choose(position, position.moves(), budget)
        if not found:
            raise SpecError(LIMIT_TOO_SMALL)
        return found

    def _best_play(
        self, searcher: Engine | Worker, position: Position, found: MoveResult
    ) -> tuple[list[Move], list[str]]:
        """Return every best move, and the line that begins with the first."""
        move, value, depth = found
        best = [
            m for m in position.moves() if m == move or searcher.reaches(position, m, value, depth)
        ]
        move, line = best[0], []
        while move is not None:
            line.append(self._game.move_text(position, move))
            mover, position = position.mover(), position.play(move)
            if position.mover() is not mover:
                value = -value
            if depth != SOLVED:
                depth -= 1
            move = _next_in_line(searcher, position, value, depth)
        return best, line


def _next_in_line(searcher: Engine | Worker, position: Any, value: int, depth: int) -> Move | None:
    """A move that keeps the value, or the best move if the table has changed the value."""
    moves = position.moves()
    if not moves or (depth <= 0 and getattr(position, "is_quiet", lambda: True)()):
        return None
    for move in moves:
        is_the_only_one_left = depth == SOLVED and move == moves[-1]
        if is_the_only_one_left or searcher.reaches(position, move, value, depth):
            return move
    return max(moves, key=lambda move: searcher.search_move(position, move, depth).value)
