"""Counts move sequences, the usual check of a game's rules."""

from collections.abc import Sequence
from itertools import product

from plyground_games.position import Move, Position, movers_of, moves_of
from plyground_games.seats import ALL_SEATS, Mover


def perft(position: Position, depth: int, seats: int = 2) -> int:
    """Count the sequences of exactly `depth` moves, including chance's. A joint move is one."""
    if depth == 0:
        return 1
    moves = _moves(position, seats)
    if depth == 1:
        return len(moves)
    return sum(perft(position.play(move), depth - 1, seats) for move in moves)


def _moves(position: Position, seats: int) -> Sequence[Move]:
    mover = position.mover()
    if mover is not Mover.SEVERAL:
        return () if mover is Mover.NOBODY else position.moves()
    movers = movers_of(position)
    choices = (moves_of(position, s) if s in movers else [None] for s in ALL_SEATS[:seats])
    return list(product(*choices))
