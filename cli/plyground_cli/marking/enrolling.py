"""Starts a class's tournament, or goes on with the one that an earlier run made."""

import contextlib
from collections.abc import Sequence

from sqlalchemy.orm import Session

from plyground_cli.inputs.plan import Plan
from plyground_cli.output import say
from plyground_cli.sources import open_database
from plyground_games.wording import brief, count
from plyground_server.errors import NotFound, Refusal
from plyground_server.host import Host
from plyground_server.identity import Version
from plyground_server.referee.tournament import Tournament
from plyground_server.schedule.seeds import Seed
from plyground_server.store import classes, tournaments


async def enrol(
    host: Host, plan: Plan, agents: Sequence[Version], references: Sequence[Version]
) -> Tournament:
    id, news = await host.referee.store.write(_enrol, plan, agents, references)
    for line in news:
        say(line)
    tournament = await host.referee.take_up(id)
    await host.referee.resume(id)
    return tournament


def say_what_it_continues(plan: Plan, db: str) -> None:
    with contextlib.suppress(NotFound), open_database(db) as source:
        for line in continuation(source.session, plan)[1]:
            say(line)


def _enrol(
    session: Session, plan: Plan, agents: Sequence[Version], references: Sequence[Version]
) -> tuple[int, list[str]]:
    submissions = [student.submission for student in plan.students]
    id, news = continuation(session, plan)
    if id:
        before = {entry.version for entry in tournaments.entries(session, id)}
        news.append(
            f"{count(len({*agents, *references} - before), 'version is', 'versions are')} new."
        )
    else:
        seed = Seed.from_text(plan.seed).secret
        id = tournaments.create(session, plan.settings, seed, agents, references).id
    kept = tournaments.find(session, id).weights
    weights = plan.weights or (kept if kept.keys() == {r.agent for r in references} else {})
    classes.enrol(session, id, submissions, (agents, references), weights)
    return id, news


def continuation(session: Session, plan: Plan) -> tuple[int, list[str]]:
    """The id of the tournament to go on with, or 0; and what to tell the user of that."""
    seed = None if plan.seed is None else Seed.from_text(plan.seed).secret
    if not (id := classes.find_class(session, plan.settings, seed, bool(plan.references))):
        last = classes.last_marked(session)
        return 0, [
            f"The rules or settings are not tournament {last}'s, so all play afresh."
        ] * bool(last)
    _check_confinement(session, plan, id)
    news = [f"It goes on with tournament {id}, and plays only what has changed."]
    were = {submission.student for submission in classes.submissions_of(session, id)}
    if gone := sorted(were - {student.submission.student for student in plan.students}):
        if 2 * len(gone) > len(were):
            raise Refusal(
                f"{len(gone)} of tournament {id}'s {len(were)} students are not among these. Give "
                "their export too, as in --submissions export.zip late; or for another class, a "
                "new --name."
            )
        news.append(f"Warning: no longer there, and so not marked: {brief(', '.join(gone), 200)}.")
    return id, news


def _check_confinement(session: Session, plan: Plan, id: int) -> None:
    """An option that was merely forgotten must not change marks, or run code unguarded."""
    was_unaided, was_isolated = classes.confinement_of(session, id)
    for option, was_given, is_given in [
        ("--unaided", was_unaided, plan.confinement.unaided),
        ("--isolate", was_isolated, plan.confinement.is_isolated),
    ]:
        if was_given and not is_given:
            raise Refusal(f"Tournament {id} was run with {option}. Give it again, or a new --name.")
