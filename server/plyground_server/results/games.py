"""Descriptions of the games that can be played."""

import contextlib
from dataclasses import asdict, dataclass
from typing import Any

from plyground_games import Game, SpecError, load_game
from plyground_games.catalogue import GAMES, built_in_rules, game_names


@dataclass(frozen=True)
class GameDescription:
    """A game with its default parameters."""

    name: str
    summary: str
    opening_plies: int
    chance: bool
    hidden_information: bool
    zero_sum: bool
    min_utility: float
    max_utility: float
    max_moves: int
    positions_recur: bool
    seats: int
    simultaneous: bool
    removes_forfeiters: bool
    parameters: dict[str, str]

    def __repr__(self) -> str:
        return f"<Game {self.name}: {self.summary}>"


def describe_games() -> list[GameDescription]:
    """The games that load on this machine, by name."""
    games = [built_in_rules(name)() for name in GAMES]
    for name in set(game_names()) - set(GAMES):
        with contextlib.suppress(SpecError):
            games.append(load_game(name))
    return sorted(map(_describe, games), key=lambda game: game.name)


def _describe(game: Game[Any]) -> GameDescription:
    traits = asdict(game.traits)
    traits |= {key: float(traits[key]) for key in ("min_utility", "max_utility")}
    parameters = {key: str(value) for key, value in sorted(asdict(game).items())}
    return GameDescription(
        game.name, game.summary, game.opening_plies, parameters=parameters, **traits
    )
