"""The tables. Totals and ratings are derived from the matches."""

import secrets
from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from plyground_server.identity import Version


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite drops a time's offset without converting it, so only UTC is stored."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


def now() -> datetime:
    return datetime.now(UTC)


class Base(DeclarativeBase):
    # A migration can alter a constraint only if it has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        # SQLite's integers all have 64 bits, but only a key of type INTEGER auto-increments.
        int: BigInteger().with_variant(Integer, "sqlite"),
        datetime: UtcDateTime,
    }


class AgentRow(Base):
    __tablename__ = "agents"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    # None for a name that has only been launched, never registered.
    token_hash: Mapped[str | None] = mapped_column(unique=True)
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
    # The agent's current version is the one that was used last.
    used_at: Mapped[datetime] = mapped_column(default=now)

    agent: Mapped[AgentRow] = relationship(lazy="joined")

    def version(self) -> Version:
        return Version(
            self.id, self.agent.name, self.label, tuple(self.games), self.has_fixed_budget
        )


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
    # Whether utilities say more than who won. It is stored since a reader may lack the rules.
    has_margins: Mapped[bool]
    seed: Mapped[bytes]
    seeding: Mapped[str]  # A `schedule.seeds.Seeding`.
    state: Mapped[str]
    closed: Mapped[bool] = mapped_column(default=False)
    enrolled_at: Mapped[datetime | None]  # For a class: when its submissions were last taken in.
    # What each reference is worth in a mark, by its name. Empty for equal shares.
    weights: Mapped[dict[str, float]] = mapped_column(JSON, default=dict)
    roster: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)  # Students' names, by id.
    created_at: Mapped[datetime] = mapped_column(default=now)

    revision: Mapped[int] = mapped_column(default=1)
    matches_played: Mapped[int] = mapped_column(default=0)
    void_attempts: Mapped[int] = mapped_column(default=0)

    # The latest fit of the ratings, and what it covers.
    rated_revision: Mapped[int] = mapped_column(default=0)
    rated_matches: Mapped[int] = mapped_column(default=0)
    distinct_matches: Mapped[int] = mapped_column(default=0)
    first_move_advantage: Mapped[float] = mapped_column(default=0.0)
    circle: Mapped[list[int]] = mapped_column(JSON, default=list)


class EntryRow(Base):
    __tablename__ = "entries"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    # A retired version keeps its results, and starts no more matches.
    retired: Mapped[bool] = mapped_column(default=False)
    # If any entry is a reference, every match is between one that is and one that is not.
    is_reference: Mapped[bool] = mapped_column(default=False)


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


class PairingRow(Base):
    """The totals of two versions that have met. `one` has the lower id."""

    __tablename__ = "pairings"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    one_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    other_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    # For each way that their pairs went: [result with one first, with other first, how often].
    totals: Mapped[list[Any]] = mapped_column(JSON, default=list)
    # Rated matches that only repeat an earlier one: of this tournament, and of any.
    repeats: Mapped[int] = mapped_column(default=0)
    repeats_of_any: Mapped[int] = mapped_column(default=0)
    # Each version's utility, summed over their rated matches.
    one_utility: Mapped[float] = mapped_column(default=0.0)
    other_utility: Mapped[float] = mapped_column(default=0.0)


class _AttemptColumns:
    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False, sort_order=-1)
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), sort_order=-1)
    round: Mapped[int] = mapped_column(sort_order=-1)
    first_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), sort_order=-1)
    second_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), sort_order=-1)
    ended_at: Mapped[datetime]


class MatchRow(_AttemptColumns, Base):
    __tablename__ = "matches"
    __table_args__ = (
        UniqueConstraint("tournament_id", "round", "first_id", "second_id"),
        Index(None, "tournament_id", "revision"),
        Index(None, "tournament_id", "id"),
        Index(None, "fingerprint", "tournament_id", "round"),
    )

    revision: Mapped[int]
    result: Mapped[str]
    reason: Mapped[str]
    first_utility: Mapped[float]
    second_utility: Mapped[float]
    detail: Mapped[str]
    opening_plies: Mapped[int]
    # Each is [text, mover, seconds, report], as in `outcomes.PlayedMove`.
    moves: Mapped[list[Any]] = mapped_column(JSON)
    fingerprint: Mapped[int]
    first_cpu_seconds: Mapped[float | None]
    second_cpu_seconds: Mapped[float | None]
    first_peak_memory: Mapped[int | None]
    second_peak_memory: Mapped[int | None]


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


class RatingRow(Base):
    """A version's Elo over all matches up to a round. The last round's row is current."""

    __tablename__ = "ratings"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    round: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    place: Mapped[int]
    elo: Mapped[float]
    low: Mapped[float]
    high: Mapped[float]
    wins: Mapped[int]
    draws: Mapped[int]
    losses: Mapped[int]
    group: Mapped[int]
    tier: Mapped[int]
    superiority: Mapped[float | None]
