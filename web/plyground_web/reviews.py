"""A job for a worker: the grades that `plyground review` gives a match."""

from functools import lru_cache

from plyground_agents.analysis.reviewing import Reviewer
from plyground_games import load_game
from plyground_web import schemas


def review(match: schemas.Replay) -> schemas.Review:
    assert match.utilities
    reviewer = _reviewer(match.game)
    graded = reviewer.review([move.text for move in match.moves], match.opening_plies)
    return schemas.Review(
        search=reviewer.agent,
        turning_point=reviewer.turning_point(graded, match.utilities),
        moves=[
            schemas.GradedMove(
                ply=m.ply, grade=m.grade, best_move=m.best_move, loss=m.loss, exact=m.is_exact
            )
            for m in graded
        ],
    )


@lru_cache(maxsize=1)
def _reviewer(game: str) -> Reviewer:
    return Reviewer(load_game(game))
