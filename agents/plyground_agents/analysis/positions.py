"""Positions as people type them: a state, or a list of moves."""

import re
from typing import Any

from plyground_games import Game, IllegalMove, Position, SpecError


def restored(game: Game[Any], state: str) -> Position:
    try:
        position: Position = game.restore(state.strip())
    except ValueError as error:
        raise SpecError(f"{state!r} is no position of {game.label}. {error}") from None
    return position


def played(game: Game[Any], position: Position, text: str) -> tuple[Position, list[str]]:
    """Where the moves lead, and each one's text."""
    words = re.findall(r"[^\s,;\"']+", text)
    if words and len(words[0]) > 1 and has_short_moves(game):
        words = list("".join(words))
    for place, word in enumerate(words, 1):
        try:
            position = position.play(game.parse_move(position, word))
        except IllegalMove as error:
            raise SpecError(f"Move {place}: {error}") from None
    return position, words


def has_short_moves(game: Game[Any]) -> bool:
    """Moves of one character may be run together."""
    start = game.start()
    return all(len(game.move_text(start, move)) == 1 for move in start.moves())
