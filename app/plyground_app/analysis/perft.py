"""Counts a game's move sequences, to check its rules against published counts."""

from dataclasses import dataclass
from typing import Any

from plyground_games import Game
from plyground_games.judged import require_listed_moves
from plyground_games.perft import perft


@dataclass(frozen=True)
class Perft:
    game: str
    depth: int
    nodes: int


def count_sequences(game: Game[Any], depth: int) -> Perft:
    require_listed_moves(game, "Counting")
    return Perft(game.spec, depth, perft(game.start(), depth, game.traits.seats))
