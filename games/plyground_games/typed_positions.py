"""Reads a position that a person typed, as a state or as a list of moves."""

from typing import Any

from plyground_common.errors import SpecError
from plyground_games.game import Game, IllegalMove
from plyground_games.position import Position


def restored(game: Game[Any], state: str) -> Position:
    try:
        position: Position = game.restore(state.strip())
    except ValueError as error:
        raise SpecError(f"{state!r} is not a position of {game}. {error}") from None
    return position


def played(game: Game[Any], position: Position, text: str) -> tuple[Position, list[str]]:
    """Return the position after the typed moves, and the moves as the game writes them."""
    texts: list[str] = []
    try:
        for move in game.parse_moves(position, text):
            texts += game.texts_of(position, move)
            position = position.play(move)
    except IllegalMove as error:
        raise SpecError(f"Move {len(texts) + 1}: {error}") from None
    return position, texts
