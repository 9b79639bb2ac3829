"""Follows a stored match by its rules, as one seat saw it."""

from typing import NamedTuple

from plyground_games import IllegalMove, Mover, SpecError, load_game
from plyground_games.move_lists import plies_along
from plyground_server.results.matches import Match


class Step(NamedTuple):
    """One move, or all those that were made at once. Moves are indexes into the match's."""

    moves: range
    seen: list[int]  # Those of the moves that the seat was shown.


def steps_of(match: Match, seat: Mover) -> list[Step] | None:
    """None if the rules on this machine are missing, or cannot follow the match."""
    try:
        game = load_game(match.game)
        plies = list(plies_along(game, match.moves))
    except (SpecError, IllegalMove):
        return None
    steps, position, start = [], game.start(), 0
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
        steps.append(Step(range(start, end), seen))
        position, start = plies[end - 1].position, end
    return steps
