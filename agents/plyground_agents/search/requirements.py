"""Refuses a game whose seats a search cannot handle."""

from typing import Any

from plyground_games import Game, SpecError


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


def require_two_in_turn(game: Game[Any], subject: str) -> None:
    """Refuse any game but one of two seats that take turns."""
    require_turns(game, subject)
    if game.traits.seats > 2:
        raise SpecError(
            f"{subject} needs a game of two seats, and {game} has {game.traits.seats}. "
            "`solve` and `tree` take more seats, as do the agents maxn, alphabeta and mcts."
        )
