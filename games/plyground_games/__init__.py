"""The rules of the games, and the interface that they share."""

from plyground_games.catalogue import GAMES, load_game, load_game_file
from plyground_games.game import SEATS, Bounds, Game, IllegalMove, Move, Mover, Position, Traits
from plyground_games.options import SpecError
from plyground_games.perft import perft

__all__ = [
    "GAMES",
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
    "perft",
]
