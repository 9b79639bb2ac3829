"""What `solve` found."""

from collections.abc import Sequence
from typing import Any

from plyground_agents.analysis.question import NO_EVALUATION
from plyground_agents.analysis.solving import Solution
from plyground_agents.search.tree import has_evaluation
from plyground_cli.output import Format, show, show_csv, show_json, show_table
from plyground_common.wording import count, number, tidy
from plyground_games import SEATS, Game, Mover, Position


def show_solution(game: Game[Any], position: Position, solution: Solution, format: Format) -> None:
    if format is Format.JSON:
        show_json(_record(solution))
        return
    if format is Format.CSV:
        show_csv(list(record := _record(solution)), [record])
        return
    seat = position.mover() if position.mover() in SEATS else Mover.FIRST
    whose = f"for the {seat.name.lower()} seat"
    whose += ", which is to move" if position.mover() in SEATS else "; chance is to move"
    how = "" if solution.is_exact else f" (an estimate, from depth {solution.depth})"
    work = [count(solution.nodes, "node"), count(solution.leaves, "leaf", "leaves")]
    is_bound = solution.is_exact and not solution.is_whole and solution.value != 0
    within = f" (within depth {solution.depth})" * is_bound
    lines = {
        "Value": f"{number(solution.value)} {whose}{how}",
        "Score" if solution.is_exact else "Evaluation": solution.score != solution.value
        and number(solution.score) + within,
        "Utilities": solution.utilities and ", ".join(map(number, solution.utilities)),
        "Best moves": " ".join(solution.best_moves) + within,
        "Line": " ".join(solution.line),
        "Work": f"{', '.join(work)}, {count(solution.cuts, 'cut')}, {solution.seconds:.3f} s",
    }
    show(game.view(position, seat) + "\n")
    show("\n".join(f"{title + ':':<12}{text}" for title, text in lines.items() if text))
    if not solution.is_exact and not has_evaluation(game):
        show(NO_EVALUATION)


def show_solutions(solutions: Sequence[tuple[list[str], Solution]], format: Format) -> None:
    records = [{"moves": moves} | _record(solution) for moves, solution in solutions]
    if format is Format.JSON:
        show_json(records)
    elif format is Format.CSV:
        show_csv(list(records[0]), records)
    else:
        rows = [
            [
                ("" if all(len(move) == 1 for move in moves) else " ").join(moves),
                number(s.value),
                ("≥" if s.value > 0 else "≤") * (s.is_exact and not s.is_whole) + number(s.score),
                "yes" if s.is_exact else "no",
                " ".join(s.best_moves),
                f"{s.nodes:,}",
            ]
            for moves, s in solutions
        ]
        show_table(["Moves", ">Value", ">Score", "Exact", "Best moves", ">Nodes"], rows)


def _record(solution: Solution) -> dict[str, Any]:
    return {
        "value": tidy(solution.value),
        "score": tidy(solution.score),
        "exact": solution.is_exact,
        "score_exact": solution.is_whole,
        "utilities": solution.utilities and list(map(tidy, solution.utilities)),
        "best_moves": solution.best_moves,
        "line": solution.line,
        "depth": solution.depth,
        "nodes": solution.nodes,
        "leaves": solution.leaves,
        "cuts": solution.cuts,
        "seconds": round(solution.seconds, 6),
    }
