"""Starts a class's tournament, or goes on with the one that an earlier run made."""

import contextlib
from collections.abc import Sequence

from sqlalchemy.orm import Session

from plyground_cli.inputs.plan import Plan
from plyground_cli.marking.continuing import continuation
from plyground_cli.output import say
from plyground_cli.sources import open_database
from plyground_server.errors import NotFound
from plyground_server.host import Host
from plyground_server.identity import Version
from plyground_server.referee.tournament import Tournament
from plyground_server.schedule.seeds import Seed
from plyground_server.store import classes, sheets, tournaments

Versions = Sequence[Version]


async def enrol(
    host: Host, plan: Plan, agents: Versions, references: Versions, roster: dict[str, str]
) -> Tournament:
    id, news = await host.referee.store.write(_enrol, plan, agents, references, roster)
    for line in news:
        say(line)
    tournament = await host.referee.take_up(id)
    await host.referee.resume(id)
    return tournament


def say_what_it_continues(plan: Plan, db: str) -> None:
    with contextlib.suppress(NotFound), open_database(db) as source:
        hashes = {s.agent.name: s.agent.snapshot().label for s in plan.students if s.agent}
        for line in continuation(source.session, plan, hashes)[1]:
            say(line)


def _enrol(
    session: Session, plan: Plan, agents: Versions, references: Versions, roster: dict[str, str]
) -> tuple[int, list[str]]:
    """Returns the tournament's id, and what to tell the user."""
    field = [*agents, *references]
    id, news = continuation(session, plan, {version.agent: version.code_hash for version in field})
    before = sheets.enrolment_of(session, tournaments.find(session, id)) if id else None
    if not id:
        seed = Seed.from_text(plan.seed)
        id = tournaments.create(session, plan.settings, seed, agents, references).id

    submissions = [student.submission for student in plan.students]
    classes.enrol(session, id, submissions, (agents, references))
    row = tournaments.find(session, id)
    row.weights, row.roster = plan.weights or row.weights, roster or row.roster

    if before and before.reference_ids and before != sheets.enrolment_of(session, row):
        sheets.keep_earlier(session, id, before)
        news.append(f"Its last sheet is kept: `report --tournament {id} --sheet {before.number}`.")
    return id, news
