"""Finds the OpenSpiel game that equals one of ours, and OpenSpiel's number for each move."""

from collections.abc import Callable
from typing import Any, NamedTuple

from plyground_games import Game, SpecError
from plyground_games.adapters.openspiel import OpenSpiel
from plyground_games.connect4 import ConnectFour
from plyground_games.othello import Othello
from plyground_games.tictactoe import TicTacToe


class Equivalent(NamedTuple):
    game: OpenSpiel
    action_of: Callable[[str], int]  # Takes the text of a move in our game.


def equivalent_of(game: Game[Any] | None) -> Equivalent:
    match game:
        case OpenSpiel():
            return Equivalent(game, action_in)
        case ConnectFour(width=width, height=height):
            equal = OpenSpiel("connect_four", (("columns", width), ("rows", height)))
            return Equivalent(equal, lambda text: int(text) - 1)
        case TicTacToe(size=size):
            larger = OpenSpiel("mnk", (("k", size), ("m", size), ("n", size)))
            equal = OpenSpiel("tic_tac_toe") if size == 3 else larger
            return Equivalent(equal, lambda text: (size - int(text[1])) * size + _column(text))
        case Othello():
            return Equivalent(OpenSpiel("othello"), _othello_action)
    raise SpecError("An OpenSpiel bot plays only openspiel:NAME, connect4, tictactoe and othello.")


def action_in(text: str) -> int:
    """Read the number that begins the text of a move in an `openspiel:` game."""
    return int(text.partition(":")[0])


def _othello_action(text: str) -> int:
    return 64 if text == "pass" else (int(text[1]) - 1) * 8 + _column(text)


def _column(square: str) -> int:
    return ord(square[0]) - ord("a")
