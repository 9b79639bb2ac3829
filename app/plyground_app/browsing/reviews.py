"""Grades a match's moves as `plyground review` does. This runs in a worker process."""

from dataclasses import dataclass
from functools import lru_cache

from plyground_agents.analysis.reviewing import Grade, Reviewer
from plyground_games import load_game


@dataclass(frozen=True)
class GradedMove:
    ply: int
    grade: Grade
    best_move: str
    loss: float
    exact: bool


@dataclass(frozen=True)
class Review:
    search: str
    turning_point: int | None
    """The ply at which the result turned."""
    moves: list[GradedMove]


def review(
    game: str, moves: list[str], opening_plies: int, utilities: tuple[float, float]
) -> Review:
    reviewer = _reviewer(game)
    graded = reviewer.review(moves, opening_plies)
    return Review(
        search=reviewer.agent,
        turning_point=reviewer.turning_point(graded, utilities),
        moves=[GradedMove(m.ply, m.grade, m.best_move, m.loss, m.is_exact) for m in graded],
    )


@lru_cache(maxsize=1)
def _reviewer(game: str) -> Reviewer:
    return Reviewer(load_game(game))
