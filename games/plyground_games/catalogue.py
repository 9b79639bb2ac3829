"""Loads a game by its name."""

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
from plyground_games.dilemma import Dilemma
from plyground_games.game import Game
from plyground_games.kept_rules import loaded_rulebooks
from plyground_games.othello import Othello
from plyground_games.pig import Pig
from plyground_games.tictactoe import TicTacToe
from plyground_games.trees.generated import RandomTree
from plyground_games.trees.typed import TypedTree
from plyground_games.tron import Tron

MAX_SPEC_LENGTH = 1000

_SMALL_GAMES: list[type[Game[Any]]] = [Centipede, Coins, Dilemma, Pig, RandomTree, TypedTree]
_BOARD_GAMES: list[type[Game[Any]]] = [Checkers, Chess, ConnectFour, Othello, TicTacToe, Tron]
GAMES = {
    game.name: game for game in sorted(_SMALL_GAMES + _BOARD_GAMES, key=lambda game: game.name)
}


def load_game(spec: str) -> Game[Any]:
    """Load the game for `NAME[:key=value,…]`, such as `coins:n=9`. A spec never names a file."""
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
    from plyground_games.own_games import load_own_game  # It is slow to import.

    if (game := load_own_game(name, options)) is not None:
        return game
    raise unknown("game", name, [*game_names(), "openspiel:NAME", "FILE.py", "FOLDER"])


def load_game_file(path: Path, options: str = "") -> Game[Any]:
    """Run a user's file or folder, and return its game, which `load_game` then knows."""
    from plyground_games.own_games import keep_rules

    rules = keep_rules(path, {*GAMES, OpenSpiel.name})
    return rules(**parse_options(rules.name, rules, options))


def rules_files(game: Game[Any]) -> dict[str, bytes]:
    """Return the files that another process needs in its data folder to load the game."""
    rulebook = loaded_rulebooks.get(game.rules_hash)  # None for built-in and installed games.
    return rulebook.copies() if rulebook else {}


def share_rules(game: Game[Any] | None) -> None:
    """Let the agent that this process is about to load import the modules of a game's rules."""
    rulebook = loaded_rulebooks.get(game.rules_hash) if game else None
    if rulebook and rulebook.files:
        from plyground_games.rulebooks.sharing import share

        share(rulebook)


def shared_modules(game: Game[Any]) -> set[str]:
    """Return the paths of the modules that `share_rules` makes importable."""
    from plyground_games.rulebooks.sharing import shared_paths

    rulebook = loaded_rulebooks.get(game.rules_hash)
    return shared_paths(rulebook) if rulebook else set()


def is_reserved(name: str) -> bool:
    """Whether a name is that of a built-in or an installed game."""
    from plyground_games.rulebooks.installed import entry_points

    return name in GAMES or name == OpenSpiel.name or name in entry_points()


def game_names() -> list[str]:
    from plyground_games.own_games import own_names

    return [*GAMES, *(name for name in own_names() if name not in GAMES)]
