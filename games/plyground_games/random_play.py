"""Plays turns for the checks of rules, alike for one seat, several seats and chance."""

import random
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from plyground_games.game import Game
from plyground_games.position import Move, movers_of
from plyground_games.seats import Mover

_MOVES_TRIED = 8  # For each seat, in each position.

T = TypeVar("T")


def choosers(position: Any) -> Sequence[Mover]:
    """Return the seats that move in an unfinished position, or else chance."""
    return movers_of(position) or (Mover.CHANCE,)


def play_turn(game: Game[Any], position: Any, chosen: Mapping[Mover, Move]) -> Any:
    """Return the position after a move by each of the `choosers`."""
    mover = position.mover()
    return position.play(
        game.traits.joint_move(chosen) if mover is Mover.SEVERAL else chosen[mover]
    )


def sample(moves: Sequence[T], rng: random.Random) -> list[T]:
    """Draw the few moves that a check tries."""
    return rng.sample(moves, min(len(moves), _MOVES_TRIED))
