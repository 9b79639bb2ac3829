"""Grades the moves of one match, for `review` and for the pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from plyground_agents.analysis.reviewing import GradedMove, Reviewer
from plyground_app.events import COMPILING, notify_if_slow
from plyground_games import Game


@dataclass(frozen=True)
class Review:
    search: str
    turning_point: int | None
    """The ply at which the result turned."""
    decided_by_opening: bool
    """Whether the opening gave one seat a proven win."""
    moves: Sequence[GradedMove]


def grade_moves(
    game: Game[Any],
    moves: Sequence[str],
    opening_plies: int,
    utilities: Sequence[float],
    search: str | None = None,
    advance: Callable[[int], None] | None = None,
) -> Review:
    reviewer = reviewer_for(game, search)
    graded = reviewer.review(moves, opening_plies, advance)
    is_decided = opening_plies > 0 and reviewer.was_decided(graded)
    return Review(reviewer.agent, reviewer.turning_point(graded, utilities), is_decided, graded)


@lru_cache(maxsize=1)
def reviewer_for(game: Game[Any], search: str | None) -> Reviewer:
    with notify_if_slow(COMPILING, seconds=2):
        return Reviewer(game, search)
