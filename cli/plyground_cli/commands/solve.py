from pathlib import Path
from typing import Annotated

from plyground_cli.game_files import open_game
from plyground_cli.options import GameArgument, PositionOptions, Rows, option
from plyground_cli.output import Format


def solve(
    *,
    game: GameArgument,
    where: PositionOptions,
    batch: Annotated[Path | None, option(None, "FILE", "Solve each line, a list of moves.")] = None,
    format: Rows = Format.TABLE,
) -> None:
    """Find a position's value and every best move.

    It searches to the end of the game, or to the limit in --with.

    Example: plyground solve tictactoe --moves "b2 b1"
    """
    from plyground_agents import analysis
    from plyground_cli.questions import question_of, questions_in
    from plyground_cli.views.progress import progress, say_if_slow
    from plyground_cli.views.solutions import show_solution, show_solutions

    rules = open_game(game)
    if not batch:
        question = question_of(rules, where)
        with say_if_slow(
            "Still searching. To stop short of the end, try --with alphabeta:depth=8."
        ):
            solution = analysis.solve(question)
        show_solution(question, solution, format)
        return
    questions, solutions = questions_in(batch, rules, where), []
    with progress("Solving", len(questions), "positions") as advance:
        for moves, question in questions:
            solutions.append((moves, analysis.solve(question)))
            advance(1)
    show_solutions(solutions, format)
