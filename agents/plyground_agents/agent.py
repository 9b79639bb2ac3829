"""The `Agent` base class, and the values that its methods receive."""

import random
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal

from plyground_games import Game, JudgedGame, Move, Mover
from plyground_games.position import moves_of

# Who made a move, and its text. The mover is None in a game with hidden information.
SeenMove = tuple[Mover | None, str]


@dataclass(frozen=True)
class Report:
    """An agent's account of its search, which is stored with the move."""

    value: float | None = None  # The utility that the agent expects.
    depth: int = 0  # 100 stands for a search to the end of the game.
    nodes: int = 0
    cut_short: bool = False  # Whether the clock stopped the search before its own limit.


@dataclass(kw_only=True)
class Turn:
    """One request for a move."""

    game: Game[Any] | None  # None if the referee plays a game whose rules are not installed here.
    seat: Mover
    number: int  # Counts all seats' turns, from 1. Seats that move at once share a turn.
    view: str
    state: str
    move_texts: Sequence[str]  # Empty in a `JudgedGame`.
    history: Sequence[str]  # Every move so far that this seat may see, as text.
    seed: int
    deadline: float  # A time on the `time.monotonic` clock.
    match_time_left: float | None = None  # Seconds on the match clock, if there is one.
    increment: float = 0.0
    cpu_time_left: float | None = None  # Seconds for the rest of the match, if it is limited.
    new_moves: Sequence[SeenMove] = ()  # Those that the agent has not yet been told of.
    report: Report | None = field(default=None, init=False)  # For the agent to set.

    @property
    def time_left(self) -> float:
        """Seconds from now until the move must have reached the referee."""
        return self.deadline - time.monotonic()

    @cached_property
    def position(self) -> Any:
        if self.game is None or not self.state:
            raise LookupError("There is no position for this game here: read turn.view instead.")
        return self.game.restore(self.state)

    @cached_property
    def moves(self) -> Sequence[Move]:
        """The legal moves: values for `position.play`, or texts if there is no position."""
        return list(self._own_moves if self.game and self.state else self.move_texts)

    @cached_property
    def rng(self) -> random.Random:
        """A generator that the referee seeds, so that a seeded tournament repeats exactly."""
        return random.Random(self.seed << 32 | self.number)

    def text_of(self, choice: Move) -> str:
        """Return the text to send for an agent's choice. The referee rejects an illegal one."""
        if isinstance(self.game, JudgedGame):
            return self.game.text_of(choice)
        if self.game and self.state and not (type(choice) is str and choice in self.move_texts):
            for move in self._own_moves:  # Not `moves`, which the agent may have changed.
                if move == choice:
                    return self.game.move_text(self.position, move)
        return str(choice) if str(choice) in self.move_texts else str(choice).strip()

    @cached_property
    def _own_moves(self) -> Sequence[Move]:
        return tuple(moves_of(self.position, self.seat))


@dataclass(frozen=True, kw_only=True)
class MatchInfo:
    """What an agent is told before a match."""

    game: Game[Any] | None  # None if its rules are not installed here.
    game_spec: str  # With its parameters, such as "coins:n=9".
    seat: Mover
    opponent: str  # The agent in the next seat.
    seed: int
    agents: Sequence[str] = ()  # The name in each seat, this agent's own included.


@dataclass(frozen=True, kw_only=True)
class Ending:
    """What an agent is told after a match."""

    result: Literal["won", "drawn", "lost", "void"]  # "drawn" if it shares the first place.
    reason: str = ""  # Such as "rules" or "timeout": this seat's if it left, or else the match's.
    utility: float = 0.0
    place: int = 0  # From 1, or 0 if the match was void.
    history: Sequence[str] = ()
    new_moves: Sequence[SeenMove] = field(default=(), compare=False, repr=False)  # As in a `Turn`.


class Resign(Exception):
    """Raise this in `choose` to give up the match."""


class Agent(ABC):
    """A player. Each match gets a new instance."""

    games: ClassVar[Sequence[str]] = ()  # The names of the games that it plays. Empty for all.
    max_seats: ClassVar[int] = 2  # It is never seated in a game of more seats than this.

    def start(self, match: MatchInfo) -> None:  # noqa: B027
        """Prepare for a match. Only the start-up time limit is running."""

    @abstractmethod
    def choose(self, turn: Turn) -> Move:
        """Return one of `turn.moves`, or a move's text."""

    def on_move_played(self, seat: Any, move: Any) -> None:  # noqa: B027
        """Learn of each move in order, the agent's own included, before the next `choose` or `end`.

        `seat` is a `Mover`, or None in a game with hidden information. `move` is the move's text,
        or in a `JudgedGame`, what its `parse` gives.
        """

    def end(self, ending: Ending) -> None:  # noqa: B027
        """Learn the match's result. Skipped if the process was killed for breaking a limit."""
