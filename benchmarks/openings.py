"""How many random openings are skipped as lost by force, and what the search for them costs."""

import time
from collections.abc import Iterator
from typing import Any

from benchmarks.figures import Figure
from plyground_games import Game, Move, load_game
from plyground_server.schedule.seeds import Seed, Seeding

_ROUNDS = {"connect4": 25_000, "othello": 1000, "checkers": 1000, "chess": 1000}
_FIRST_ROUNDS = 20  # These find hardly any position in the cache.


def measure() -> Iterator[Figure]:
    for name, rounds in _ROUNDS.items():
        game = load_game(name)
        unchecked, _ = _draw(game, Seeding.BY_MATCH, rounds)
        checked, seconds = _draw(game, Seeding.SHARED, rounds)
        skipped = sum(one != other for one, other in zip(unchecked, checked, strict=True))
        at_first = sum(seconds[:_FIRST_ROUNDS]) / _FIRST_ROUNDS
        yield Figure(
            f"{rounds:,} random openings of {game}",
            f"{skipped / rounds:.1%} skipped; {sum(seconds) / rounds * 1000:.2f} ms of CPU for "
            f"each, and {at_first * 1000:.2f} ms for each of the first {_FIRST_ROUNDS}",
        )


def _draw(game: Game[Any], seeding: Seeding, rounds: int) -> tuple[list[list[Move]], list[float]]:
    """Return each round's opening, and the CPU time that each took."""
    seed, openings, seconds = Seed(b"benchmark", seeding), [], []
    for round in range(1, rounds + 1):
        began = time.process_time()
        openings.append(seed.opening(game, round, game.opening_plies))
        seconds.append(time.process_time() - began)
    return openings, seconds
