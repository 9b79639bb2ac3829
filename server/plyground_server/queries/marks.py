"""What each agent of a gauntlet has done against the references, in its marked version."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_common.errors import Refusal
from plyground_games import Mover
from plyground_games.outcomes import Reason
from plyground_games.seats import ALL_SEATS
from plyground_server.identity import Version
from plyground_server.ratings.totals import Record
from plyground_server.records import Submission
from plyground_server.store import sheets, tournaments
from plyground_server.store.models import AgentRow, MatchRow, TournamentRow


class Loss(NamedTuple):
    match_id: int
    seat: Mover
    reference: str
    reason: Reason


@dataclass
class StudentResults:
    submission: Submission
    version: Version | None = None  # None if nothing could be entered.
    pseudonym: str = ""
    records: dict[str, Record] = field(default_factory=dict)  # By the reference's name.
    forfeits: Counter[Reason] = field(default_factory=Counter)
    # The agent's share of each pair's points, by the reference's name and the round.
    scores: defaultdict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    losses: list[Loss] = field(default_factory=list)
    slowest_move: float | None = None  # In seconds. A move that timed out does not count.
    cpu_seconds: float | None = None  # The most in one match.
    peak_memory: int | None = None


class Gauntlet:
    """A class's tournament as it stood for one of its grade sheets. Sheet 0 is the latest."""

    def __init__(self, session: Session, tournament: TournamentRow, sheet: int = 0) -> None:
        self._session, self.tournament = session, tournament
        self.enrolment = sheets.enrolment_of(session, tournament, sheet)
        self.latest_sheet = sheets.count_sheets(session, tournament.id)
        versions = {e.version.id: e.version for e in tournaments.entries(session, tournament.id)}
        self._agents = {versions[id].agent: versions[id] for id in self.enrolment.agent_ids}
        self._references = {id: versions[id].agent for id in self.enrolment.reference_ids}
        if not self._references:
            raise Refusal(
                f"Tournament {tournament.id} has no references to mark against. Run one with "
                "--reference, or see `plyground leaderboard`."
            )
        self.references = list(self._references.values())

    def student_results(self) -> list[StudentResults]:
        known = {submission.student: submission for submission in self.enrolment.submissions}
        pseudonyms = dict(self._session.execute(select(AgentRow.name, AgentRow.pseudonym)).all())
        everyone = [
            StudentResults(known.get(student, Submission(student)), self._agents.get(student))
            for student in known.keys() | self._agents.keys()
        ]
        by_version = {}
        for results in everyone:
            if results.version:
                results.pseudonym = pseudonyms[results.version.agent]
                by_version[results.version.id] = results

        query = select(MatchRow).filter_by(tournament_id=self.tournament.id)
        query = query.order_by(MatchRow.round, MatchRow.id).execution_options(yield_per=1000)
        for row in self._session.scalars(query):
            for seat, id in zip(ALL_SEATS, row.lineup, strict=False):
                rival = row.lineup[seat.next(len(row.lineup))]
                if id in by_version and rival in self._references:
                    _add_match(by_version[id], row, seat, self._references[rival])
        return everyone


def _add_match(results: StudentResults, row: MatchRow, seat: Mover, reference: str) -> None:
    outcome = row.outcome()
    wins, draws, losses = results.records.get(reference, Record())
    if outcome.winner is seat:
        points, record = 1.0, Record(wins + 1, draws, losses)
    elif outcome.ending_for(seat) == "drawn":
        points, record = 0.5, Record(wins, draws + 1, losses)
    else:
        points, record = 0.0, Record(wins, draws, losses + 1)
        results.losses.append(Loss(row.id, seat, reference, outcome.reason))
    results.records[reference] = record
    pairs = results.scores[reference]
    pairs[row.round] = pairs.get(row.round, 0) + points / 2
    if seat in outcome.forfeiters:
        results.forfeits[outcome.seats[seat].reason] += 1
    times = [seconds for _, mover, seconds, _ in row.moves[row.opening_plies :] if mover == seat]
    cpu, memory = row.seats[seat].cpu_seconds, row.seats[seat].peak_memory
    results.slowest_move = _most(results.slowest_move, *times)
    results.cpu_seconds = _most(results.cpu_seconds, cpu)
    results.peak_memory = max(results.peak_memory or 0, memory or 0) or None


def _most(*amounts: float | None) -> float | None:
    return max((amount for amount in amounts if amount is not None), default=None)
