"""A match with what a page needs to draw it: the position after each move, and the clocks."""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from plyground_app.browsing.boards import Board, board_of
from plyground_games import Game, IllegalMove, Mover, Position, SpecError, Traits, load_game
from plyground_games.catalogue import GAMES
from plyground_games.match_pictures import MatchPicture, spectator_view
from plyground_games.move_lists import Ply, plies_along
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


@dataclass(frozen=True)
class DrawnReplay(Replay):
    """A replay with what only the pages are sent."""

    board: Board
    ended_at: datetime | None = None


def replay_of(
    match: Match,
    plies: int,
    clocks: Clocks,
    follower: "Follower | None" = None,
    can_move: bool = False,
) -> DrawnReplay:
    """A person's match has its own `follower`, whose board they can click on if they `can_move`."""
    traits, parameters, frames = Traits(max_moves=0), {}, list[Frame]()
    lists_moves, board = True, board_of(None, len(match.seats))
    with contextlib.suppress(SpecError, IllegalMove):  # The rules may be missing, or have changed.
        game = load_game(match.game)
        traits, parameters, lists_moves = game.traits, asdict(game), game.lists_moves
        if match.result or not traits.hidden_information:
            follower = follower or _follower_of(game.spec, match.id)
            frames, board = follower.follow(match.moves, can_move)
    return DrawnReplay(
        **{field.name: getattr(match, field.name) for field in fields(Match)},
        plies=plies,
        frames=frames,
        parameters=parameters,
        utility_range=(traits.min_utility, traits.max_utility),
        zero_sum=traits.zero_sum,
        has_margins=traits.has_margins,
        reviewable=len(match.seats) == 2 and not traits.simultaneous and lists_moves,
        clocks=clocks,
        board=board,
    )


class Follower:
    """Draws one match. A live match is asked for at each move, and rules may be slow."""

    def __init__(self, game: Game[Any], seat: Mover | None = None) -> None:
        """The board faces the `seat`."""
        self._game = game
        self._seat = seat
        self._lock = threading.Lock()
        self._start_again()

    def follow(self, moves: list[str], can_move: bool) -> tuple[list[Frame], Board]:
        """Run the rules only for the moves that an earlier call did not have."""
        with self._lock:
            if self._moves != moves[: len(self._moves)]:
                self._start_again()
            self._moves += moves[len(self._moves) :]
            try:
                while len(self._frames) <= len(moves):
                    ply = next(self._plies)
                    self._frames.append(frame_of(self._game, ply.position))
                    self._picture.add(ply)
            except BaseException:
                self._start_again()
                raise
            to_move = self._seat if can_move else None
            return list(self._frames), board_of(self._picture, self._game.traits.seats, to_move)

    def _start_again(self) -> None:
        self._moves: list[str] = []
        self._frames = [frame_of(self._game, self._game.start())]
        self._picture = MatchPicture(self._game, self._seat)
        self._plies: Iterator[Ply] = plies_along(self._game, self._moves)


@lru_cache(maxsize=_MATCHES_KEPT)
def _follower_of(game: str, match_id: int) -> Follower:
    return Follower(load_game(game))


def frame_of(game: Game[Any], position: Position) -> Frame:
    is_joint = position.mover() is Mover.SEVERAL
    movers = [seat.word for seat in movers_of(position)] if is_joint else None
    frame = Frame(position.mover().word, movers=movers)
    if game.name in GAMES and hasattr(position, "rows"):
        return replace(frame, rows=position.rows())
    frame = replace(frame, view=spectator_view(game, position))
    if game.name not in GAMES:  # An own game's state could be long.
        return frame
    legal = None if is_joint else list(game.moves_by_text(position))
    return replace(frame, state=game.state(position), legal=legal)
