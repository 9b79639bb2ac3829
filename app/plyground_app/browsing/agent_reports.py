"""The facts on an agent's page: its opponents, forfeits, time use and versions."""

from dataclasses import dataclass
from statistics import fmean

from sqlalchemy.orm import Session

from plyground_games import Mover
from plyground_games.outcomes import Reason
from plyground_server.queries.matches import MatchFilter, read_latest_matches
from plyground_server.queries.versions import VersionEntry
from plyground_server.results.cross_tables import HeadToHead
from plyground_server.results.matches import Usage
from plyground_server.results.standings import Standing
from plyground_server.store import tournaments

_TIMED_MATCHES = 500


@dataclass(frozen=True)
class TimeUse:
    matches: int
    """How many of the agent's latest matches these figures cover."""
    moves: int
    mean_seconds: float | None
    slowest_move_seconds: float | None
    allowed_seconds: float | None
    """The limit for one move."""
    mean_cpu_seconds: float | None
    """The mean CPU time that the agent used in a match."""
    peak_memory_bytes: int | None


@dataclass(frozen=True)
class AgentReport:
    standing: Standing
    opponents: list[HeadToHead]
    forfeits: dict[Reason, int]
    time: TimeUse
    versions: list[VersionEntry]
    """The agent's latest entries in tournaments."""


def read_time_use(session: Session, tournament_id: int, version_id: int) -> TimeUse:
    filters = MatchFilter(version_id)
    matches, _ = read_latest_matches(session, tournament_id, filters, 0, _TIMED_MATCHES)
    seconds, usages = list[float](), list[Usage]()
    for match in matches:
        for index, seat in enumerate(match.seats):  # A reference may fill several seats.
            if seat.version_id == version_id:
                moves = match.move_details[match.opening_plies : seat.left_at]
                seconds += [move.seconds for move in moves if move.seat == Mover(index).word]
                usages.append(match.usage[index])
    cpu = [usage.cpu_seconds for usage in usages if usage.cpu_seconds is not None]
    memory = [usage.peak_memory_bytes for usage in usages if usage.peak_memory_bytes]
    return TimeUse(
        matches=len(matches),
        moves=len(seconds),
        mean_seconds=fmean(seconds) if seconds else None,
        slowest_move_seconds=max(seconds, default=None),
        allowed_seconds=tournaments.find(session, tournament_id).settings["move_time"],
        mean_cpu_seconds=fmean(cpu) if cpu else None,
        peak_memory_bytes=max(memory, default=None),
    )
