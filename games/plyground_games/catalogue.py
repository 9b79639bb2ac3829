"""The games that can be named."""

from typing import Any

from plyground_games.coins import Coins
from plyground_games.connect4 import ConnectFour
from plyground_games.game import Game
from plyground_games.options import parse_options, unknown
from plyground_games.pig import Pig
from plyground_games.tictactoe import TicTacToe

GAMES: dict[str, type[Game[Any]]] = {
    Coins.name: Coins,
    ConnectFour.name: ConnectFour,
    Pig.name: Pig,
    TicTacToe.name: TicTacToe,
}


def load_game(spec: str) -> Game[Any]:
    """The game for `NAME[:key=value,…]`, such as `coins:n=9`."""
    name, _, options = spec.strip().partition(":")
    if name not in GAMES:
        raise unknown("game", name, GAMES)
    return GAMES[name](**parse_options(name, GAMES[name], options))
