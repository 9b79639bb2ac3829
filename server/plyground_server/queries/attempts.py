"""A tournament's stored matches as the referee produced them, and the kinds of their agents."""

from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_server.identity import Program, Version
from plyground_server.records import Attempt, Fixture
from plyground_server.store import tournaments
from plyground_server.store.models import EntryRow, MatchRow, ProgramRow

_BATCH = 500


def read_first_attempts(session: Session, tournament_id: int, most: int) -> Iterator[Attempt]:
    """Stream the matches rotation by rotation, whatever order they ended in. Logs are left out."""
    versions = {e.version.id: e.version for e in tournaments.entries(session, tournament_id)}
    order = (MatchRow.round, MatchRow.members, MatchRow.lineup)
    query = select(MatchRow.id).filter_by(tournament_id=tournament_id).order_by(*order)
    ids = session.scalars(query.limit(most)).all()
    for start in range(0, len(ids), _BATCH):
        batch = select(MatchRow).where(MatchRow.id.in_(ids[start : start + _BATCH]))
        for row in session.scalars(batch.order_by(*order)).all():
            fixture = Fixture(row.round, tuple(versions[id] for id in row.lineup))
            moves = row.played_moves()
            yield Attempt(row.id, tournament_id, fixture, row.outcome(), moves, row.opening_plies)


def read_kinds(session: Session, tournament_id: int) -> dict[Version, str]:
    """The `Program.kind` of each version that is not retired. It is empty for a remote one."""
    query = (
        select(ProgramRow.version_id, ProgramRow.command)
        .join(EntryRow, EntryRow.version_id == ProgramRow.version_id)
        .where(EntryRow.tournament_id == tournament_id)
    )
    kinds = {id: Program(tuple(command), b"").kind for id, command in session.execute(query)}
    entries = tournaments.entries(session, tournament_id)
    return {e.version: kinds.get(e.version.id, "") for e in entries if not e.retired}
