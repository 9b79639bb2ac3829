"""Follows finished matches by their rules, within a limit of time."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from plyground_games import Game, Mover
from plyground_games.move_lists import plies_along
from plyground_games.outcomes import Outcome, PlayedMove
from plyground_server.records import Attempt


class Seated(NamedTuple):
    """A match that was played to its end, from the side of one seat."""

    attempt: Attempt
    outcome: Outcome
    seat: Mover

    @property
    def utility(self) -> float:
        return self.outcome.utilities[self.seat]

    def own_moves(self) -> Iterator[tuple[int, PlayedMove]]:
        """Yield the moves that the seat's agent chose, each with its index in the match."""
        for ply, move in enumerate(self.attempt.moves):
            if move.mover is self.seat and ply >= self.attempt.opening_plies:
                yield ply, move


class OwnTurn(NamedTuple):
    ply: int
    move: PlayedMove
    before: Any
    after: Any


class OutOfTime(Exception):
    """The time for replaying is spent."""


class Replayer:
    def __init__(self, game: Game[Any], seconds: float) -> None:
        self.game = game
        self._deadline = time.monotonic() + seconds

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime

    def turns_of(self, match: Seated) -> Iterator[OwnTurn]:
        """Yield the turns in which the seat moved alone."""
        own = dict(match.own_moves())
        before = self.game.start()
        texts = (move.text for move in match.attempt.moves)
        for ply, played in enumerate(plies_along(self.game, texts)):
            self.check_time()
            if ply in own and before.mover() is match.seat:
                yield OwnTurn(ply, own[ply], before, played.position)
            before = played.position
