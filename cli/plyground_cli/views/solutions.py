"""Prints the results of `solve`."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from plyground_agents.analysis.solution import AgentSolution, Solution
from plyground_agents.search.tree import NO_EVALUATION, has_evaluation
from plyground_app.analysis.solutions import BatchAgentSolution, BatchSolution
from plyground_cli.output import Format, show_result
from plyground_common.documents import Table
from plyground_common.wording import count, number
from plyground_games import Game, Mover, Position

_HEADINGS = [">Value", ">Score", "Exact", "Best moves", ">Nodes"]
_AGENT_HEADINGS = ["Move", ">Value", ">Depth", ">Nodes", ">Leaves", ">Cuts"]


def show_solution(
    game: Game[Any], position: Position, solution: Solution | AgentSolution, format: Format
) -> None:
    if isinstance(solution, AgentSolution):
        table = Table(_AGENT_HEADINGS, [_agent_cells(solution)])
        description = _agent_description(game, position, solution)
    else:
        table = Table(_HEADINGS, [_cells(solution)])
        description = _description(game, position, solution)
    show_result(format, description if format is Format.TABLE else [table], solution, [solution])


def show_batch(solutions: Sequence[BatchSolution | BatchAgentSolution], format: Format) -> None:
    rows = []
    for solution in solutions:
        separator = "" if all(len(move) == 1 for move in solution.moves) else " "
        cells = _cells(solution) if isinstance(solution, Solution) else _agent_cells(solution)
        rows.append([separator.join(solution.moves), *cells])
    headings = _HEADINGS if isinstance(solutions[0], Solution) else _AGENT_HEADINGS
    columns = ["moves", *(field.name for field in fields(solutions[0]) if field.name != "moves")]
    show_result(format, [Table(["Moves", *headings], rows)], solutions, columns=columns)


def _agent_cells(solution: AgentSolution) -> list[str]:
    value = "" if solution.value is None else number(solution.value)
    work = [f"{amount:,}" for amount in (solution.nodes, solution.leaves, solution.cuts)]
    return [solution.move, value, str(solution.depth or ""), *work]


def _agent_description(
    game: Game[Any], position: Position, solution: AgentSolution
) -> Iterator[str]:
    seat = position.mover()
    lines = {
        "Move": f"{solution.move}, for the {seat.word} seat",
        "Value": "" if solution.value is None else f"{number(solution.value)}, as it reported",
        "Depth": f"{solution.depth}, as it reported" if solution.depth else "",
        "Work": _work(solution) if solution.nodes else "",
    }
    yield game.view(position, seat) + "\n"
    yield from _titled(lines)


def _work(solution: Solution | AgentSolution) -> str:
    nodes, leaves = count(solution.nodes, "node"), count(solution.leaves, "leaf", "leaves")
    return f"{nodes}, {leaves}, {count(solution.cuts, 'cut')}"


def _titled(lines: dict[str, str]) -> Iterator[str]:
    return (f"{title + ':':<12}{text}" for title, text in lines.items() if text)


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
    lines = {
        "Value": value,
        "Score" if solution.exact else "Evaluation": score,
        "Utilities": ", ".join(map(number, solution.utilities or [])),
        "Best moves": " ".join(solution.best_moves) + within,
        "Line": " ".join(solution.line),
        "Work": f"{_work(solution)}, {solution.seconds:.3f} s",
    }
    yield game.view(position, seat) + "\n"
    yield from _titled(lines)
    if game.traits.seats > 2 and not solution.utilities:
        yield f"The search is paranoid: it takes every other seat to play against the {seat.word}."
    if not solution.exact and not has_evaluation(game):
        yield NO_EVALUATION
