"""Keeps what the checks of a class's searches found, so that no code runs again for a report."""

from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_server.store.models import SearchFindingRow


class SearchCheck(NamedTuple):
    """One check of one version. A change to any field calls for another check."""

    tournament_id: int
    search: str
    has_strict_ties: bool
    version_id: int
    appeal_id: int  # The appeal that last had the student marked again, or 0 if none did.


def add(session: Session, check: SearchCheck, finding: dict[str, Any]) -> None:
    session.add(SearchFindingRow(**check._asdict(), finding=finding))


def findings_of(session: Session, tournament_id: int) -> dict[SearchCheck, dict[str, Any]]:
    rows = session.scalars(select(SearchFindingRow).filter_by(tournament_id=tournament_id))
    return {
        SearchCheck(*(getattr(row, name) for name in SearchCheck._fields)): row.finding
        for row in rows
    }
