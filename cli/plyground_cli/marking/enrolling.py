"""Starts a class's tournament, or goes on with the one that an earlier run made."""

import contextlib
from collections.abc import Iterator, Sequence

from sqlalchemy.orm import Session

from plyground_cli.inputs.plan import Plan
from plyground_cli.output import say
from plyground_cli.sources import open_database
from plyground_games.wording import brief
from plyground_server.errors import NotFound, Refusal
from plyground_server.host import Host
from plyground_server.identity import Version
from plyground_server.referee.tournament import Tournament
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Settings
from plyground_server.store import classes, tournaments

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
        for line in continuation(source.session, plan)[1]:
            say(line)


def _enrol(
    session: Session, plan: Plan, agents: Versions, references: Versions, roster: dict[str, str]
) -> tuple[int, list[str]]:
    submissions = [student.submission for student in plan.students]
    id, news = continuation(session, plan)
    if id:
        news += _changes(session, id, [*agents, *references])
    else:
        seed = Seed.from_text(plan.seed).secret
        id = tournaments.create(session, plan.settings, seed, agents, references).id
    classes.enrol(session, id, submissions, (agents, references))
    row = tournaments.find(session, id)
    kept = row.weights if row.weights.keys() == {r.agent for r in references} else {}
    row.weights, row.roster = plan.weights or kept, roster or row.roster
    return id, news


def _changes(session: Session, id: int, field: Versions) -> Iterator[str]:
    entries = tournaments.entries(session, id)
    known = {(entry.version.agent, entry.version.code_hash) for entry in entries}
    new = [version.agent for version in field if (version.agent, version.code_hash) not in known]
    yield f"New code from {_listed(new)}." if new else "No code is new."
    present = {entry.version.agent: entry.version for entry in entries if not entry.retired}
    changed = [v for v in field if v.agent not in new and v != present.get(v.agent, v)]
    other_code = [v for v in changed if v.code_hash != present[v.agent].code_hash]
    back = [version.agent for version in other_code if version.id < present[version.agent].id]
    if rerun := [version.agent for version in changed if version not in other_code]:
        yield f"The sandbox, image or variables have changed for {_listed(rerun)}."
    if back:
        yield (
            f"Warning: code that had been replaced counts again for {_listed(back)}. If a "
            "resubmission was left out, add it at the end of --submissions."
        )


def _listed(names: Sequence[str]) -> str:
    return brief(", ".join(names), 200)


def continuation(session: Session, plan: Plan) -> tuple[int, list[str]]:
    """The id of the tournament to go on with, or 0; and what to tell the user of that."""
    seed = None if plan.seed is None else Seed.from_text(plan.seed).secret
    if not (id := classes.find_class(session, plan.settings, seed, bool(plan.references))):
        last = classes.last_marked(session)
        return 0, [_why_afresh(session, plan, last)] if last else []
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
        news.append(f"Warning: no longer there, and so not marked: {_listed(gone)}.")
    return id, news


def _why_afresh(session: Session, plan: Plan, last: int) -> str:
    then = Settings.stored(tournaments.find(session, last).settings)
    keys = [key for key, value in plan.settings if value != getattr(then, key)]
    named = ", ".join("the game's rules" if key == "game" else key for key in keys)
    return f"Tournament {last} differs in {named or 'its seed or references'}, so all play afresh."


def _check_confinement(session: Session, plan: Plan, id: int) -> None:
    """An option that was merely forgotten must not change marks, or run code unguarded."""
    if forgotten := sorted(classes.options_of(session, id) - plan.confinement.options):
        raise Refusal(
            f"Tournament {id} was run with {forgotten[0]}. Give it again, or a new --name."
        )
