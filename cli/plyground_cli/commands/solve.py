from pathlib import Path
from typing import Annotated

from plyground_app.analysis.settings import PositionSettings
from plyground_app.inputs.game_files import open_game
from plyground_cli.options import GameArgument, Rows, option
from plyground_cli.output import Format


def solve(
    *,
    game: GameArgument,
    where: PositionSettings,
    batch: Annotated[Path | None, option("FILE", "Solve each line, a list of moves.")] = None,
    format: Rows = Format.TABLE,
) -> None:
    """Find a position's value and every best move.

    It searches to the end of the game, or to the limit in --with.

    Example: plyground solve tictactoe --moves "b2 b1"
    """
    from plyground_app.analysis.questions import position_of, positions_in, solver_for
    from plyground_app.events import notify_if_slow, progress
    from plyground_cli.views.solutions import show_solution, show_solutions

    rules = open_game(game)
    if not batch:
        position, solver = position_of(rules, where), solver_for(rules, where)
        quicker = "engine:time=10s" if rules.compiles else "alphabeta:depth=8"
        with notify_if_slow(f"Still searching. To stop short of the end, try --with {quicker}."):
            solution = solver(position)
        show_solution(rules, position, solution, format)
        return
    positions, solver, solutions = positions_in(batch, rules, where), solver_for(rules, where), []
    with progress("Solving", len(positions), "positions") as advance:
        for moves, position in positions:
            solutions.append((moves, solver(position)))
            advance(1)
    show_solutions(solutions, format)
