"""Solves one position, or each position in a file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from plyground_agents.analysis import solving
from plyground_agents.analysis.orders import Order
from plyground_agents.analysis.problem import require_unfinished
from plyground_agents.analysis.solution import Solution
from plyground_agents.builtin import built_in
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.search.requirements import require_whole_tree
from plyground_app.analysis.problems import position_of, problem_of
from plyground_app.analysis.settings import PositionSettings
from plyground_app.events import COMPILING, collect, notify_if_slow
from plyground_common.text_files import entries_in, read_text
from plyground_games import Game, Position, SpecError
from plyground_games.game import has_short_moves
from plyground_games.typed_positions import played


@dataclass(kw_only=True)
class BatchSolution(Solution):
    moves: list[str]  # The moves that lead to the position.


def solve(game: Game[Any], settings: PositionSettings) -> Solution:
    """Find a position's value and every best move."""
    require_whole_tree(game, "This search")
    position, solver = position_of(game, settings), _solver(game, settings)
    quicker = "engine:time=10s" if game.compiles else "alphabeta:depth=8"
    with notify_if_slow(f"Still searching. To stop short of the end, try --with {quicker}."):
        return solver(position)


def solve_batch(game: Game[Any], path: Path, settings: PositionSettings) -> list[BatchSolution]:
    """Solve the position after each line's moves. Every line is checked before any search."""
    if settings.moves is not None or settings.position is not None:
        raise SpecError("--batch gives the positions, so leave out --moves and --position.")
    require_whole_tree(game, "This search")
    lines = list(_positions_in(path, game))
    if not lines:
        raise SpecError(f"{path} holds no moves. Write one position's moves on each line.")
    solver = _solver(game, settings)
    solutions = (BatchSolution(moves=moves, **vars(solver(position))) for position, moves in lines)
    return collect(solutions, "Solving", len(lines), "positions")


def _solver(game: Game[Any], settings: PositionSettings) -> Callable[[Position], Solution]:
    agent = built_in(settings.searcher) if settings.searcher else None
    if isinstance(agent, EngineAgent):
        from plyground_agents.analysis.engine_solving import EngineSolver  # Loads NumPy.

        if settings.symmetry or settings.order != Order.GIVEN:
            raise SpecError("The engine orders moves itself: leave out --order and --symmetry.")
        with notify_if_slow(COMPILING, seconds=2):
            return EngineSolver(game, agent).solve
    problem = problem_of(game, settings)
    return lambda position: solving.solve(replace(problem, position=position))


def _positions_in(path: Path, game: Game[Any]) -> Iterator[tuple[Position, list[str]]]:
    for number, line in entries_in(read_text(path)):
        # Test sets put a known score after moves that are run together.
        scored = re.fullmatch(r"(\S{3,})\s+[-+]?\d{1,2}", line)
        moves = scored[1] if scored and has_short_moves(game) else line
        try:
            position, texts = played(game, game.start(), moves)
            require_unfinished(position)
        except SpecError as error:
            raise SpecError(f"{path}, line {number}: {error}") from None
        yield position, texts
