"""Grades the moves of one match, for `review` and for the pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from plyground_agents.analysis.reviewing import GradedMove, Reviewer
from plyground_app.analysis.conclusions import costliest_move, describe_costliest, describe_finding
from plyground_app.compiling import showing_compilation
from plyground_app.events import warn
from plyground_games import Game
from plyground_server.results.matches import Match


@dataclass(frozen=True)
class Review:
    search: str
    turning_point: int | None
    """The ply of the last move that is proven to have given up a better result than was got."""
    settled_by: int | None
    """A ply after which best play is proven always to give the result that was got."""
    decided_by_opening: bool
    """Whether the loser was lost after the opening, and at every move since."""
    costliest_move: int | None
    """The ply of the worst mistake, if there is no turning point. Its grade may be estimated."""
    out_of_time: bool
    """Whether the solver was stopped, so that more time may prove more."""
    conclusion: str
    """These findings, in words."""
    moves: Sequence[GradedMove]


def grade_moves(
    game: Game[Any],
    match: Match,
    seconds: float,
    search: str | None = None,
    advance: Callable[[int], None] | None = None,
) -> Review:
    """The solver has `seconds`."""
    utilities, opening = match.utilities, match.opening_plies
    assert utilities
    names = [match.first_name, match.second_name]
    reviewer = reviewer_for(game, search)
    moves, finding = reviewer.review_and_solve(match.moves, opening, utilities, seconds, advance)
    sentences = [describe_finding(moves, finding, utilities, names)]
    costliest = costliest_move(moves, finding, utilities)
    if costliest:
        sentences.append(describe_costliest(costliest, names[costliest.mover]))
    is_draw = utilities[0] == utilities[1]
    return Review(
        search=reviewer.agent,
        turning_point=finding.turning_point,
        settled_by=finding.settled_by,
        decided_by_opening=opening > 0 and finding.settled_by == opening and not is_draw,
        costliest_move=costliest.ply if costliest else None,
        out_of_time=finding.out_of_time,
        conclusion=" ".join(sentences),
        moves=moves,
    )


@lru_cache(maxsize=1)
def reviewer_for(game: Game[Any], search: str | None) -> Reviewer:
    with showing_compilation(game):
        reviewer = Reviewer(game, search)
    if reviewer.engine_problem:
        warn(f"Grading by {reviewer.agent}, which sees less far. {reviewer.engine_problem}")
    return reviewer
