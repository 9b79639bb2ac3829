"""Parses a stored opening, which is its moves' texts joined by spaces."""

from typing import Any

from plyground_games.game import Game, IllegalMove, Move, Mover, Position


def opening_moves(game: Game[Any], opening: str) -> tuple[list[Move], list[str]]:
    """Return an opening's moves, and their texts as the game writes them."""
    position, moves, texts = game.start(), [], []
    for text in opening.split():
        move = game.parse_move(position, text)
        moves.append(move)
        texts.append(game.move_text(position, move))
        position = position.play(move)
    check_unfinished(position)
    return moves, texts


def check_unfinished(position: Position) -> None:
    if position.mover() is Mover.NOBODY:
        raise IllegalMove("The game is over after that opening.")
