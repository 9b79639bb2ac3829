"""What each agent's marked version has done: against the references, if there are any."""

import functools
import heapq
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_games import Mover
from plyground_games.clock import Clock
from plyground_games.outcomes import Reason
from plyground_games.seats import ALL_SEATS
from plyground_server.identity import Version, shown_names
from plyground_server.queries.tournaments import read_tournament
from plyground_server.records import Submission
from plyground_server.schedule.groups import reference_lineups
from plyground_server.settings import Limits, TournamentSettings
from plyground_server.store import appeals, sheets, tournaments, voided
from plyground_server.store.models import AgentRow, MatchRow, TournamentRow
from plyground_server.store.pseudonyms import is_student
from plyground_server.store.search_findings import SearchCheck, findings_of


class Meeting(NamedTuple):
    """How a student did in one match against one seat of an opponent."""

    match_id: int
    round: int
    seat: Mover  # The student's.
    opponent: str
    points: float  # 1 if the student was placed ahead of that seat, and 0.5 if level with it.
    utility: float | None  # The student's. None if it does not count, after another's forfeit.
    reason: Reason


@dataclass
class StudentResults:
    submission: Submission
    version: Version | None = None  # None if nothing could be entered.
    pseudonym: str = ""
    matches: int = 0
    meetings: list[Meeting] = field(default_factory=list)  # In the order of their rounds.
    forfeits: Counter[Reason] = field(default_factory=Counter)
    slowest_move: float | None = None  # In seconds. One that timed out counts as the time allowed.
    cpu_seconds: float | None = None  # The most in one match.
    peak_memory: int | None = None
    search_finding: dict[str, Any] | None = None  # None until the version's search is checked.


class MarkedTournament:
    """A class's tournament as it stood for one of its grade sheets. Sheet 0 is the latest."""

    def __init__(self, session: Session, tournament: TournamentRow, sheet: int = 0) -> None:
        self._session, self.tournament = session, tournament
        self.enrolment = sheets.enrolment_of(session, tournament, sheet)
        self.latest_sheet = sheets.count_sheets(session, tournament.id)
        self.appeals = appeals.appeals_of(session, tournament.id, self.enrolment.number)
        versions = {e.version.id: e.version for e in tournaments.entries(session, tournament.id)}
        marked = [versions[id] for id in self.enrolment.agent_ids]
        names = shown_names([(version.agent, version.label) for version in marked])
        self.agents = {names[version.agent, version.label]: version for version in marked}
        self._references = {id: versions[id].agent for id in self.enrolment.reference_ids}
        self._opponents = self._references or {id: v.agent for id, v in versions.items()}
        self.references = list(self._references.values())
        lineups = reference_lineups([versions[id] for id in self._references], tournament.seats)
        self._lineups = {tuple(sorted(version.id for version in each)) for each in lineups}
        self.matches_each: int = tournament.settings["rounds"] * tournament.seats * len(lineups)
        described = read_tournament(session, tournament.id)
        self.is_complete = described.state.is_over and not described.lacks_matches
        self._pseudonyms = dict(session.execute(select(AgentRow.name, AgentRow.pseudonym)).all())

    def students_pseudonyms(self) -> dict[str, str]:
        """The pseudonym of each opponent that is a student, or was one."""
        names = set(self._opponents.values())
        return {name: self._pseudonyms[name] for name in names if is_student(self._session, name)}

    def groups_of(self, versions: Collection[Version]) -> list[tuple[int, ...]]:
        """The `members` of these versions' matches: with the references, or with other agents."""
        if self._references:
            return [tuple(sorted([v.id, *lineup])) for v in versions for lineup in self._lineups]
        query = select(MatchRow.members).filter_by(tournament_id=self.tournament.id).distinct()
        played = self._session.scalars(
            query.where(tournaments.has_seated([v.id for v in versions]))
        )
        return list(filter(set(self.enrolment.agent_ids).issuperset, played))

    def missing_search_checks(self) -> dict[Version, SearchCheck]:
        """The checks that this sheet needs, and that have no finding yet."""
        findings = findings_of(self._session, self.tournament.id)
        return {v: check for v, check in self._search_checks().items() if check not in findings}

    def student_results(self, only: Collection[Version] | None = None) -> list[StudentResults]:
        """With `only`, the matches of other versions are not read."""
        known = self._submissions()
        everyone = [
            StudentResults(known.get(student, Submission(student)), self.agents.get(student))
            for student in known.keys() | self.agents.keys()
        ]
        checks, findings = self._search_checks(), findings_of(self._session, self.tournament.id)
        by_version = {}
        for results in everyone:
            if results.version:
                results.pseudonym = self._pseudonyms[results.version.agent]
                by_version[results.version.id] = results
            if results.version in checks:
                results.search_finding = findings.get(checks[results.version])

        limits = TournamentSettings.from_stored(self.tournament.settings)
        for row in self._matches(only):
            for seat, id in zip(ALL_SEATS, row.lineup, strict=False):
                rivals = tuple(member for member in row.members if member != id)
                if id in by_version and (rivals in self._lineups or not self._references):
                    _add_match(by_version[id], row, seat, self._opponents, limits)
        return everyone

    def _search_checks(self) -> dict[Version, SearchCheck]:
        if not self.enrolment.search:
            return {}
        standard = (self.tournament.id, self.enrolment.search, self.enrolment.has_strict_ties)
        re_marks = appeals.last_re_marks(self.appeals)
        return {
            version: SearchCheck(*standard, version.id, re_marks.get(name, 0))
            for name, version in self.agents.items()
        }

    def _submissions(self) -> dict[str, Submission]:
        """Where an appeal gave corrected code, what was noted of the student's own is left out."""
        known = {submission.student: submission for submission in self.enrolment.submissions}
        for id, appeal in appeals.corrections(self.appeals).items():
            submitted = known.get(id, Submission(id))
            known[id] = replace(
                submitted, entry=appeal.entry, problem="", notes=tuple(appeal.notes)
            )
        return known

    def _matches(self, only: Collection[Version] | None) -> Iterator[MatchRow]:
        """The sheet's matches by round. One that was made void later stands in for its replay."""
        query = select(MatchRow).filter_by(tournament_id=self.tournament.id)
        if only is not None:
            query = query.where(MatchRow.members.in_(self.groups_of(only)))
        query = query.order_by(MatchRow.round, MatchRow.id).execution_options(yield_per=1000)
        originals = voided.counted_in(self._session, self.tournament.id, self.enrolment.number)
        replayed = {(row.round, row.lineup) for row in originals}
        kept = (r for r in self._session.scalars(query) if (r.round, r.lineup) not in replayed)
        order = attrgetter("round", "id")
        return heapq.merge(kept, sorted(originals, key=order), key=order)


def _add_match(
    results: StudentResults, row: MatchRow, seat: Mover, opponents: dict[int, str], limits: Limits
) -> None:
    outcome = row.outcome()
    own, utility = outcome.seats[seat], outcome.counted_utilities[seat]
    reason = outcome.reason if own.left_at is None else own.reason
    results.matches += 1
    for id, place in zip(row.lineup, outcome.places, strict=True):
        if id in opponents and id != row.lineup[seat]:
            is_level = own.place == place and own.left_at is None
            points = 0.5 if is_level else float(own.place < place)
            meeting = Meeting(row.id, row.round, seat, opponents[id], points, utility, reason)
            results.meetings.append(meeting)
    if seat in outcome.forfeiters:
        results.forfeits[outcome.seats[seat].reason] += 1
    times = [seconds for _, mover, seconds, _ in row.moves[row.opening_plies :] if mover == seat]
    cpu, memory = row.seats[seat].cpu_seconds, row.seats[seat].peak_memory
    is_over_cpu = limits.cpu_time and (cpu or 0) > limits.cpu_time
    if own.reason is Reason.TIMEOUT and not is_over_cpu:
        times.append(functools.reduce(Clock.after_move, times, limits.clock).allowance)
    results.slowest_move = _most(results.slowest_move, *times)
    results.cpu_seconds = _most(results.cpu_seconds, cpu)
    results.peak_memory = max(results.peak_memory or 0, memory or 0) or None


def _most(*amounts: float | None) -> float | None:
    return max((amount for amount in amounts if amount is not None), default=None)
