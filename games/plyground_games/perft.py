"""Counts move sequences, the usual check of a game's rules."""

from plyground_games.position import Position


def perft(position: Position, depth: int) -> int:
    """Count the sequences of exactly `depth` moves, including chance's."""
    if depth == 0:
        return 1
    if depth == 1:
        return len(position.moves())
    return sum(perft(position.play(move), depth - 1) for move in position.moves())
