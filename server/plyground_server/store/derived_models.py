"""The tables that are derived from the matches: totals and ratings."""

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from plyground_server.store.models import Base


class TotalRow(Base):
    """How often one kind of rotation has occurred, as in `ratings.totals.Rotation`."""

    __tablename__ = "totals"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    members: Mapped[tuple[int, ...]] = mapped_column(primary_key=True)
    matches: Mapped[str] = mapped_column(primary_key=True)  # JSON.
    count: Mapped[int]


class RepeatRow(Base):
    """A group's rated matches that only repeat another: of their own tournament, and of any."""

    __tablename__ = "repeats"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    members: Mapped[tuple[int, ...]] = mapped_column(primary_key=True)
    of_own: Mapped[int]
    of_any: Mapped[int]


class PairingRow(Base):
    """A cell of the cross-table, as in `results.cross_tables.Pairing`. `one` has the lower id."""

    __tablename__ = "pairings"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    one_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    other_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), primary_key=True)
    wins: Mapped[int]
    draws: Mapped[int]
    losses: Mapped[int]
    one_utility: Mapped[float]
    one_counted: Mapped[int]
    other_utility: Mapped[float]
    other_counted: Mapped[int]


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
    score: Mapped[float | None]
    # Only the last round's row has the rest. The utilities are as in `utilities.MeanUtility`.
    by_seat: Mapped[list[list[int]]] = mapped_column(JSON, default=list)  # A `Record` for each.
    best_place: Mapped[int | None]
    worst_place: Mapped[int | None]
    utility: Mapped[float | None]
    utility_margin: Mapped[float | None]
    utility_superiority: Mapped[float | None]
    utility_best_place: Mapped[int | None]
    utility_worst_place: Mapped[int | None]
