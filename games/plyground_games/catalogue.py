"""The games that can be named."""

from pathlib import Path
from typing import Any

from plyground_common.errors import SpecError, require_extra, unknown
from plyground_common.options import parse_options
from plyground_games.adapters.chess import Chess
from plyground_games.adapters.openspiel import OpenSpiel
from plyground_games.centipede import Centipede
from plyground_games.checkers import Checkers
from plyground_games.coins import Coins
from plyground_games.connect4 import ConnectFour
from plyground_games.game import Game
from plyground_games.kept_rules import RULES_OPTION, loaded_rulebooks
from plyground_games.othello import Othello
from plyground_games.pig import Pig
from plyground_games.tictactoe import TicTacToe
from plyground_games.trees.generated import RandomTree
from plyground_games.trees.typed import TypedTree

MAX_SPEC_LENGTH = 1000

GAMES: dict[str, type[Game[Any]]] = {
    Centipede.name: Centipede,
    Checkers.name: Checkers,
    Chess.name: Chess,
    Coins.name: Coins,
    ConnectFour.name: ConnectFour,
    Othello.name: Othello,
    Pig.name: Pig,
    RandomTree.name: RandomTree,
    TicTacToe.name: TicTacToe,
    TypedTree.name: TypedTree,
}


def load_game(spec: str) -> Game[Any]:
    """The game for `NAME[:key=value,…]`, such as `coins:n=9`. A spec never names a file."""
    name, _, options = spec.strip().partition(":")
    if len(spec) > MAX_SPEC_LENGTH and name != TypedTree.name:
        raise SpecError(f"A game's name and parameters may have {MAX_SPEC_LENGTH:,} characters.")
    if name == TypedTree.name and options:
        return TypedTree(options)
    if name == OpenSpiel.name:
        return OpenSpiel.named(options)
    if name == Chess.name:
        require_extra("Chess", "chess", "chess>=2,<3")
    if name in GAMES:
        return GAMES[name](**parse_options(name, GAMES[name], options))
    return _load_own(name, options)


def load_game_file(path: Path, options: str = "") -> Game[Any]:
    """Runs a user's Python file, whose game can be loaded by its spec from then on."""
    from plyground_games.own_games import keep_rules

    rules = keep_rules(path, {*GAMES, OpenSpiel.name})
    return rules(**parse_options(rules.name, rules, options))


def rules_files(game: Game[Any]) -> dict[str, str]:
    """The files that another process needs, in its data folder, to load the game by its spec."""
    rulebook = loaded_rulebooks.get(game.rules_hash)  # An installed package's rules have none.
    return {rulebook.path: rulebook.source} if rulebook else {}


def game_names() -> list[str]:
    from plyground_games.own_games import own_names

    return [*GAMES, *(name for name in own_names() if name not in GAMES)]


def _load_own(name: str, options: str) -> Game[Any]:
    # Looking for packages takes a while.
    from plyground_games.own_games import HOW_TO_GET_RULES, find_rules

    wanted = "".join(RULES_OPTION.findall(options))
    if rules := find_rules(name, wanted):
        return rules(**parse_options(name, rules, RULES_OPTION.sub("", options)))
    if wanted:
        raise SpecError(f"The rules of {name} are not known here. {HOW_TO_GET_RULES}")
    raise unknown("game", name, [*game_names(), "openspiel:NAME", "FILE.py"])
