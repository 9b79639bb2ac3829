"""What each agent of a gauntlet has done against the references, in its current version."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from plyground_games import Mover
from plyground_server.errors import Refusal
from plyground_server.identity import Version
from plyground_server.ratings.totals import Record
from plyground_server.records import Outcome, Reason, Result, Submission
from plyground_server.store import classes, tournaments
from plyground_server.store.models import AgentRow, MatchRow, TournamentRow


@dataclass
class Performance:
    submission: Submission
    version: Version | None = None  # None if nothing could be entered.
    pseudonym: str = ""
    records: dict[str, Record] = field(default_factory=dict)  # By the reference's name.
    forfeits: Counter[Reason] = field(default_factory=Counter)
    losses: list[tuple[int, Mover]] = field(default_factory=list)  # Each match's id, and its seat.
    slowest_move: float | None = None  # Of those that were made.
    cpu_seconds: float | None = None  # The most in one match.
    peak_memory: int | None = None


class Gauntlet:
    def __init__(self, session: Session, tournament: TournamentRow) -> None:
        self._session, self.tournament = session, tournament
        current = [e for e in tournaments.entries(session, tournament.id) if not e.retired]
        self._agents = {e.version.agent: e.version for e in current if not e.is_reference}
        self._references = {e.version.id: e.version.agent for e in current if e.is_reference}
        if not self._references:
            raise Refusal(
                f"Tournament {tournament.id} has no references to mark against. Run one with "
                "--reference, or see `plyground leaderboard`."
            )
        self.references = list(self._references.values())

    def performances(self) -> Iterator[Performance]:
        known = {s.student: s for s in classes.submissions_of(self._session, self.tournament.id)}
        pseudonyms = dict(self._session.execute(select(AgentRow.name, AgentRow.pseudonym)).all())
        for student in known.keys() | self._agents.keys():
            found = Performance(known.get(student, Submission(student)), self._agents.get(student))
            if found.version:
                found.pseudonym = pseudonyms[student]
                self._count(found, found.version.id)
            yield found

    def _count(self, found: Performance, version: int) -> None:
        is_theirs = or_(MatchRow.first_id == version, MatchRow.second_id == version)
        query = select(MatchRow).filter_by(tournament_id=self.tournament.id).where(is_theirs)
        for row in self._session.scalars(query.order_by(MatchRow.round, MatchRow.id)):
            seat = Mover(row.second_id == version)
            if reference := self._references.get((row.second_id, row.first_id)[seat]):
                _add(found, row, seat, reference)


def _add(found: Performance, row: MatchRow, seat: Mover, reference: str) -> None:
    has_won = row.result == (Result.FIRST_WINS, Result.SECOND_WINS)[seat]
    has_lost = not has_won and row.result != Result.DRAW
    wins, draws, losses = found.records.get(reference, Record(0, 0, 0))
    found.records[reference] = Record(
        wins + has_won, draws + (row.result == Result.DRAW), losses + has_lost
    )
    if has_lost:
        found.losses.append((row.id, seat))
    if seat in Outcome(Result(row.result), Reason(row.reason), (0, 0)).forfeiters:
        found.forfeits[Reason(row.reason)] += 1
    times = [seconds for _, mover, seconds, _ in row.moves[row.opening_plies :] if mover == seat]
    cpu = (row.first_cpu_seconds, row.second_cpu_seconds)[seat]
    memory = (row.first_peak_memory, row.second_peak_memory)[seat]
    found.slowest_move = _most(found.slowest_move, *times)
    found.cpu_seconds = _most(found.cpu_seconds, cpu)
    found.peak_memory = max(found.peak_memory or 0, memory or 0) or None


def _most(*amounts: float | None) -> float | None:
    return max((amount for amount in amounts if amount is not None), default=None)
