"""Keeps an agent out of games that have more seats than its `max_seats`."""

from typing import Any

from plyground_games import Game, SpecError
from plyground_games.seats import MAX_SEATS

KNOWS_SEATS = "--seats"  # Tells a runner that its `stdio:` program gave max_seats.
IN_ITS_CLASS = "write `max_seats = {}` in its class"


def checked_max_seats(value: object) -> int:
    if not isinstance(value, int) or not 2 <= value <= MAX_SEATS:
        raise SpecError(f"max_seats must be a whole number from 2 to {MAX_SEATS}, not {value!r}.")
    return value


def seats_refusal(game: Game[Any], max_seats: int, remedy: str) -> str | None:
    """Say why an agent cannot be seated, if it cannot. `remedy` has {} for the game's seats."""
    seats = game.traits.seats
    if seats <= max_seats:
        return None
    return (
        f"the game has {seats} seats, and the agent has not said that it understands more than "
        f"{max_seats}. If it does, {remedy.format(seats)}"
    )
