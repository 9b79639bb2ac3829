"""The tables of agents, tournaments and matches. `team_models` and `derived_models` have more."""

import secrets
from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    ForeignKey,
    Index,
    UniqueConstraint,
    func,
)
from sqlalchemy.orm import Mapped, mapped_column, relationship

from plyground_games.outcomes import Outcome, PlayedMove, Reason, SeatOutcome
from plyground_server.identity import LOCAL_PREFIX, Version
from plyground_server.store.columns import Base as Base
from plyground_server.store.columns import moves_from_stored, now


class AgentRow(Base):
    __tablename__ = "agents"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    pseudonym: Mapped[str] = mapped_column(default=lambda: f"player-{secrets.token_hex(4)}")
    withdrawn: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)


class VersionRow(Base):
    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("agent_id", "label"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    agent_id: Mapped[int] = mapped_column(ForeignKey("agents.id"))
    label: Mapped[str]
    games: Mapped[list[str]] = mapped_column(JSON, default=list)
    has_fixed_budget: Mapped[bool] = mapped_column(default=False)
    max_seats: Mapped[int] = mapped_column(default=2)
    # The agent's current version is the one that was used last.
    used_at: Mapped[datetime] = mapped_column(default=now)

    agent: Mapped[AgentRow] = relationship(lazy="joined")

    def version(self) -> Version:
        traits = (tuple(self.games), self.has_fixed_budget, self.max_seats)
        return Version(self.id, self.agent.name, self.label, *traits)


IS_REMOTE = func.substr(VersionRow.label, 1, len(LOCAL_PREFIX)) != LOCAL_PREFIX


class ProgramRow(Base):
    """How to start a version that the referee launches."""

    __tablename__ = "programs"

    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    command: Mapped[list[str]] = mapped_column(JSON)
    snapshot: Mapped[bytes]
    folder: Mapped[str]
    origin: Mapped[str]
    image: Mapped[str]
    is_unaided: Mapped[bool]
    masked: Mapped[list[str]] = mapped_column(JSON)
    is_sandboxed: Mapped[bool]
    is_submission: Mapped[bool]
    variables: Mapped[dict[str, str]] = mapped_column(JSON)
    passed_names: Mapped[list[str]] = mapped_column(JSON)
    pinned: Mapped[dict[str, str]] = mapped_column(JSON)
    signature: Mapped[str]


class RulesRow(Base):
    """One version of an own game's rules. A tournament's game names it by its hash."""

    __tablename__ = "rules"

    hash: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    source: Mapped[str]


class TournamentRow(Base):
    __tablename__ = "tournaments"

    id: Mapped[int] = mapped_column(primary_key=True)
    game: Mapped[str]
    settings: Mapped[dict[str, Any]] = mapped_column(JSON)
    # These two are stored since a reader may lack the rules.
    seats: Mapped[int]
    has_margins: Mapped[bool]  # Whether utilities say more than who won.
    seed: Mapped[bytes]
    seeding: Mapped[str]  # A `schedule.seeds.Seeding`.
    state: Mapped[str]
    closed: Mapped[bool] = mapped_column(default=False)
    enrolled_at: Mapped[datetime | None]  # For a class: when its submissions were last taken in.
    # What each reference is worth in a mark, by its name. Empty for equal shares.
    weights: Mapped[dict[str, float]] = mapped_column(JSON, default=dict)
    roster: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)  # Students' names, by id.
    targets: Mapped[dict[str, float]] = mapped_column(JSON, default=dict)  # Of marks by utility.
    search: Mapped[str] = mapped_column(default="")  # What a class's agents are held to, if any.
    has_strict_ties: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=now)
    # Set for a challenge: a few unrated matches that this agent asked for. It is listed nowhere.
    challenger_id: Mapped[int | None] = mapped_column(ForeignKey("agents.id"), index=True)

    revision: Mapped[int] = mapped_column(default=1)
    matches_played: Mapped[int] = mapped_column(default=0)
    void_attempts: Mapped[int] = mapped_column(default=0)

    # The latest fit of the ratings, and what it covers.
    rated_revision: Mapped[int] = mapped_column(default=0)
    rated_matches: Mapped[int] = mapped_column(default=0)
    distinct_matches: Mapped[int] = mapped_column(default=0)
    seat_advantages: Mapped[list[float]] = mapped_column(JSON, default=list)
    circle: Mapped[list[int]] = mapped_column(JSON, default=list)


IS_LISTED = TournamentRow.challenger_id.is_(None)  # True of all tournaments but challenges.


class EntryRow(Base):
    __tablename__ = "entries"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    # A retired version keeps its results, and starts no more matches.
    retired: Mapped[bool] = mapped_column(default=False)
    # If any entry is a reference, each match has just one that is not.
    is_reference: Mapped[bool] = mapped_column(default=False)
    seed: Mapped[int | None]  # Its place in the field as that was first given, from 1.


class ChosenGroupRow(Base):
    """A `records.ChosenGroup`. A tournament's groups are numbered in the order of their choice."""

    __tablename__ = "chosen_groups"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    round: Mapped[int]
    lineup: Mapped[tuple[int, ...]]
    seconds: Mapped[float]


class SubmissionRow(Base):
    """What a student had handed in when the class was last run. Their agent's name is their id."""

    __tablename__ = "submissions"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    student: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    is_late: Mapped[bool]
    entry: Mapped[str]  # The file that is run.
    problem: Mapped[str]  # Why it could not be entered, if it could not.
    notes: Mapped[list[str]] = mapped_column(JSON)
    members: Mapped[dict[str, str]] = mapped_column(JSON)  # If `student` is a team's name.
    platform: Mapped[str]  # Empty for plain files and folders, as the next two are.
    platform_id: Mapped[str]
    platform_file: Mapped[str]


class EarlierSheetRow(Base):
    """A class as it was before a later run changed it. The columns are a `sheets.Enrolment`."""

    __tablename__ = "earlier_sheets"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    enrolled_at: Mapped[datetime]
    submissions: Mapped[list[Any]] = mapped_column(JSON)
    agent_ids: Mapped[list[int]] = mapped_column(JSON)
    reference_ids: Mapped[list[int]] = mapped_column(JSON)
    weights: Mapped[dict[str, float]] = mapped_column(JSON)
    roster: Mapped[dict[str, str]] = mapped_column(JSON)
    targets: Mapped[dict[str, float]] = mapped_column(JSON)
    search: Mapped[str]
    has_strict_ties: Mapped[bool]


class SearchFindingRow(Base):
    """What a check of a search found. The key is a `search_findings.SearchCheck`."""

    __tablename__ = "search_findings"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    search: Mapped[str] = mapped_column(primary_key=True)
    has_strict_ties: Mapped[bool] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    appeal_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    finding: Mapped[dict[str, Any]] = mapped_column(JSON)  # The SDK's `SearchFinding`.


class _AttemptColumns:
    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False, sort_order=-1)
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), sort_order=-1)
    round: Mapped[int] = mapped_column(sort_order=-1)
    lineup: Mapped[tuple[int, ...]] = mapped_column(sort_order=-1)  # The version in each seat.
    ended_at: Mapped[datetime]


class MatchRow(_AttemptColumns, Base):
    __tablename__ = "matches"
    __table_args__ = (
        UniqueConstraint("tournament_id", "round", "members", "lineup"),
        Index(None, "tournament_id", "revision"),
        Index(None, "tournament_id", "id"),
        Index(None, "fingerprint", "tournament_id", "round"),
    )

    members: Mapped[tuple[int, ...]]  # The lineup, sorted. With the round, it names a rotation.
    revision: Mapped[int]
    result: Mapped[str]
    reason: Mapped[str]
    detail: Mapped[str]
    opening_plies: Mapped[int]
    # Each is [text, mover, seconds, report], as in `outcomes.PlayedMove`. Chance's mover is null.
    moves: Mapped[list[Any]] = mapped_column(JSON)
    fingerprint: Mapped[int]

    seats: Mapped[list["SeatRow"]] = relationship(lazy="selectin", order_by="SeatRow.seat")

    def outcome(self) -> Outcome:
        seats = (SeatOutcome(s.utility, s.place, Reason(s.reason), s.left_at) for s in self.seats)
        return Outcome(tuple(seats), self.detail)

    def played_moves(self) -> list[PlayedMove]:
        return moves_from_stored(self.moves)


class SeatRow(Base):
    """How a match ended for one seat, as in `outcomes.SeatOutcome`, and what the seat used."""

    __tablename__ = "seats"
    __table_args__ = ({"sqlite_with_rowid": False},)

    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    seat: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))
    utility: Mapped[float]
    place: Mapped[int]
    reason: Mapped[str]
    left_at: Mapped[int | None]
    cpu_seconds: Mapped[float | None]
    peak_memory: Mapped[int | None]


class LogRow(Base):
    """What a seat printed and raised in a match, if anything."""

    __tablename__ = "logs"

    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    seat: Mapped[int] = mapped_column(primary_key=True)
    output: Mapped[str]
    traceback: Mapped[str]


class VoidAttemptRow(_AttemptColumns, Base):
    __tablename__ = "void_attempts"

    cause: Mapped[str]


class ReceiptRow(Base):
    """A random id of the last write to a database server, which shows whether it was committed."""

    __tablename__ = "receipts"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    receipt: Mapped[str]
