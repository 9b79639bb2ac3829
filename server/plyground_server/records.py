"""The facts that the referee produces and the store keeps."""

import enum
import hashlib
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from plyground_common.wording import listed
from plyground_games.outcomes import Outcome, PlayedMove, Void
from plyground_server.identity import Version

_ID = attrgetter("id")


class State(enum.StrEnum):
    """A tournament's state."""

    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    CANCELLED = "cancelled"

    @property
    def is_over(self) -> bool:
        return self in (State.FINISHED, State.CANCELLED)


class RankBy(enum.StrEnum):
    """What a leaderboard is ordered by."""

    ELO = "elo"
    UTILITY = "utility"


class ScheduleKind(enum.StrEnum):
    """How a tournament chooses its matches. With references, a round robin is a gauntlet."""

    ROUND_ROBIN = "round-robin"
    LADDER = "ladder"
    SWISS = "swiss"
    KNOCKOUT = "knockout"

    @property
    def has_stages(self) -> bool:
        """Whether it has a fixed field, which is ranked by the points of its rounds or ties."""
        return self in (ScheduleKind.SWISS, ScheduleKind.KNOCKOUT)


class UploadState(enum.StrEnum):
    QUEUED = "queued"
    UNPACKING = "unpacking"
    BUILDING = "building"
    CHECKING = "checking"
    ENTERED = "entered"
    FAILED = "failed"

    @property
    def is_final(self) -> bool:
        return self in (UploadState.ENTERED, UploadState.FAILED)


UNFINISHED = [state for state in UploadState if not state.is_final]


class Fixture(NamedTuple):
    """A match's place in a schedule."""

    round: int
    seated: tuple[Version, ...]  # The version in each seat.

    @property
    def lineup(self) -> tuple[int, ...]:
        """The id of the version in each seat."""
        return tuple(map(_ID, self.seated))

    def __str__(self) -> str:
        first, *others = (version.agent for version in self.seated)
        return f"{first} against {listed(others)}"


class ChosenGroup(NamedTuple):
    """A group that a schedule chose, from results, to play a rotation. One alone has a bye."""

    round: int
    seated: tuple[Version, ...]
    seconds: float = 0.0  # In a ladder: how long the tournament had been running.

    @property
    def lineup(self) -> tuple[int, ...]:
        return tuple(map(_ID, self.seated))


class StoredResult(NamedTuple):
    fixture: Fixture
    outcome: Outcome
    fingerprint: int = 0  # Only a comparison needs it.


@dataclass(frozen=True)
class Progress:
    """A tournament's field and what it has played, from which its schedule goes on."""

    entrants: Sequence[Version]  # In the order of their seeds, and then of their entry.
    retired: Set[Version] = frozenset()
    references: Set[Version] = frozenset()  # Retired ones too. Empty unless it is a gauntlet.
    played: Sequence[Fixture] = ()  # Those without a retired version.
    # These two are empty where the schedule does not depend on results.
    results: Sequence[StoredResult] = ()
    chosen: Sequence[ChosenGroup] = ()

    @property
    def field(self) -> list[Version]:
        return [version for version in self.entrants if version not in self.retired]


class SeatRecord(NamedTuple):
    """What one seat used and printed. The text may quote the agent's code, so it is private."""

    cpu_seconds: float | None = None
    peak_memory: int | None = None
    output: str = ""
    traceback: str = ""
    start_cpu_seconds: float = 0.0  # CPU used before the agent was ready. Not stored.
    turn_seconds: float = 0.0  # The real time of its turns, with any stalls. Not stored.


@dataclass(frozen=True)
class Attempt:
    """One finished try at a fixture. A void attempt is followed by another."""

    id: int
    tournament_id: int
    fixture: Fixture
    ending: Outcome | Void
    moves: list[PlayedMove]
    opening_plies: int
    seats: Sequence[SeatRecord] = ()  # One for each seat, or none if nothing was measured.

    def with_output(self, outputs: Sequence[str]) -> "Attempt":
        """Return a copy with more text added to each seat's output."""
        if not any(outputs):
            return self
        seats = [
            seat._replace(output=seat.output + output)
            for seat, output in zip(self.seats, outputs, strict=True)
        ]
        return replace(self, seats=seats)


@dataclass(frozen=True)
class MatchSnapshot:
    """A match in play, as spectators may see it. The names are not yet pseudonyms."""

    id: int
    tournament_id: int
    fixture: Fixture
    game: str  # The full spec if the moves were asked for, and otherwise only the name.
    moves: list[PlayedMove]  # Without reports. Empty if the game has hidden information.
    opening_plies: int
    plies: int
    thinking_seconds: float  # How long the seats to move have had their turn.


@dataclass(frozen=True)
class Submission:
    """What is known of a student's files, or of those that a team's students share."""

    student: str  # The id or the team's name, which is also the name of the agent.
    name: str = ""
    is_late: bool = False
    entry: str = ""  # The file that is run.
    problem: str = ""  # Why the submission cannot be entered, if it cannot.
    notes: tuple[str, ...] = ()  # What had to be guessed, or was left out.
    members: dict[str, str] = field(default_factory=dict)  # A team's students: names by id.
    platform: str = ""  # "canvas", "moodle", "gradescope", "blackboard", "brightspace" or "ladder".
    platform_id: str = ""  # The platform's id of the user, the group or the submission.
    platform_file: str = ""  # One name at the top of the export, as the platform wrote it.

    @property
    def student_ids(self) -> list[str]:
        """The students who get its mark."""
        return list(self.members) or [self.student]


@dataclass(frozen=True)
class Quota:
    """A team's limits, and what it has used of them. Sizes are in bytes."""

    deadline: datetime | None
    has_extension: bool
    upload_size: int
    uploads_today: int
    uploads_per_day: int
    disk_used: int
    team_disk: int
    challenges_this_hour: int
    challenges_per_hour: int
    team_size: int


def fingerprint(game: str, fixture: Fixture, outcome: Outcome, moves: Iterable[PlayedMove]) -> int:
    """Hash a match to a signed 64-bit integer, so that exact repeats can be found."""
    result = outcome.result if len(outcome.seats) == 2 else str(outcome.places)
    text = "\n".join([game, *map(str, fixture.lineup), result, *(move.text for move in moves)])
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
