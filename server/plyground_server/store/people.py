"""The people who hold tokens, and the teams that they belong to."""

import hmac
import secrets
from collections.abc import Mapping, Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from plyground.proofs import hash_token
from plyground_common.errors import Denied, NotFound, OverLimit, Taken, WrongState
from plyground_common.wording import count
from plyground_server import limits
from plyground_server.store import agents
from plyground_server.store.models import AgentRow, VersionRow
from plyground_server.store.pseudonyms import is_student
from plyground_server.store.team_models import PersonRow, TeamRow, UploadRow


def with_token(session: Session, token_hash: str) -> PersonRow | None:
    return session.scalar(select(PersonRow).filter_by(token_hash=token_hash))


def find(session: Session, person_id: int) -> PersonRow:
    person = session.get(PersonRow, person_id)
    if person is None:
        raise NotFound(f"There is no person {person_id}.")
    return person


def members(session: Session, agent: AgentRow) -> Sequence[PersonRow]:
    """The owner first."""
    query = select(PersonRow).filter_by(agent_id=agent.id)
    return session.scalars(query.order_by(PersonRow.is_owner.desc(), PersonRow.id)).all()


def team_of(session: Session, agent: AgentRow) -> TeamRow:
    """For a writing session: the team's row, which is added if it is missing."""
    return session.merge(TeamRow(agent_id=agent.id))


def team_names(session: Session) -> set[str]:
    return set(session.scalars(select(AgentRow.name).join_from(PersonRow, AgentRow)))


def name_of_token(session: Session, token_hash: str) -> str | None:
    """The agent that a token may play as."""
    person = with_token(session, token_hash)
    if not person or not person.agent:
        return None
    if person.agent.withdrawn:
        raise Denied(agents.WITHDRAWN)
    return person.agent.name


def token_hashes_of(session: Session, team: str | None) -> Sequence[str]:
    """Those of a team's people, or for None everyone's."""
    query = select(PersonRow.token_hash)
    if team is not None:
        query = query.join(AgentRow).where(AgentRow.name == team)
    return session.scalars(query).all()


def is_known(session: Session, token_hash: str) -> bool:
    return with_token(session, token_hash) is not None


def register(session: Session, name: str, token_hash: str, *, is_shared: bool) -> None:
    """Make a token's holder the owner of a name.

    On a referee that is not shared, a token may take the name of a launched agent. It may never
    take a student's id, or its agent would be shown under that student's pseudonym.
    """
    team = name_of_token(session, token_hash)
    if team == name:
        return
    if team is not None:
        raise Denied(f"That token belongs to another name, {team!r}. Each name needs its own.")
    agent = session.scalar(select(AgentRow).filter_by(name=name))
    if agent and (
        is_shared or agent.withdrawn or members(session, agent) or is_student(session, name)
    ):
        raise Taken(
            f"The name {name!r} is taken, and not by this token. If it is yours and its token is "
            "lost, the admin can issue a new one. Or choose another name."
        )
    namesake = select(AgentRow.name).where(func.lower(AgentRow.name) == func.lower(name))
    if is_shared and (taken := session.scalar(namesake)):
        raise Taken(f"The name {name!r} is too like {taken!r}. Choose another name.")
    if (session.scalar(select(func.max(AgentRow.id))) or 0) >= limits.AGENTS:
        raise OverLimit(f"This referee is full: the limit is {limits.AGENTS:,} agents.")
    person = with_token(session, token_hash) or PersonRow(token_hash=token_hash)
    person.agent, person.is_owner = agents.found_or_added(session, name), True
    session.add(person)


def set_owner_token(session: Session, name: str, token_hash: str) -> None:
    """This also undoes a withdrawal, and gives an owner to a name that has none."""
    agent = agents.find(session, name)
    owner = next(iter(members(session, agent)), PersonRow(agent=agent, is_owner=True))
    owner.token_hash, owner.salt, agent.withdrawn = token_hash, "", False
    session.add(owner)


def students(session: Session) -> dict[str, str]:
    """The names of those who are enrolled, by id."""
    rows = session.execute(select(PersonRow.student, PersonRow.name))
    return {student: name for student, name in rows if student}


def enrol(session: Session, roster: Mapping[str, str], secret: str) -> None:
    """Give a token to each student who has none, and update the others' names."""
    enrolled = session.scalars(select(PersonRow).where(PersonRow.student.is_not(None)))
    known = {person.student: person for person in enrolled}
    for student, name in roster.items():
        person = known.get(student)
        if person is None:
            person = PersonRow(student=student)
            issue_token(person, secret)
            session.add(person)
        person.name = name


def issue_token(person: PersonRow, secret: str) -> None:
    """Derive a new token from `secret`, so that it can be shown again and yet is not stored."""
    person.salt = secrets.token_hex(16)
    person.token_hash = hash_token(_derived_token(person, secret))


def issued_token(person: PersonRow, secret: str) -> str:
    """Empty unless the person's token was issued with this secret."""
    token = _derived_token(person, secret)
    return token if hash_token(token) == person.token_hash else ""


def invite(session: Session, owner_id: int, invitation_hash: str, team_size: int) -> None:
    owner = find(session, owner_id)
    if not owner.agent or not owner.is_owner:
        raise Denied("Only a team's owner may invite a partner.")
    _check_room(session, owner.agent, team_size)
    team_of(session, owner.agent).invitation_hash = invitation_hash


def inviting_team(session: Session, invitation_hash: str) -> AgentRow:
    query = select(AgentRow).join(TeamRow).filter_by(invitation_hash=invitation_hash)
    agent = session.scalar(query)
    if agent is None:
        raise NotFound("That invitation is wrong, used or replaced. Ask for a new one.")
    return agent


def join(session: Session, person: PersonRow, agent: AgentRow, team_size: int) -> None:
    """Add a person to a team, and use up its invitation."""
    if person.agent:
        raise WrongState(f"You are in the team {person.agent.name!r}. Leave that first.")
    _check_room(session, agent, team_size)
    team_of(session, agent).invitation_hash = None
    person.agent = agent
    session.add(person)
    session.flush()


def leave(session: Session, person: PersonRow, *, is_forced: bool) -> None:
    """Take a person out of their team. If they owned it, the next member does."""
    agent = person.agent
    assert agent
    others = [member for member in members(session, agent) if member is not person]
    has_agent = any(
        session.scalar(select(table.id).filter_by(agent_id=agent.id).limit(1))
        for table in (VersionRow, UploadRow)
    )
    if has_agent and not others and not is_forced:
        raise WrongState(
            f"{agent.name!r} has an agent, so only the admin can remove its last member."
        )
    if others:
        others[0].is_owner = True
    team_of(session, agent).invitation_hash = None  # The person who leaves may know it.
    person.agent, person.is_owner = None, False


def _check_room(session: Session, agent: AgentRow, team_size: int) -> None:
    if len(members(session, agent)) >= team_size:
        raise OverLimit(f"The team is full: the limit is {count(team_size, 'person', 'people')}.")


def _derived_token(person: PersonRow, secret: str) -> str:
    return hmac.new(secret.encode(), f"person {person.salt}".encode(), "sha256").hexdigest()[:32]
