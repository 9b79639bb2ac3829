"""Tournaments and their progress."""

from collections.abc import Iterable
from dataclasses import dataclass

from plyground_common.documents import Document, Table
from plyground_common.wording import brief
from plyground_server.records import RankBy, ScheduleKind, State
from plyground_server.results.matches import LiveMatch


@dataclass(frozen=True)
class Tournament:
    """A tournament's progress and its public settings. Times are in seconds, memory in bytes."""

    id: int
    name: str
    game: str
    state: State
    open: bool
    """Whether an agent that connects now is entered."""
    rounds: int
    matches_played: int
    matches_scheduled: int
    """Played or not. Where results decide the matches, it is an estimate until the end."""
    void_attempts: int
    agents: list[str]
    """Sorted, and with the references."""
    references: list[str]
    """Empty in a round robin."""
    opening_plies: int
    move_time: float | None
    match_time: float | None
    increment: float
    startup_time: float
    cpu_time: float | None
    memory: int
    created_open: bool
    closed: bool
    """Whether the admin has closed it to new agents."""
    revision: int
    """Rises with every change to the tournament."""
    seats: int
    rank_by: RankBy
    schedule: ScheduleKind
    """A gauntlet is a round robin with references."""
    time_budget: float | None
    focus: int | None
    seeding: int | None
    top: int | None

    @property
    def lacks_matches(self) -> bool:
        """True if it has finished without matches that could not be played."""
        is_short = self.matches_played < self.matches_scheduled
        return self.state is State.FINISHED and not self.created_open and is_short

    @property
    def progress(self) -> str:
        return f"{self.matches_played:,} of {self.matches_scheduled:,}"

    def __repr__(self) -> str:
        return f"<Tournament {self.id}: {brief(self.game)}, {self.state}, {self.progress} matches>"


@dataclass(frozen=True)
class Activity:
    """What a referee is playing now, and whom it is waiting for."""

    matches: list[LiveMatch]
    absent_in_each_tournament: dict[int, list[int]]
    """Maps the id of each of the referee's tournaments to its absent versions with matches due."""
    awaited_agents: list[str]
    """The agents that must connect before a tournament can start. A hidden name is empty."""
    awaited_game: str


def tournaments_document(tournaments: Iterable[Tournament]) -> Document:
    headings = [">Id", "Name", "Game", "Schedule", "State", ">Agents", ">Matches"]
    rows = [
        (t.id, t.name, brief(t.game, 30), _kind_of(t), _state_of(t), len(t.agents), t.progress)
        for t in tournaments
    ]
    yield Table(headings, rows) if rows else "There is no tournament yet."


def _kind_of(tournament: Tournament) -> str:
    return "gauntlet" if tournament.references else tournament.schedule


def _state_of(tournament: Tournament) -> str:
    return f"{tournament.state}, open" if tournament.open else tournament.state
