"""The games that can be named."""

from typing import Any

from plyground_games.centipede import Centipede
from plyground_games.checkers import Checkers
from plyground_games.coins import Coins
from plyground_games.connect4 import ConnectFour
from plyground_games.game import Game
from plyground_games.options import SpecError, parse_options, unknown
from plyground_games.othello import Othello
from plyground_games.pig import Pig
from plyground_games.tictactoe import TicTacToe
from plyground_games.trees.generated import RandomTree
from plyground_games.trees.typed import TypedTree

MAX_SPEC_LENGTH = 1000

GAMES: dict[str, type[Game[Any]]] = {
    Centipede.name: Centipede,
    Checkers.name: Checkers,
    Coins.name: Coins,
    ConnectFour.name: ConnectFour,
    Othello.name: Othello,
    Pig.name: Pig,
    RandomTree.name: RandomTree,
    TicTacToe.name: TicTacToe,
    TypedTree.name: TypedTree,
}


def load_game(spec: str) -> Game[Any]:
    """The game for `NAME[:key=value,…]`, such as `coins:n=9`. It never opens a file."""
    name, _, options = spec.strip().partition(":")
    if len(spec) > MAX_SPEC_LENGTH and name != TypedTree.name:
        raise SpecError(f"A game's name and parameters may have {MAX_SPEC_LENGTH:,} characters.")
    if name not in GAMES:
        raise unknown("game", name, GAMES)
    if name == TypedTree.name and options:
        return TypedTree(options)
    return GAMES[name](**parse_options(name, GAMES[name], options))
