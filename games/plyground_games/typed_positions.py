"""Positions as people type them: a state, or a list of moves."""

import re
from typing import Any

from plyground_games.errors import SpecError
from plyground_games.game import Game, IllegalMove, Position


def restored(game: Game[Any], state: str) -> Position:
    try:
        position: Position = game.restore(state.strip())
    except ValueError as error:
        raise SpecError(f"{state!r} is no position of {game}. {error}") from None
    return position


def played(game: Game[Any], position: Position, text: str) -> tuple[Position, list[str]]:
    """Where the moves lead, and each one's text."""
    words = split_moves(game, text)
    for place, word in enumerate(words, 1):
        try:
            position = position.play(game.parse_move(position, word))
        except IllegalMove as error:
            raise SpecError(f"Move {place}: {error}") from None
    return position, words


def split_moves(game: Game[Any], text: str) -> list[str]:
    words = re.findall(r"[^\s,;\"']+", text)
    is_run_together = words and len(words[0]) > 1 and has_short_moves(game)
    return list("".join(words)) if is_run_together else words


def has_short_moves(game: Game[Any]) -> bool:
    """Moves of one character may be run together."""
    start = game.start()
    return all(len(game.move_text(start, move)) == 1 for move in start.moves())
