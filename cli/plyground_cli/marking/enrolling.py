"""Starts a class's tournament, or goes on with the one that an earlier run made."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from plyground_cli.output import say
from plyground_cli.plan import Plan
from plyground_games.wording import brief, count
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


def _enrol(
    session: Session, plan: Plan, agents: Sequence[Version], references: Sequence[Version]
) -> tuple[int, list[str]]:
    seed, news = Seed.from_text(plan.seed).secret, []
    submissions = [student.submission for student in plan.students]
    wanted = (plan.settings, None if plan.seed is None else seed, bool(references))
    if id := classes.find_class(session, *wanted):
        before = {entry.version for entry in tournaments.entries(session, id)}
        new = count(len({*agents, *references} - before), "version is", "versions are")
        news.append(f"Going on with tournament {id}, whose settings are the same: {new} new.")
        were = {submission.student for submission in classes.submissions_of(session, id)}
        if gone := sorted(were - {submission.student for submission in submissions}):
            names = brief(", ".join(gone), 200)
            news.append(f"Warning: no longer among the submissions, and so not marked: {names}.")
    else:
        if earlier := classes.class_tournaments(session):
            news.append(f"The settings are not tournament {earlier[0].id}'s, so all play afresh.")
        id = tournaments.create(session, plan.settings, seed, agents, references).id
    classes.enrol(session, id, submissions, (agents, references), plan.weights)
    return id, news
