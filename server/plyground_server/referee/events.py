"""The events that the referee sends to an agent. `agents.proto` describes their fields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from plyground_common.errors import Refusal
from plyground_games import Mover
from plyground_games.match_rules import Prompt
from plyground_games.outcomes import Outcome
from plyground_server.settings import TournamentSettings


@dataclass(slots=True)
class Welcome:
    name: str
    version: str
    tournament_ids: Sequence[int]
    notes: Sequence[str] = ()


@dataclass(slots=True)
class MatchStart:
    match_id: int
    seat: Mover
    agents: Sequence[str]
    seed: int
    resumed: bool
    settings: TournamentSettings
    has_limits: bool  # Whether the limits on CPU and memory apply to this agent.


@dataclass(slots=True)
class Turn:
    match_id: int
    prompt: Prompt
    new_moves: Sequence[str]
    new_movers: Sequence[Mover]
    earlier_move_count: int
    seconds_left: float
    match_seconds_left: float  # Infinite if there is no match clock.


@dataclass(slots=True)
class MatchEnd:
    match_id: int
    outcome: Outcome | None = None  # None if the attempt was void.
    new_moves: Sequence[str] = ()
    earlier_move_count: int = 0
    private_detail: str = ""
    new_movers: Sequence[Mover] = ()


Event = Welcome | MatchStart | Turn | MatchEnd


class TurnTooLarge(Exception):
    """A turn does not fit in a frame."""


class Connection(Protocol):
    """The referee's end of one stream to an agent."""

    def send(self, event: Event) -> None:
        """Queue an event without waiting. Raises `TurnTooLarge`."""

    def close(self, refusal: Refusal | None = None) -> None:
        """End the stream after the queued events, with `refusal` as its status."""
