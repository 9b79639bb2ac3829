"""Starts a class's tournament, or goes on with the one that an earlier run made."""

import contextlib
from collections.abc import Sequence

from sqlalchemy.orm import Session

from plyground_app.events import Notice, emit
from plyground_app.marking.appeals.later_runs import check_teams_appeals, corrected_field
from plyground_app.reading.sources import open_database
from plyground_app.tournaments.continuing import continuation
from plyground_app.tournaments.plan import Plan
from plyground_common.errors import NotFound, Refusal
from plyground_server.host import Host
from plyground_server.identity import Version
from plyground_server.referee.tournament import Tournament
from plyground_server.schedule.seeds import Seed
from plyground_server.store import classes, sheets, tournaments

Versions = Sequence[Version]


async def enrol(
    host: Host, plan: Plan, agents: Versions, references: Versions, continues: int | None
) -> Tournament:
    store, roster = host.referee.store, plan.roster()
    id, notices = await store.write(_enrol, plan, agents, references, roster, continues)
    for notice in notices:
        emit(notice)
    tournament = await host.referee.restore(id)
    await host.referee.resume(id)
    return tournament


def describe_continuation(plan: Plan, db: str, continues: int | None) -> None:
    """Say which tournament a class's run would go on with, and what has changed."""
    if not plan.submissions:
        return
    with contextlib.suppress(NotFound), open_database(db) as source:
        hashes = {s.agent.name: s.agent.snapshot().label for s in plan.students if s.agent}
        hashes = {agent.name: hashes[agent.name] for agent in plan.submitted}
        id, notices = continuation(source.session, plan, hashes, continues)
        notices += _check_teams(source.session, plan, id, plan.roster(), continues)
        for notice in notices:
            emit(notice)


def _enrol(
    session: Session,
    plan: Plan,
    agents: Versions,
    references: Versions,
    roster: dict[str, str],
    continues: int | None,
) -> tuple[int, list[Notice]]:
    """Return the tournament's id, and what to tell the user."""
    hashes = {version.agent: version.code_hash for version in [*agents, *references]}
    id, notices = continuation(session, plan, hashes, continues, agents)
    notices += _check_teams(session, plan, id, roster, continues)
    previous = sheets.enrolment_of(session, tournaments.find(session, id)) if id else None
    if not id:
        seed = Seed.from_text(plan.seed)
        id = tournaments.create(session, plan.tournament, seed, agents, references).id

    row = tournaments.find(session, id)
    row.weights, row.roster = plan.weights or row.weights, roster or row.roster
    row.targets = row.targets | plan.targets
    row.search = (plan.checking.search or "").strip()
    row.has_strict_ties = plan.checking.strict_ties
    agents, of_appeals = corrected_field(
        session, row, agents, plan.submissions, takes_new_code=bool(continues)
    )
    notices += of_appeals
    classes.enrol(session, id, plan.submissions, (agents, references))

    # If anything that marks depend on has changed, the earlier marks must stay readable.
    if previous and previous.reference_ids and previous != sheets.enrolment_of(session, row):
        sheets.keep_earlier(session, id, previous)
        command = f"report --tournament {id} --sheet {previous.number}"
        kept = f"The previous grade sheet is kept: `{command}`."
        notices.append(Notice(kept))
    return id, notices


def _check_teams(
    session: Session, plan: Plan, id: int, roster: dict[str, str], continues: int | None
) -> list[Notice]:
    """An option that was merely forgotten must not take their marks from partners."""
    if not id:
        return []
    had_teams = any(submission.members for submission in classes.submissions_of(session, id))
    if had_teams and not any(submission.members for submission in plan.submissions):
        raise Refusal(
            f"Tournament {id} was run with teams. Give its --teams or --roster again, or a new "
            "--name."
        )
    return check_teams_appeals(session, id, plan.submissions, roster, is_confirmed=bool(continues))
