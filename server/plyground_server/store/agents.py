"""Agents and their versions in the database."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, fields

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from plyground_common.errors import Denied, NotFound, OverLimit, unknown
from plyground_server import limits
from plyground_server.identity import LOCAL_PREFIX, Program, Version, label_starts_with
from plyground_server.store.columns import now
from plyground_server.store.models import AgentRow, ProgramRow, VersionRow

WITHDRAWN = "The admin has withdrawn this agent."


def withdraw(session: Session, name: str) -> None:
    find(session, name).withdrawn = True


def check_not_withdrawn(session: Session, names: Collection[str]) -> None:
    if withdrawn := withdrawn_names(session).intersection(names):
        raise _withdrawn(min(withdrawn))


def withdrawn_names(session: Session) -> set[str]:
    return set(session.scalars(select(AgentRow.name).where(AgentRow.withdrawn)))


def use_version(
    session: Session, name: str, label: str, games: Sequence[str] = (), max_seats: int = 2
) -> Version:
    """Make a version its agent's current one, and add the version if it is new."""
    agent = found_or_added(session, name)
    if agent.withdrawn:
        raise _withdrawn(name)
    row = session.scalar(select(VersionRow).filter_by(agent=agent, label=label))
    if row is None:
        versions = session.scalar(select(func.count(VersionRow.id)).filter_by(agent_id=agent.id))
        if (versions or 0) >= limits.VERSIONS_PER_AGENT and not label.startswith(LOCAL_PREFIX):
            raise OverLimit(f"The limit is {limits.VERSIONS_PER_AGENT:,} versions of one agent.")
        row = VersionRow(agent=agent, label=label)
        session.add(row)
    row.games, row.max_seats, row.used_at = list(games), max_seats, now()
    session.flush()
    return row.version()


def add_program(
    session: Session,
    name: str,
    label: str,
    program: Program,
    has_fixed_budget: bool,
    max_seats: int,
) -> Version:
    row = session.get_one(VersionRow, use_version(session, name, label, (), max_seats).id)
    row.has_fixed_budget = has_fixed_budget
    session.merge(ProgramRow(version_id=row.id, **asdict(program)))
    return row.version()


def load_program(session: Session, version: Version) -> Program:
    row = session.get(ProgramRow, version.id)
    if row is None:
        raise NotFound(f"{version} connected by itself, so its code is not stored.")
    values = {field.name: getattr(row, field.name) for field in fields(Program)}
    for key in ("command", "masked", "passed_names"):
        values[key] = tuple(values[key])
    return Program(**values)


def find_version(session: Session, name: str, label: str = "") -> Version:
    """Find a version by the start of its label. With no label, find the current version."""
    if find(session, name).withdrawn:
        raise _withdrawn(name)
    rows = version_rows(session, name)
    if not rows:
        raise NotFound(f"{name} has registered, but has never connected.")
    exact = [row for row in rows if row.label == label]
    fitting = exact or [row for row in rows if label_starts_with(row.label, label)]
    if label and len(fitting) != 1:
        problem = "several versions that begin" if fitting else "no version"
        labels = ", ".join(row.label for row in fitting or rows)
        raise NotFound(f"{name} has {problem} {label!r}. Choose from: {labels}.")
    return fitting[0].version()


def version_rows(session: Session, name: str = "") -> Sequence[VersionRow]:
    """The versions of one agent, or of all agents, the most recently used first."""
    query = select(VersionRow).order_by(VersionRow.used_at.desc())
    if name:
        query = query.filter_by(agent=find(session, name))
    return session.scalars(query).all()


def _withdrawn(name: str) -> Denied:
    return Denied(
        f"The admin has withdrawn {name}. Enter it under another name, or let it back in on a "
        "server with `plyground admin withdraw --undo`."
    )


def find(session: Session, name: str) -> AgentRow:
    limits.check_length("An agent's name", name)
    agent = session.scalar(select(AgentRow).filter_by(name=name))
    if agent is None:
        raise NotFound(str(unknown("agent", name, sorted(session.scalars(select(AgentRow.name))))))
    return agent


def found_or_added(session: Session, name: str) -> AgentRow:
    agent = session.scalar(select(AgentRow).filter_by(name=name))
    if agent is None:
        agent = AgentRow(name=name)
        session.add(agent)
        session.flush()
    return agent
