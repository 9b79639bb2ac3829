"""What `solve` finds, from the compiled engine."""

import time
from typing import Any

from plyground_agents.analysis.question import TOO_SMALL
from plyground_agents.analysis.solving import Solution
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.engine.layout import SOLVED
from plyground_agents.engine.worker import Finding
from plyground_agents.search import Budget
from plyground_games import Game, Move, Position, SpecError


class EngineSolver:
    def __init__(self, game: Game[Any], agent: EngineAgent) -> None:
        self._game, self._agent, self._engine = game, agent, agent.engine_for(game)

    def solve(self, position: Position) -> Solution:
        engine = self._engine
        engine.clear()  # So that the work does not depend on what was solved before.
        began = time.perf_counter()
        found = self._find(position)
        seconds, work = time.perf_counter() - began, engine.last_work
        move, value, depth = found
        best = [
            m for m in position.moves() if m == move or engine.reaches(position, m, value, depth)
        ]
        return Solution(
            value=engine.utility_of(value),
            score=engine.score_of(value),
            is_exact=found.is_exact,
            is_whole=depth == SOLVED,
            best_moves=[self._game.move_text(position, move) for move in best],
            line=self._line(position, best[0], value, depth),
            depth=None if depth == SOLVED else depth,
            nodes=work.nodes,
            leaves=work.leaves,
            cuts=work.cuts,
            seconds=seconds,
        )

    def _find(self, position: Position) -> Finding:
        if not self._agent.has_limit and hasattr(position, "plies_left"):
            return Finding(None, self._engine.solve(position), SOLVED)
        budget = self._agent.budget() if self._agent.has_limit else Budget()
        if not (found := self._engine.choose(position, position.moves(), budget)):
            raise SpecError(TOO_SMALL)
        return found

    def _line(self, position: Position, move: Move, value: int, depth: int) -> list[str]:
        line = []
        while move is not None:
            line.append(self._game.move_text(position, move))
            mover, position = position.mover(), position.play(move)
            value *= 1 if position.mover() is mover else -1
            depth -= depth != SOLVED
            move = self._next_in_line(position, value, depth)
        return line

    def _next_in_line(self, position: Any, value: int, depth: int) -> Move | None:
        """One that keeps the value, unless deeper entries in the table have since changed that."""
        moves = position.moves()
        if not moves or (depth <= 0 and getattr(position, "is_quiet", lambda: True)()):
            return None
        for move in moves:
            if self._engine.reaches(position, move, value, depth):
                return move
        return max(moves, key=lambda move: self._engine.weigh(position, move, depth).value)
