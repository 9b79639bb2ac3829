"""Loads a game by its name."""

import pkgutil
from pathlib import Path
from typing import Any

from plyground_common.errors import SpecError, require_extra, unknown
from plyground_common.options import parse_options
from plyground_games.game import Game
from plyground_games.kept_rules import loaded_rulebooks

MAX_SPEC_LENGTH = 1000

# The class of each built-in game. Every agent's process loads one game, and imports no other.
GAMES = {
    "centipede": "plyground_games.centipede:Centipede",
    "checkers": "plyground_games.checkers:Checkers",
    "chess": "plyground_games.adapters.chess:Chess",
    "coins": "plyground_games.coins:Coins",
    "connect4": "plyground_games.connect4:ConnectFour",
    "dilemma": "plyground_games.dilemma:Dilemma",
    "othello": "plyground_games.othello:Othello",
    "pig": "plyground_games.pig:Pig",
    "random-tree": "plyground_games.trees.generated:RandomTree",
    "tictactoe": "plyground_games.tictactoe:TicTacToe",
    "tree": "plyground_games.trees.typed:TypedTree",
    "tron": "plyground_games.tron:Tron",
}


def built_in_rules(name: str) -> type[Game[Any]]:
    """Return the class of one of the `GAMES`."""
    rules: type[Game[Any]] = pkgutil.resolve_name(GAMES[name])
    return rules


def load_game(spec: str) -> Game[Any]:
    """Load the game for `NAME[:key=value,…]`, such as `coins:n=9`. A spec never names a file."""
    name, _, options = spec.strip().partition(":")
    if len(spec) > MAX_SPEC_LENGTH and name != "tree":
        raise SpecError(f"A game's name and parameters may have {MAX_SPEC_LENGTH:,} characters.")
    if name == "tree" and options:
        from plyground_games.trees.typed import TypedTree

        return TypedTree(options)
    if name == "openspiel":
        from plyground_games.adapters.openspiel import OpenSpiel

        return OpenSpiel.named(options)
    if name == "chess":
        require_extra("Chess", "chess", "chess>=2,<3")
    if name in GAMES:
        rules = built_in_rules(name)
        return rules(**parse_options(name, rules, options))
    from plyground_games.own_games import load_own_game  # It is slow to import.

    if (game := load_own_game(name, options)) is not None:
        return game
    raise unknown("game", name, [*game_names(), "openspiel:NAME", "FILE.py", "FOLDER"])


def load_game_file(path: Path, options: str = "") -> Game[Any]:
    """Run a user's file or folder, and return its game, which `load_game` then knows."""
    from plyground_games.own_games import keep_rules

    rules = keep_rules(path, {*GAMES, "openspiel"})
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

    return name in GAMES or name == "openspiel" or name in entry_points()


def game_names() -> list[str]:
    from plyground_games.own_games import own_names

    return [*GAMES, *(name for name in own_names() if name not in GAMES)]
