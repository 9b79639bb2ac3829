"""The rules of the games, and the interface that they share."""

from plyground_common.errors import SpecError
from plyground_games.catalogue import load_game, load_game_file
from plyground_games.game import SEATS, Bounds, Game, IllegalMove, Move, Mover, Position, Traits

__all__ = [
    "SEATS",
    "Bounds",
    "Game",
    "IllegalMove",
    "Move",
    "Mover",
    "Position",
    "SpecError",
    "Traits",
    "load_game",
    "load_game_file",
]
