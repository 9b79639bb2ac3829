"""Reviews of lost Connect Four matches, judged by BitBully's solver and its opening book."""

import functools
import itertools
import random
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bitbully import bitbully_core
from bitbully_databases import BitBullyDatabases

from benchmarks.figures import Figure
from plyground_agents.analysis.reviewing import GradedMove, Reviewer
from plyground_agents.analysis.turning_points import DRAW, LOSS, Finding, result_of
from plyground_agents.practice import PlayedMatch, play_match
from plyground_app.analysis.settings import SOLVE_SECONDS
from plyground_games import load_game
from plyground_server.schedule.seeds import Seed

MATCHES = 200
_SECONDS = 10
_GAME = load_game("connect4")
_OPENING = _GAME.opening_plies
_WEAKER = ["random", "mcts:nodes=200", *(f"alphabeta:depth={depth}" for depth in (2, 3, 4))]
_STRONGER = ["alphabeta:depth=4", "alphabeta:depth=5", "engine:depth=8", "engine:nodes=200000"]


class _Trial(NamedTuple):
    is_contradicted: bool
    is_exact: bool  # Whether the turning point, or that there is none, was proven.
    is_finished: bool  # Whether the best move there was solved too, as a win or only a draw.
    seconds: float


def measure() -> Iterator[Figure]:
    reviewer = Reviewer(_GAME)
    trials = [_try(reviewer, match) for match in itertools.islice(_lost_matches(), MATCHES)]
    wrong = sum(trial.is_contradicted for trial in trials)
    yield Figure("Reviews that contradict BitBully", f"{wrong} of {MATCHES}", "none", not wrong)
    share = statistics.fmean(trial.is_exact and trial.seconds <= _SECONDS for trial in trials)
    yield Figure(f"Exact within {_SECONDS} s", f"{share:.1%}", "at least 90%", share >= 0.9)
    finished = statistics.fmean(trial.is_finished for trial in trials)
    yield Figure("With the best move solved too", f"{finished:.1%}")
    times = [trial.seconds for trial in trials]
    median, longest = statistics.median(times), max(times)
    yield Figure("A review's time", f"{median:.1f} s at the median, and {longest:.1f} s at most")


def _lost_matches() -> Iterator[PlayedMatch]:
    """Every match that is not drawn is taken, whichever agent lost it."""
    seed = Seed.from_text("review")
    for round in itertools.count(1):
        rng = random.Random(round)
        agents = [rng.choice(_WEAKER), rng.choice(_STRONGER)]
        rng.shuffle(agents)
        opening = [str(move) for move in seed.opening(_GAME, round, _OPENING)]
        match = play_match(_GAME, *agents, opening=opening, seed=round, move_time=600)
        if match.winner is not None:
            yield match


def _try(reviewer: Reviewer, match: PlayedMatch) -> _Trial:
    began = time.perf_counter()
    graded, found = reviewer.review_and_solve(match.moves, _OPENING, match.utilities, SOLVE_SECONDS)
    seconds = time.perf_counter() - began
    settled_by = _settled_by(match)
    is_true = _is_true(found, settled_by) and all(
        _is_graded_truly(match.moves, move, found) for move in graded
    )
    is_exact = is_true and (found.turning_point is not None or found.settled_by == _OPENING)
    return _Trial(not is_true, is_exact, not found.out_of_time, seconds)


def _settled_by(match: PlayedMatch) -> int:
    """The loser's last move from a position that was not lost, or else the opening's last."""
    for ply in range(len(match.moves) - 1, _OPENING, -2):
        if _result_after("".join(match.moves[: ply - 1])) != LOSS:
            return ply
    return _OPENING


def _is_true(found: Finding, settled_by: int) -> bool:
    if found.turning_point:
        return found.turning_point == settled_by
    if found.settled_by == _OPENING:
        return settled_by == _OPENING
    return found.settled_by is None or found.settled_by >= settled_by


def _is_graded_truly(moves: Sequence[str], move: GradedMove, found: Finding) -> bool:
    """Check each grade that is called exact, and the move that is named at the turning point."""
    before = "".join(moves[: move.ply - 1])
    if not move.exact:
        return move.ply != found.turning_point or -_result_after(before + move.best_move) >= DRAW
    return (
        move.value == -_result_after(before + move.move)
        and move.best_value == -_result_after(before + move.best_move)
        and move.best_value == _result_after(before)
    )


@functools.cache
def _result_after(moves: str) -> int:
    """The result for the seat that is to move."""
    board = bitbully_core.BoardCore()
    board.setBoard([int(move) - 1 for move in moves])
    if board.hasWin():
        return LOSS
    if not board.movesLeft():
        return DRAW
    return result_of(_bitbully().mtdf(board, 0))


@functools.cache
def _bitbully() -> bitbully_core.BitBullyCore:
    return bitbully_core.BitBullyCore(Path(BitBullyDatabases.get_database_path("12-ply-dist")))
