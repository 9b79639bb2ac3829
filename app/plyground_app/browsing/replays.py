"""A match with what a page needs to draw it: the position after each move, and the clocks."""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields, replace
from functools import lru_cache
from typing import Any

from plyground_games import Game, IllegalMove, Mover, Position, SpecError, Traits, load_game
from plyground_games.catalogue import GAMES
from plyground_games.move_lists import positions_along
from plyground_games.pictures import spectator_view
from plyground_games.position import movers_of
from plyground_server.results.matches import Match

_MATCHES_KEPT = 64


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
            frames = _frames_of(game.spec, match.id).along(match.moves)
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


class _Frames:
    """The frames of one match. A live match is asked for at each move, and rules may be slow."""

    def __init__(self, game: Game[Any]) -> None:
        self._game = game
        self._lock = threading.Lock()
        self._start_again()

    def along(self, moves: list[str]) -> list[Frame]:
        """Run the rules only for the moves that an earlier call did not have."""
        with self._lock:
            if self._moves != moves[: len(self._moves)]:
                self._start_again()
            self._moves += moves[len(self._moves) :]
            try:
                while len(self._frames) <= len(moves):
                    self._frames.append(frame_of(self._game, next(self._positions)))
            except BaseException:
                self._start_again()
                raise
            return list(self._frames)

    def _start_again(self) -> None:
        self._moves: list[str] = []
        self._frames: list[Frame] = []
        self._positions: Iterator[Position] = positions_along(self._game, self._moves)


@lru_cache(maxsize=_MATCHES_KEPT)
def _frames_of(game: str, match_id: int) -> _Frames:
    return _Frames(load_game(game))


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
