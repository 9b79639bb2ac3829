"""Reviews of matches for visitors, who wait in one queue."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from async_lru import alru_cache

from plyground_app.analysis.conclusions import MISTAKES
from plyground_app.analysis.grading import Review, grade_moves
from plyground_app.analysis.settings import SOLVE_SECONDS
from plyground_app.browsing import limits
from plyground_app.browsing.boards import better_moves
from plyground_app.browsing.workers import WorkerPool
from plyground_common.errors import WrongState
from plyground_games import load_game
from plyground_server.results.matches import Match


@dataclass(frozen=True)
class DrawnReview:
    review: Review
    better_moves: dict[int, str]  # The SVG to add to the board, by the ply of each mistake.


class Reviews:
    def __init__(self, find_match: Callable[[int], Awaitable[Match]]) -> None:
        self._find_match = find_match
        self._pool = WorkerPool(limits.REVIEW_PROCESSES)
        self._queue: list[tuple[int, bool]] = []  # Those that are running come first.
        # Callers share a review that is under way, which is cancelled once they have all left.
        self.get = alru_cache(256)(self._get)

    def ahead_of(self, id: int, is_deeper: bool) -> int:
        """How many reviews this one waits behind. 0 if it is running, or is not in the queue."""
        place = self._queue.index((id, is_deeper)) if (id, is_deeper) in self._queue else 0
        return place if place >= limits.REVIEW_PROCESSES else 0

    def close(self) -> None:
        self._pool.close()

    async def _get(self, id: int, is_deeper: bool) -> DrawnReview:
        match = await self._find_match(id)
        if match.result is None:
            raise WrongState(f"Match {id} is still in play. It can be reviewed once it is over.")
        self._queue.append((id, is_deeper))
        try:
            return await self._pool.run(limits.REVIEW_SECONDS, _review, match, is_deeper)
        finally:
            self._queue.remove((id, is_deeper))


def _review(match: Match, is_deeper: bool) -> DrawnReview:
    game = load_game(match.game)
    review = grade_moves(game, match, limits.DEEPER_SOLVE_SECONDS if is_deeper else SOLVE_SECONDS)
    best = {
        move.ply: move.best_move
        for move in review.moves
        if move.grade in MISTAKES or move.ply == review.turning_point
    }
    return DrawnReview(review, better_moves(game, match.moves, best))
