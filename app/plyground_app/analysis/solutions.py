"""Solves one position, or each position in a file."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from plyground_agents.analysis import solving
from plyground_agents.analysis.orders import Order
from plyground_agents.analysis.problem import require_unfinished
from plyground_agents.analysis.solution import AgentSolution, Solution
from plyground_agents.analysis.watched import finite
from plyground_agents.builtin import built_in
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.engine.availability import require_numba
from plyground_agents.search.requirements import require_whole_tree
from plyground_app.analysis.problems import Start, names_own_agent, problem_of, start_of
from plyground_app.analysis.settings import PositionSettings
from plyground_app.compiling import showing_compilation
from plyground_app.events import collect, notify, notify_if_slow
from plyground_common.text_files import entries_in, read_text
from plyground_common.wording import tidy
from plyground_games import Game, Position, SpecError
from plyground_games.game import has_short_moves
from plyground_games.typed_positions import played


@dataclass(kw_only=True)
class BatchSolution(Solution):
    moves: list[str]  # The moves that lead to the position.


@dataclass(kw_only=True)
class BatchAgentSolution(AgentSolution):
    moves: list[str]


def solve(game: Game[Any], settings: PositionSettings) -> Solution | AgentSolution:
    """Find a position's value and every best move, or what a user's agent makes of it."""
    require_whole_tree(game, "This search")
    start = start_of(game, settings)
    if names_own_agent(settings):
        (solution,) = _agent_solutions(game, settings, [start])
        return solution
    solver = _solver(game, settings)
    quicker = "alphabeta:depth=8" if EngineAgent().refusal(game) else "engine:time=10s"
    with notify_if_slow(f"Still searching. To stop short of the end, try --with {quicker}."):
        return solver(start.position)


def solve_batch(
    game: Game[Any], path: Path, settings: PositionSettings
) -> list[BatchSolution] | list[BatchAgentSolution]:
    """Solve the position after each line's moves. Every line is checked before any search."""
    if settings.moves is not None or settings.position is not None:
        raise SpecError("--batch gives the positions, so leave out --moves and --position.")
    require_whole_tree(game, "This search")
    lines = list(_positions_in(path, game))
    if not lines:
        raise SpecError(f"{path} holds no moves. Write one position's moves on each line.")
    if names_own_agent(settings):
        pairs = zip(lines, _agent_solutions(game, settings, lines), strict=True)
        answers = (BatchAgentSolution(moves=line.moves, **vars(found)) for line, found in pairs)
        return collect(answers, "Solving", len(lines), "positions")
    solver = _solver(game, settings)
    solutions = (BatchSolution(moves=line.moves, **vars(solver(line.position))) for line in lines)
    return collect(solutions, "Solving", len(lines), "positions")


def _agent_solutions(
    game: Game[Any], settings: PositionSettings, starts: list[Start]
) -> Iterator[AgentSolution]:
    from plyground_app.analysis.own_agents import OwnAgent  # Loads the code that launches agents.

    agent, notes = OwnAgent(game, settings), list[str]()
    for search in agent.searches(starts):
        value, counts = finite(search.report.value), search.counts()
        notes += search.notes if search.root.children else [agent.unseen]
        yield AgentSolution(
            move=search.move,
            value=None if value is None else tidy(value),
            depth=search.report.depth or None,
            **counts if search.root.children else dict.fromkeys(counts, 0),
        )
    for note, times in Counter(notes).items():
        notify(note if len(starts) == 1 else f"In {times} of {len(starts)} positions: {note}")


def _solver(game: Game[Any], settings: PositionSettings) -> Callable[[Position], Solution]:
    agent = built_in(settings.searcher) if settings.searcher else None
    if isinstance(agent, EngineAgent):
        require_numba()
        from plyground_agents.analysis.engine_solving import EngineSolver  # Loads NumPy.

        if settings.symmetry or settings.order != Order.GIVEN:
            raise SpecError("The engine orders moves itself: leave out --order and --symmetry.")
        with showing_compilation(game):
            return EngineSolver(game, agent).solve
    problem = problem_of(game, settings)
    return lambda position: solving.solve(replace(problem, position=position))


def _positions_in(path: Path, game: Game[Any]) -> Iterator[Start]:
    for number, line in entries_in(read_text(path)):
        # Test sets put a known score after moves that are run together.
        scored = re.fullmatch(r"(\S{3,})\s+[-+]?\d{1,2}", line)
        moves = scored[1] if scored and has_short_moves(game) else line
        try:
            position, texts = played(game, game.start(), moves)
            require_unfinished(position)
        except SpecError as error:
            raise SpecError(f"{path}, line {number}: {error}") from None
        yield Start(position, texts)
