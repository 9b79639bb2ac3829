"""Draws random openings, and skips those from which a seat can force a quick win.

The search is bounded by positions and never by time, so a seed gives the same openings on every
machine. A change to what is drawn or skipped would stop stored tournaments from verifying, so it
needs a new `Seeding`.
"""

import random
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from plyground_games import Game, Move, Mover, Position
from plyground_games.position import movers_of, moves_of

# Of Connect Four's openings, a search of five plies skips hardly more, at nine times the cost.
_PLIES_SEARCHED = 3
# This keeps wide games and slow rules cheap. Connect Four's four-ply openings need about 120.
_MOST_POSITIONS = 200
_MOST_DRAWS = 10


class Opening(NamedTuple):
    moves: list[Move]
    position: Position  # After the moves.


def random_opening(game: Game[Any], plies: int, rng: random.Random) -> Opening:
    """Draw an opening. It stops early before a chance move, or the end of the game."""
    position = game.start()
    opening: list[Move] = []
    while len(opening) < plies and (seats := movers_of(position)):
        if position.mover() is Mover.SEVERAL:
            draws = [{s: rng.choice(moves_of(position, s)) for s in seats} for _ in range(20)]
            tried = tuple(map(game.traits.joint_move, draws))  # All of them could be too many.
        elif game.lists_moves:
            tried = tuple(position.moves())
        else:
            tried = tuple(game.random_move(position, seats[0], rng) for _ in range(3))
        moves = _not_ending(game.spec, position, tried)
        if not moves:
            break
        opening.append(rng.choice(moves))
        position = position.play(opening[-1])
    return Opening(opening, position)


def undecided_opening(game: Game[Any], plies: int, rng: random.Random) -> Opening:
    """Draw until an opening is not shown to be decided. If every draw is, return the first."""
    first = random_opening(game, plies, rng)
    # A proof needs every legal reply. Where a game is not zero-sum, a win may not be the aim.
    if not (first.moves and game.lists_moves and game.traits.zero_sum):
        return first
    others = (random_opening(game, plies, rng) for _ in range(_MOST_DRAWS - 1))
    for opening in chain([first], others):
        if not _is_decided(game.spec, opening.position, game.traits.all_seats):
            return opening
    return first


@lru_cache(maxsize=1024)  # Openings pass through the same few positions.
def _not_ending(game: str, position: Position, moves: tuple[Move, ...]) -> list[Move]:
    """The moves after which play goes on. `game` keeps two games' equal positions apart."""
    return [move for move in moves if position.play(move).mover() is not Mover.NOBODY]


@lru_cache(maxsize=2048)  # Connect Four has 1,120 positions after four plies.
def _is_decided(game: str, position: Position, seats: tuple[Mover, ...]) -> bool:
    """Whether a seat is shown to force a win. `game` keeps two games' equal positions apart."""
    search = _WinSearch()
    # Shorter wins are looked for first, since a wide game uses up the positions at a low depth.
    depths = range(1, _PLIES_SEARCHED + 1)
    return any(search.forces_win(position, seat, depth) for depth in depths for seat in seats)


class _WinSearch:
    """Looks for forced wins, until it has generated `_MOST_POSITIONS` positions in all."""

    def __init__(self) -> None:
        self._positions_left = _MOST_POSITIONS

    def forces_win(self, position: Position, seat: Mover, depth: int) -> bool:
        """Whether the seat can win alone within `depth` plies, whatever the other seats play.

        A line is not followed through chance, or through moves that are made at once.
        """
        mover = position.mover()
        if mover is Mover.NOBODY:
            return _is_sole_winner(seat, position.utilities())
        if depth == 0 or not mover.is_seat:
            return False
        wins = (self._wins_after(position, move, seat, depth) for move in position.moves())
        return any(wins) if mover is seat else all(wins)

    def _wins_after(self, position: Position, move: Move, seat: Mover, depth: int) -> bool:
        if self._positions_left == 0:
            return False
        self._positions_left -= 1
        return self.forces_win(position.play(move), seat, depth - 1)


def _is_sole_winner(seat: Mover, utilities: tuple[float, ...]) -> bool:
    return sum(utility >= utilities[seat] for utility in utilities) == 1
