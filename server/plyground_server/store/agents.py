"""Agents and their versions in the database."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_games.options import unknown
from plyground_server.errors import Denied, NotFound, Taken
from plyground_server.identity import Program, Version
from plyground_server.store.models import AgentRow, ProgramRow, VersionRow, now


def name_of_token(session: Session, token_hash: str) -> str | None:
    return session.scalar(select(AgentRow.name).filter_by(token_hash=token_hash))


def register(session: Session, name: str, token_hash: str) -> None:
    owner = name_of_token(session, token_hash)
    if owner == name:
        return
    if owner is not None:
        raise Denied("That token belongs to another name. Make a new token for each name.")
    agent = _agent(session, name)
    if agent.token_hash is not None:
        raise Taken(f"The name {name!r} belongs to another token. Choose another name.")
    agent.token_hash = token_hash


def use_version(session: Session, name: str, label: str, games: Sequence[str] = ()) -> Version:
    """Makes a version its agent's current one, and adds it if it is new."""
    agent = _agent(session, name)
    row = session.scalar(select(VersionRow).filter_by(agent=agent, label=label))
    if row is None:
        session.add(row := VersionRow(agent=agent, label=label))
    row.games, row.used_at = list(games), now()
    session.flush()
    return row.version()


def add_program(session: Session, name: str, label: str, program: Program) -> Version:
    version = use_version(session, name, label)
    session.merge(
        ProgramRow(version_id=version.id, command=list(program.command), snapshot=program.snapshot)
    )
    return version


def load_program(session: Session, version: Version) -> Program:
    row = session.get_one(ProgramRow, version.id)
    return Program(tuple(row.command), row.snapshot)


def current_version(session: Session, name: str) -> Version:
    versions = select(VersionRow).join(AgentRow).order_by(VersionRow.used_at.desc())
    row = session.scalar(versions.where(AgentRow.name == name).limit(1))
    if row is None:
        known = session.scalars(select(AgentRow.name).join(VersionRow).distinct())
        raise NotFound(f"{unknown('agent', name, sorted(known))} An agent must connect first.")
    return row.version()


def _agent(session: Session, name: str) -> AgentRow:
    agent = session.scalar(select(AgentRow).filter_by(name=name))
    if agent is None:
        session.add(agent := AgentRow(name=name))
        session.flush()
    return agent
