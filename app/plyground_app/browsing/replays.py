"""A match with what a page needs to draw it: the position after each move, and the clocks."""

import contextlib
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from plyground_games import Game, IllegalMove, Mover, Position, SpecError, Traits, load_game
from plyground_games.catalogue import GAMES
from plyground_games.move_lists import positions_along
from plyground_games.pictures import spectator_view
from plyground_games.position import movers_of
from plyground_server.results.matches import Match


@dataclass(frozen=True)
class Frame:
    """A position, with what it takes to draw it."""

    mover: str
    """Who is to move: a seat, such as first, or else several, chance or nobody."""
    rows: list[str] | None = None
    """The rows of a board, from the top down."""
    state: str | None = None
    view: str | None = None
    legal: list[str] | None = None
    """The legal moves, in a built-in game that has no board."""
    movers: list[str] | None = None
    """The seats that move at once, if several do."""


@dataclass(frozen=True)
class Clocks:
    """The time limits in seconds. 0 stands for no limit."""

    move: float = 0
    match: float = 0
    increment: float = 0
    thinking: float = 0
    """How long this turn of a live match has lasted."""


@dataclass(frozen=True)
class Replay(Match):
    """A match, finished or in play. A game with hidden information has no moves until it ends."""

    plies: int
    """The number of moves made, hidden ones included."""
    frames: list[Frame]
    """The start, and the position after each move. Empty if the server cannot replay the match.

    Moves that are made at once take effect with the last of them.
    """
    parameters: dict[str, Any]
    """The game's parameters."""
    utility_range: tuple[float, float]
    zero_sum: bool
    has_margins: bool
    """Whether utilities say more than who was placed where."""
    reviewable: bool
    """Whether the game's matches can be reviewed."""
    clocks: Clocks


def replay_of(match: Match, plies: int, clocks: Clocks) -> Replay:
    traits, parameters, frames = Traits(max_moves=0), {}, list[Frame]()
    lists_moves = True
    with contextlib.suppress(SpecError, IllegalMove):  # The rules may be missing, or have changed.
        game = load_game(match.game)
        traits, parameters, lists_moves = game.traits, asdict(game), game.lists_moves
        if match.result or not traits.hidden_information:
            frames = [frame_of(game, position) for position in positions_along(game, match.moves)]
    return Replay(
        **{field.name: getattr(match, field.name) for field in fields(Match)},
        plies=plies,
        frames=frames,
        parameters=parameters,
        utility_range=(traits.min_utility, traits.max_utility),
        zero_sum=traits.zero_sum,
        has_margins=traits.has_margins,
        reviewable=len(match.seats) == 2 and not traits.simultaneous and lists_moves,
        clocks=clocks,
    )


def frame_of(game: Game[Any], position: Position) -> Frame:
    is_joint = position.mover() is Mover.SEVERAL
    movers = [seat.word for seat in movers_of(position)] if is_joint else None
    frame = Frame(position.mover().word, movers=movers)
    if game.name in GAMES and hasattr(position, "rows"):
        return replace(frame, rows=position.rows())
    frame = replace(frame, view=spectator_view(game, position))
    if game.name not in GAMES:  # Only built-in games are drawn, and another's state could be long.
        return frame
    legal = None if is_joint else list(game.moves_by_text(position))
    return replace(frame, state=game.state(position), legal=legal)
