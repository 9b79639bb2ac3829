"""The tables of people, their teams, and what the teams have uploaded."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from plyground_server.store.columns import now
from plyground_server.store.models import AgentRow, VersionRow
from plyground_server.store.models import Base as Base


class PersonRow(Base):
    """Someone who holds a token. An agent's people are its team."""

    __tablename__ = "people"

    id: Mapped[int] = mapped_column(primary_key=True)
    token_hash: Mapped[str] = mapped_column(unique=True)
    salt: Mapped[str] = mapped_column(default="")  # Set if the referee derived the token from it.
    student: Mapped[str | None] = mapped_column(unique=True)  # The id in the roster.
    name: Mapped[str] = mapped_column(default="")
    agent_id: Mapped[int | None] = mapped_column(ForeignKey("agents.id"), index=True)
    is_owner: Mapped[bool] = mapped_column(default=False)

    agent: Mapped[AgentRow | None] = relationship(lazy="joined")


class TeamRow(Base):
    """What an agent's team has of its own. The row is added when it is first needed."""

    __tablename__ = "teams"

    agent_id: Mapped[int] = mapped_column(ForeignKey("agents.id"), primary_key=True)
    upload_id: Mapped[int | None] = mapped_column(ForeignKey("uploads.id"))  # The one that plays.
    invitation_hash: Mapped[str | None] = mapped_column(unique=True)
    # Each of these three is None unless it replaces the course's.
    deadline: Mapped[datetime | None]
    uploads_per_day: Mapped[int | None]
    team_disk: Mapped[int | None]


class UploadRow(Base):
    __tablename__ = "uploads"

    id: Mapped[int] = mapped_column(primary_key=True)
    agent_id: Mapped[int] = mapped_column(ForeignKey("agents.id"), index=True)
    game: Mapped[str]  # What it is checked for: a game's name and its number of seats.
    file_name: Mapped[str]
    size: Mapped[int]
    built_size: Mapped[int] = mapped_column(default=0)  # Of its version's snapshot.
    state: Mapped[str] = mapped_column(index=True)  # A `records.UploadState`.
    version_id: Mapped[int | None] = mapped_column(ForeignKey("versions.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    report: Mapped[str] = mapped_column(default="")

    agent: Mapped[AgentRow] = relationship(lazy="joined")
    version: Mapped[VersionRow | None] = relationship(lazy="joined")


class UploadFileRow(Base):
    """An upload's bytes. They are kept apart, since SQLite rewrites a whole row to change it."""

    __tablename__ = "upload_files"

    upload_id: Mapped[int] = mapped_column(ForeignKey("uploads.id"), primary_key=True)
    content: Mapped[bytes]


class PlaceRow(Base):
    """An agent's place in a ladder at the end of an hour in which that place changed."""

    __tablename__ = "places"

    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"), primary_key=True)
    agent_id: Mapped[int] = mapped_column(ForeignKey("agents.id"), primary_key=True)
    hour: Mapped[datetime] = mapped_column(primary_key=True)
    place: Mapped[int]
