"""Prints the results of `solve`."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from plyground_agents.analysis.solution import Solution
from plyground_agents.search.tree import NO_EVALUATION, has_evaluation
from plyground_app.analysis.solutions import BatchSolution
from plyground_cli.output import Format, show_result
from plyground_common.documents import Table
from plyground_common.wording import count, number
from plyground_games import Game, Mover, Position

_HEADINGS = [">Value", ">Score", "Exact", "Best moves", ">Nodes"]


def show_solution(game: Game[Any], position: Position, solution: Solution, format: Format) -> None:
    table = Table(_HEADINGS, [_cells(solution)])
    document = _description(game, position, solution) if format is Format.TABLE else [table]
    show_result(format, document, solution, [solution])


def show_batch(solutions: Sequence[BatchSolution], format: Format) -> None:
    rows = []
    for solution in solutions:
        separator = "" if all(len(move) == 1 for move in solution.moves) else " "
        rows.append([separator.join(solution.moves), *_cells(solution)])
    columns = ["moves", *(field.name for field in fields(Solution))]
    show_result(format, [Table(["Moves", *_HEADINGS], rows)], solutions, columns=columns)


def _cells(solution: Solution) -> list[str]:
    score = number(solution.score)
    if solution.exact and not solution.score_exact:
        score = ("≥" if solution.value > 0 else "≤") + score
    exact, best_moves = "yes" if solution.exact else "no", " ".join(solution.best_moves)
    return [number(solution.value), score, exact, best_moves, f"{solution.nodes:,}"]


def _description(game: Game[Any], position: Position, solution: Solution) -> Iterator[str]:
    is_chance = not position.mover().is_seat
    seat = Mover.FIRST if is_chance else position.mover()
    value = f"{number(solution.value)} for the {seat.name.lower()} seat"
    value += "; chance is to move" if is_chance else ", which is to move"
    if not solution.exact:
        value += f" (an estimate, from depth {solution.depth})"
    is_bound = solution.exact and not solution.score_exact and solution.value != 0
    within = f" (within depth {solution.depth})" if is_bound else ""
    score = number(solution.score) + within if solution.score != solution.value else ""
    work = [count(solution.nodes, "node"), count(solution.leaves, "leaf", "leaves")]
    lines = {
        "Value": value,
        "Score" if solution.exact else "Evaluation": score,
        "Utilities": ", ".join(map(number, solution.utilities or [])),
        "Best moves": " ".join(solution.best_moves) + within,
        "Line": " ".join(solution.line),
        "Work": f"{', '.join(work)}, {count(solution.cuts, 'cut')}, {solution.seconds:.3f} s",
    }
    yield game.view(position, seat) + "\n"
    yield from (f"{title + ':':<12}{text}" for title, text in lines.items() if text)
    if game.traits.seats > 2 and not solution.utilities:
        yield f"The search is paranoid: it takes every other seat to play against the {seat.word}."
    if not solution.exact and not has_evaluation(game):
        yield NO_EVALUATION
