"""A match with what a page needs to draw it: the position after each move, and the clocks."""

import contextlib
from dataclasses import asdict, dataclass, fields
from typing import Any

from plyground_games import SEATS, Game, IllegalMove, Mover, Position, SpecError, Traits, load_game
from plyground_games.catalogue import GAMES
from plyground_games.move_lists import positions_along
from plyground_server.results.matches import Match


@dataclass(frozen=True)
class Frame:
    """A position, with what it takes to draw it."""

    mover: str
    """Who is to move: first, second, chance or nobody."""
    rows: list[str] | None = None
    """The rows of a board, from the top down."""
    state: str | None = None
    view: str | None = None
    legal: list[str] | None = None
    """The legal moves, in a built-in game that has no board."""


@dataclass(frozen=True)
class Clocks:
    """The time limits in seconds. 0 stands for no limit."""

    move: float = 0
    match: float = 0
    increment: float = 0
    thinking: float = 0
    """How long the mover of a live match has thought."""


@dataclass(frozen=True)
class Replay(Match):
    """A match, finished or in play. A game with hidden information has no moves until it ends."""

    plies: int
    """The number of moves made, hidden ones included."""
    frames: list[Frame]
    """The start, and the position after each move. Empty if the server cannot replay the match."""
    parameters: dict[str, Any]
    """The game's parameters."""
    utility_range: tuple[float, float]
    zero_sum: bool
    clocks: Clocks


def replay_of(match: Match, plies: int, clocks: Clocks) -> Replay:
    traits, parameters, frames = Traits(max_moves=0), {}, list[Frame]()
    with contextlib.suppress(SpecError, IllegalMove):  # The rules may be missing, or have changed.
        game = load_game(match.game)
        traits, parameters = game.traits, asdict(game)
        if match.result or not traits.hidden_information:
            frames = [frame_of(game, position) for position in positions_along(game, match.moves)]
    return Replay(
        **{field.name: getattr(match, field.name) for field in fields(Match)},
        plies=plies,
        frames=frames,
        parameters=parameters,
        utility_range=(traits.min_utility, traits.max_utility),
        zero_sum=traits.zero_sum,
        clocks=clocks,
    )


def frame_of(game: Game[Any], position: Position) -> Frame:
    mover = position.mover().name.lower()
    if game.name in GAMES and hasattr(position, "rows"):
        return Frame(mover, rows=position.rows())
    view = game.view(position, Mover.FIRST)
    if game.traits.hidden_information:
        view = "\n\n".join(f"{s.name.capitalize()}:\n{game.view(position, s)}" for s in SEATS)
    if game.name not in GAMES:  # Only built-in games are drawn, and another's state could be long.
        return Frame(mover, view=view)
    legal = list(game.moves_by_text(position))
    return Frame(mover, state=game.state(position), view=view, legal=legal)
