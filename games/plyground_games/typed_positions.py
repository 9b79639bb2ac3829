"""Positions as people type them: a state, or a list of moves."""

import re
from collections.abc import Iterator
from typing import Any

from plyground_common.errors import SpecError
from plyground_games.game import Game, IllegalMove, Move, Position
from plyground_games.othello import PASS, Othello

_OTHELLO_MOVE = re.compile(r"[a-h][1-8]|pass|.+")


def restored(game: Game[Any], state: str) -> Position:
    try:
        position: Position = game.restore(state.strip())
    except ValueError as error:
        raise SpecError(f"{state!r} is no position of {game}. {error}") from None
    return position


def played(game: Game[Any], position: Position, text: str) -> tuple[Position, list[str]]:
    """Returns where the moves lead, and each one's text."""
    texts: list[str] = []
    try:
        for move in typed_moves(game, position, text):
            texts.append(game.move_text(position, move))
            position = position.play(move)
    except IllegalMove as error:
        raise SpecError(f"Move {len(texts) + 1}: {error}") from None
    return position, texts


def typed_moves(game: Game[Any], position: Position, text: str) -> Iterator[Move]:
    """Yields the moves that a text plays from a position, or raises `IllegalMove`."""
    for word in _split_moves(game, text):
        # Othello's transcripts leave out passes, which are forced.
        if isinstance(game, Othello) and word != "pass" and list(position.moves()) == [PASS]:
            yield PASS
            position = position.play(PASS)
        move = game.parse_move(position, word)
        yield move
        position = position.play(move)


def _split_moves(game: Game[Any], text: str) -> list[str]:
    words = re.findall(r"[^\s,;\"']+", text)
    if isinstance(game, Othello):
        return [move for word in words for move in _OTHELLO_MOVE.findall(word.lower())]
    is_run_together = words and len(words[0]) > 1 and has_short_moves(game)
    return list("".join(words)) if is_run_together else words


def has_short_moves(game: Game[Any]) -> bool:
    """Moves of one character may be run together."""
    start = game.start()
    return all(len(game.move_text(start, move)) == 1 for move in start.moves())
