"""The rules of the games, and the interface that they share."""

from plyground_common.errors import SpecError
from plyground_games.catalogue import load_game, load_game_file
from plyground_games.game import Game, IllegalMove
from plyground_games.judged import JudgedGame
from plyground_games.pictures.parts import Piece
from plyground_games.pictures.picture import Picture
from plyground_games.position import FORFEIT, Move, Position
from plyground_games.seats import SEATS, Mover
from plyground_games.traits import Bounds, Traits

__all__ = [
    "FORFEIT",
    "SEATS",
    "Bounds",
    "Game",
    "IllegalMove",
    "JudgedGame",
    "Move",
    "Mover",
    "Picture",
    "Piece",
    "Position",
    "SpecError",
    "Traits",
    "load_game",
    "load_game_file",
]
