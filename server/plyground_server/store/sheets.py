"""The inputs of each of a class's grade sheets, from which the sheet can be made again."""

from dataclasses import asdict, dataclass, field
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from plyground_common.errors import NotFound
from plyground_server.records import Submission
from plyground_server.store import classes, tournaments
from plyground_server.store.models import EarlierSheetRow, TournamentRow


@dataclass(frozen=True)
class Enrolment:
    """The students, versions and weights that count in one sheet."""

    number: int = field(compare=False)  # From 1, within its tournament.
    enrolled_at: datetime | None = field(compare=False)  # None for a gauntlet that is no class.
    submissions: list[Submission]
    agent_ids: list[int]  # These and the references' are ids of versions.
    reference_ids: list[int]
    weights: dict[str, float]
    roster: dict[str, str]
    targets: dict[str, float]
    search: str  # Empty if the agents' searches are not checked.
    has_strict_ties: bool


def enrolment_of(session: Session, tournament: TournamentRow, number: int = 0) -> Enrolment:
    """The enrolment of one of a tournament's sheets. Number 0 means the current sheet."""
    current = count_sheets(session, tournament.id)
    if number in (0, current):
        entries = [e for e in tournaments.entries(session, tournament.id) if not e.retired]
        return Enrolment(
            current,
            tournament.enrolled_at,
            classes.submissions_of(session, tournament.id),
            [entry.version.id for entry in entries if not entry.is_reference],
            [entry.version.id for entry in entries if entry.is_reference],
            tournament.weights,
            tournament.roster,
            tournament.targets,
            tournament.search,
            tournament.has_strict_ties,
        )
    row = session.get(EarlierSheetRow, (tournament.id, number))
    if row is None:
        raise NotFound(
            f"Tournament {tournament.id} has no sheet {number}. Its latest is {current}."
        )
    return Enrolment(
        number,
        row.enrolled_at,
        list(map(classes.as_submission, row.submissions)),
        row.agent_ids,
        row.reference_ids,
        row.weights,
        row.roster,
        row.targets,
        row.search,
        row.has_strict_ties,
    )


def count_sheets(session: Session, tournament_id: int) -> int:
    earlier = select(func.count(EarlierSheetRow.number)).filter_by(tournament_id=tournament_id)
    return 1 + (session.scalar(earlier) or 0)


def keep_earlier(session: Session, tournament_id: int, enrolment: Enrolment) -> None:
    session.add(EarlierSheetRow(tournament_id=tournament_id, **asdict(enrolment)))
