from pathlib import Path
from typing import Annotated

from plyground_app.analysis.settings import PositionSettings
from plyground_app.inputs.game_files import open_game
from plyground_cli.options import GameArgument, Rows, option
from plyground_cli.output import Format


def solve(
    *,
    game: GameArgument,
    settings: PositionSettings,
    batch: Annotated[Path | None, option("FILE", "Solve each line, a list of moves.")] = None,
    format: Rows = Format.TABLE,
) -> None:
    """Find a position's value and every best move.

    It searches to the end of the game, or to the limit in --with.

    Example: plyground solve tictactoe --moves "b2 b1"
    """
    from plyground_app.analysis import solutions
    from plyground_app.analysis.problems import position_of
    from plyground_cli.views.solutions import show_batch, show_solution

    rules = open_game(game)
    if batch:
        show_batch(solutions.solve_batch(rules, batch, settings), format)
    else:
        solution = solutions.solve(rules, settings)
        show_solution(rules, position_of(rules, settings), solution, format)
