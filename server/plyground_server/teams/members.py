"""The changes that people and the admin make to teams. Each function is one transaction."""

from datetime import datetime
from typing import TypedDict

from sqlalchemy.orm import Session

from plyground_common.errors import Denied, Unauthenticated, WrongState
from plyground_server.queries.people import describe_person
from plyground_server.results.teams import Person
from plyground_server.store import agents, people, quotas
from plyground_server.store.team_models import PersonRow
from plyground_server.team_settings import TeamSettings


class Overrides(TypedDict, total=False):
    """What a team has in place of the course's settings. None restores the course's."""

    deadline: datetime | None
    uploads_per_day: int | None
    team_disk: int | None


def accept_invitation(
    session: Session, invitation_hash: str, token_hash: str, name: str, settings: TeamSettings
) -> Person:
    person = people.with_token(session, token_hash)
    if person is None and settings.roster:
        raise Unauthenticated("Sign in with your personal link or code before you join a team.")
    agent = people.inviting_team(session, invitation_hash)
    quotas.check_may_change(session, agent, settings)
    person = person or PersonRow(token_hash=token_hash, name=name)
    people.join(session, person, agent, settings.team_size)
    return describe_person(person)


def remove(session: Session, person_id: int, caller: Person | None, settings: TeamSettings) -> str:
    """Return the team that the person has left. `caller` is None for the admin."""
    person = people.find(session, person_id)
    if caller:
        is_partner = person.agent and person.agent.name == caller.team
        if not is_partner or not (caller.is_owner or caller.id == person.id):
            raise Denied("Only a team's owner or the admin may remove another person from it.")
    if not person.agent:
        raise WrongState("That person is in no team.")
    if caller:
        quotas.check_may_change(session, person.agent, settings)
    team = person.agent.name
    people.leave(session, person, is_forced=caller is None)
    return team


def replace_token(session: Session, person_id: int, secret: str) -> Person:
    person = people.find(session, person_id)
    people.issue_token(person, secret)
    return describe_person(person, secret)


def override(session: Session, team: str, overrides: Overrides, *, is_let_back: bool) -> None:
    agent = agents.find(session, team)
    row = people.team_of(session, agent)
    for name, value in overrides.items():
        setattr(row, name, value)
    if is_let_back:
        agent.withdrawn = False
