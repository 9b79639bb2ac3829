"""Words what a review found, claiming no more than was proven."""

from collections.abc import Sequence

from plyground_agents.analysis.reviewing import Grade, GradedMove
from plyground_agents.analysis.turning_points import WIN, Finding, result_of

MISTAKES = [Grade.INACCURACY, Grade.MISTAKE, Grade.BLUNDER]


def costliest_move(
    moves: Sequence[GradedMove], finding: Finding, utilities: Sequence[float]
) -> GradedMove | None:
    """The worst mistake of a seat that did not win, where no turning point is proven.

    A loss is never blamed on the move at which the proofs stop. That move's proven loss is set
    against estimates of the other moves, so it looks like a blunder even if every move lost.
    """
    if finding.turning_point:
        return None
    is_draw = utilities[0] == utilities[1]
    grades = MISTAKES
    if is_draw:
        grades = [Grade.BLUNDER]  # A proven draw often looks a little worse than an unsolved move.
    mistakes = [
        move
        for move in moves
        if move.grade in grades
        and utilities[move.mover] == min(utilities)
        and (finding.settled_by is None or move.ply <= finding.settled_by)
    ]
    worst = max(mistakes, key=lambda move: move.loss, default=None)
    if worst and worst.ply == finding.settled_by and not is_draw:
        return None
    return worst


def describe_finding(
    moves: Sequence[GradedMove], finding: Finding, utilities: Sequence[float], names: Sequence[str]
) -> str:
    """`names` has what to call each seat."""
    turning = next((move for move in moves if move.ply == finding.turning_point), None)
    if turning:
        return _describe_turning_point(turning, names[turning.mover])
    if finding.settled_by is None:
        return "No move is proven to have turned the result."

    is_draw = utilities[0] == utilities[1]
    loser = names[utilities.index(min(utilities))]
    if finding.settled_by >= moves[0].ply:
        result, whose = ("drawn", "") if is_draw else ("lost", f" for {loser}")
        return (
            f"With best play, the match was {result}{whose} by move {finding.settled_by} at the "
            f"latest. The position before that move is not solved, and may be {result} too."
        )
    if is_draw:
        return "No move turned the result: with best play, the match was a draw at every move."
    if finding.settled_by:
        return f"The opening decided the match: with best play, it was already lost for {loser}."
    return f"No move turned the result: with best play, {loser} loses this game from the start."


def describe_costliest(move: GradedMove, name: str) -> str:
    subject, verb = ("The", "was") if move.exact else ("By estimate, the", "looked")
    return (
        f"{subject} costliest mistake was move {move.ply}: {name} played {move.move}, "
        f"where {move.best_move} {verb} better."
    )


def _describe_turning_point(move: GradedMove, name: str) -> str:
    kept = "a draw" if move.exact else "at least a draw"
    if result_of(move.best_value) == WIN:
        kept = "a win"
    return (
        f"The result turned at move {move.ply}: {name} played {move.move}, "
        f"where {move.best_move} would have forced {kept}."
    )
