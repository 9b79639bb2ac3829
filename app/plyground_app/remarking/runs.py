"""Draws the remarks on a tournament that has ended, from its stored matches."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from plyground_agents.spec.kinds import AgentSpec
from plyground_app.remarking.advice import subject_of
from plyground_app.remarking.evidence import Evidence
from plyground_app.remarking.remarks import Remark
from plyground_app.remarking.workers import draw_remarks
from plyground_server.host import Host
from plyground_server.queries.attempts import read_first_attempts, read_kinds
from plyground_server.referee.tournament import Tournament

_MOST_MATCHES = 20_000


async def remarks_after(
    host: Host, tournament: Tournament, evidence: Evidence, named: Sequence[AgentSpec]
) -> list[Remark]:
    """`evidence` is empty, and was made as play began. `named` gives the paths of agents' code."""
    if tournament.rules_fault:
        return []  # Rules that failed or hung are not run again, and explain more than a remark.
    store, specs = host.referee.store, {spec.name: spec for spec in named}
    subjects = {
        version: subject
        for version, kind in (await store.read(read_kinds, tournament.id)).items()
        if (subject := subject_of(kind, specs.get(version.agent)))
    }
    if not subjects:
        return []
    await store.read(_gather, tournament.id, evidence)
    return await draw_remarks(evidence, tournament.game, subjects)


def _gather(session: Session, tournament_id: int, evidence: Evidence) -> None:
    for attempt in read_first_attempts(session, tournament_id, _MOST_MATCHES):
        evidence.note(attempt)
