"""Refuses a game whose seats a search cannot handle."""

from typing import Any

from plyground_games import Game, SpecError
from plyground_games.judged import require_listed_moves


def seats_refusal(game: Game[Any], max_seats: int = 2) -> str | None:
    """The reason why an agent that needs seats to take turns cannot play the game, if any."""
    if game.traits.simultaneous:
        return "it needs the seats to take turns (try mcts)"
    if game.traits.seats > max_seats:
        return "it plays only games of two seats (try maxn or alphabeta)"
    return None


def require_turns(game: Game[Any], subject: str) -> None:
    """Refuse a game in which seats move at once. `subject` begins the error's sentence."""
    if game.traits.simultaneous:
        agents = "random" if game.traits.hidden_information else "mcts or random"
        raise SpecError(
            f"{subject} needs the seats to take turns, and in {game} they move at once. "
            f"To study that game, play matches with {agents}."
        )


def require_whole_tree(game: Game[Any], subject: str) -> None:
    """Refuse a game unless one seat moves at a time, and every legal move is listed."""
    require_turns(game, subject)
    require_listed_moves(game, subject)


def require_two_in_turn(game: Game[Any], subject: str) -> None:
    """Refuse any game but one of two seats that take turns."""
    require_whole_tree(game, subject)
    if game.traits.seats > 2:
        raise SpecError(
            f"{subject} needs a game of two seats, and {game} has {game.traits.seats}. "
            "`solve` and `tree` take more seats, as do the agents maxn, alphabeta and mcts."
        )
