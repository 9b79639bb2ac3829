"""Follows a stored match by its rules, as one seat saw it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from plyground_games import Game, IllegalMove, Mover, SpecError, load_game
from plyground_games.move_lists import plies_along
from plyground_server.results.matches import Match


class Step(NamedTuple):
    """One move, or all those that were made at once. Moves are indexes into the match's."""

    moves: range
    seen: list[int]  # Those of the moves that the seat was shown.
    position: Any  # After the moves.


def steps_of(match: Match, seat: Mover) -> list[Step] | None:
    """None if the rules on this machine are missing, or cannot follow the match."""
    try:
        return list(steps_along(load_game(match.game), match.moves, seat))
    except (SpecError, IllegalMove):
        return None


def steps_along(game: Game[Any], texts: Sequence[str], seat: Mover) -> Iterator[Step]:
    """Play the texts from the game's start, or raise `IllegalMove`."""
    plies = list(plies_along(game, texts))
    position, start = game.start(), 0
    while start < len(plies):
        is_at_once = position.mover() is Mover.SEVERAL
        end = min(start + (len(position.movers()) if is_at_once else 1), len(plies))
        seen = [
            index
            for index, ply in enumerate(plies[start:end], start)
            if (is_at_once and ply.mover is seat)
            or not game.traits.hidden_information
            or game.shows_move(position, ply.move, seat)
        ]
        position = plies[end - 1].position
        yield Step(range(start, end), seen, position)
        start = end
