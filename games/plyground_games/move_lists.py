"""Follows a list of moves' texts, as a match or an opening stores them.

Where several seats move at once, the list has a text for each of them, in the order of the seats.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from plyground_games.game import Game, IllegalMove
from plyground_games.position import FORFEIT, Move, Position
from plyground_games.seats import Mover


class Ply(NamedTuple):
    text: str  # As the game writes the move.
    mover: Mover
    move: Move
    position: Any  # After the move. Moves that are made at once take effect with the last of them.


def join_moves(texts: Sequence[str]) -> str:
    """Write moves on one line for a person: with spaces, or semicolons if any has a space."""
    has_spaces = any(" " in text for text in texts)
    return "; ".join(texts) if has_spaces else " ".join(texts)


def plies_along(game: Game[Any], texts: Iterable[str], start: Any = None) -> Iterator[Ply]:
    """Play the texts from a position, by default the game's start, or raise `IllegalMove`."""
    position, traits = game.start() if start is None else start, game.traits
    chosen: dict[Mover, Move] = {}
    for text in texts:
        mover = position.mover()
        seat = position.movers()[len(chosen)] if mover is Mover.SEVERAL else mover
        if text == FORFEIT and traits.removes_forfeiters and seat.is_seat:
            move, written = FORFEIT, text
        else:
            move = game.parse_move_of(position, seat, text)
            written = game.move_text(position, move)
        if mover is not Mover.SEVERAL:
            position = position.play(move)
        else:
            chosen[seat] = move
            if len(chosen) == len(position.movers()):
                position, chosen = position.play(traits.joint_move(chosen)), {}
        yield Ply(written, seat, move, position)


def positions_along(game: Game[Any], texts: Iterable[str]) -> Iterator[Any]:
    """Yield the game's start, and then the position after each of the texts."""
    yield game.start()
    for ply in plies_along(game, texts):
        yield ply.position


def opening_moves(game: Game[Any], opening: str) -> tuple[list[Move], list[str]]:
    """Return a stored opening's moves, and their texts as the game writes them."""
    position, moves, texts = game.start(), [], []
    words = iter(game.split_moves(opening))
    for word in words:
        move = game.read_move(position, word, words)
        moves.append(move)
        texts += game.texts_of(position, move)
        position = position.play(move)
    check_unfinished(position)
    return moves, texts


def check_unfinished(position: Position) -> None:
    if position.mover() is Mover.NOBODY:
        raise IllegalMove("The game is over after that opening.")
