"""Works out each student's mark from their results against the references, or else their place."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from plyground_app.marking.adjustments import with_appeals
from plyground_app.marking.grade_sheet import (
    SEARCH,
    GradeSheet,
    Mark,
    Placing,
    ReferenceResult,
    Status,
)
from plyground_app.marking.margins import margin_of
from plyground_app.marking.roster import with_submitted_ids
from plyground_app.marking.search_points import search_result, weighted_names
from plyground_app.marking.settings import MarkSettings
from plyground_app.marking.targets import (
    UtilityScale,
    as_number,
    named_values,
    read_targets,
    utility_scale,
)
from plyground_app.marking.team_roster import read_class_roster
from plyground_app.submissions.ids import natural_order
from plyground_common.errors import SpecError, unknown
from plyground_common.wording import brief, tidy
from plyground_games.outcomes import Reason
from plyground_server.identity import normalized_name
from plyground_server.queries.marks import MarkedTournament, Meeting, StudentResults
from plyground_server.ratings.totals import Record
from plyground_server.records import RankBy, ScheduleKind, Submission

_FULL_MARKS = 100
_MOST_POINTS = 10**9


def read_weights(given: list[str] | dict[str, Any], references: Sequence[str]) -> dict[str, float]:
    """Read weights from texts like "random=10", or from a TOML table. There may be none."""
    weights: dict[str, float] = {}
    for typed, points in named_values(given):
        if not typed or not 0 <= as_number(points) <= _MOST_POINTS:
            raise SpecError(
                f"Write a weight as REFERENCE=POINTS, with points from 0 to {_MOST_POINTS:,}, "
                f"not {brief(typed)}={brief(str(points))}."
            )
        name = normalized_name(typed.strip())
        if name == SEARCH and name not in references:
            raise SpecError(
                f"The weight {SEARCH} is for a class that is run with a search, such as "
                '--search alphabeta:depth=3, or in the TOML file, search = "alphabeta:depth=3".'
            )
        if name not in references:
            raise unknown("reference", name, references)
        if name in weights:
            raise SpecError(f"{name} is given two weights.")
        weights[name] = float(points)
    missing = [name for name in references if name not in weights]
    if weights and missing:
        raise SpecError(f"Give {', '.join(missing)} a weight too. It may be 0.")
    return weights


def make_sheet(
    marked: MarkedTournament,
    results: Mapping[str, StudentResults],
    placings: Mapping[int, Placing],
    settings: MarkSettings,
    rank_by: RankBy | None = None,
) -> GradeSheet:
    """`results` is by the submission's id, and `placings` by version.

    Defaults are the tournament's. A team has a row for each of its students, unless it is a
    hosted ladder's and there is no roster.
    """
    row, enrolment, references = marked.tournament, marked.enrolment, marked.references
    names = weighted_names(references, enrolment.search)
    equal = {name: _FULL_MARKS / len(names) for name in names}
    weights = read_weights(settings.weights, names) or enrolment.weights or equal
    of_matches = {name: weight for name, weight in weights.items() if name in references}
    of_search = {SEARCH: weights[SEARCH]} if enrolment.search else {}
    rank_by = rank_by or RankBy(row.settings["rank_by"])
    targets = enrolment.targets | read_targets(settings.targets, references, row.game, rank_by)
    has_targets = references and rank_by is RankBy.UTILITY
    scale = utility_scale(row.game, references, targets) if has_targets else None
    by_student = {id: each for each in results.values() for id in each.submission.student_ids}
    if roster_file := settings.path("roster"):
        submissions = [each.submission for each in results.values()]
        roster = read_class_roster(roster_file, by_student, submissions)
    else:
        roster = with_submitted_ids(enrolment.roster, by_student)
    is_ladder = any(each.submission.platform == "ladder" for each in results.values())
    has_students_rows = bool(roster) or not is_ladder
    rows = by_student if has_students_rows else results

    marks = []
    for id in sorted({*rows, *roster}, key=natural_order):
        played = rows.get(id) or StudentResults(Submission(id))
        mark = _mark(played, of_matches, of_search.get(SEARCH), scale, marked.matches_each)
        if not references:
            mark = _by_place(mark, played, placings, marked)
        if id not in rows:
            mark = replace(mark, status="no submission", notes=["In no team."] if is_ladder else [])
        elif has_students_rows and played.submission.members:
            mark = replace(mark, id=id, name=played.submission.members[id], team=mark.id)
        if roster and id not in roster:
            mark = replace(mark, notes=[*mark.notes, "Not on the roster."])
        marks.append(replace(mark, name=roster.get(id) or mark.name))
    if not references:
        marks.sort(key=lambda mark: (mark.placing and mark.placing.place) or math.inf)
    return GradeSheet(
        tournament=row.id,
        game=row.game,
        name=row.settings["name"],
        sheet=enrolment.number,
        latest_sheet=marked.latest_sheet,
        weights=of_matches | of_search,
        marks=with_appeals(marks, marked.appeals, sum(weights.values())),
        seats=row.seats,
        rank_by=rank_by,
        targets=scale.targets if scale else {},
        schedule=ScheduleKind(row.settings["schedule"]),
        search=enrolment.search or None,
    )


def _by_place(
    mark: Mark, results: StudentResults, placings: Mapping[int, Placing], marked: MarkedTournament
) -> Mark:
    """Put a place where the mark has a total. Any match to come may change anyone's place."""
    status, placing = mark.status, Placing()
    if results.version:
        status = "marked" if marked.is_complete else "unfinished"
        placing = placings[results.version.id]
    elif marked.tournament.settings["top"] and not results.submission.problem:
        status = "cut"
    return replace(mark, status=status, total=None, earned=None, margin=None, placing=placing)


class _Showing(NamedTuple):
    """How a student did against one reference."""

    record: Record
    mean_utility: float | None  # None unless the class is marked by utility.
    share: float  # Of the reference's points.
    by_round: dict[int, float]  # The share that each round alone would give, with no cap.


def _showing(results: StudentResults, reference: str, scale: UtilityScale | None) -> _Showing:
    meetings = [meeting for meeting in results.meetings if meeting.opponent == reference]
    times = Counter(meeting.points for meeting in meetings)
    record = Record(times[1], times[0.5], times[0])
    if not scale:
        return _Showing(record, None, record.score or 0, _by_round(meetings, lambda m: m.points))

    counted = [meeting.utility for meeting in meetings if meeting.utility is not None]
    mean = fmean(counted or [scale.lowest])

    def share_in(meeting: Meeting) -> float:
        return scale.share(reference, mean if meeting.utility is None else meeting.utility)

    share = min(max(scale.share(reference, mean), 0), 1)
    shown = round(mean, 6) if counted else None
    return _Showing(record, shown, share, _by_round(meetings, share_in))


def _by_round(meetings: list[Meeting], share_in: Callable[[Meeting], float]) -> dict[int, float]:
    shares = defaultdict(list)
    for meeting in meetings:
        shares[meeting.round].append(share_in(meeting))
    return {round: fmean(each) for round, each in shares.items()}


def _mark(
    results: StudentResults,
    weights: dict[str, float],
    search_weight: float | None,
    scale: UtilityScale | None,
    matches: int,
) -> Mark:
    """A student earns a share of each reference's weight: by `scale`, or else their score."""
    search = None if search_weight is None else search_result(results, search_weight)
    showings = {name: _showing(results, name, scale) for name in weights}
    points = {name: weights[name] * showings[name].share for name in weights}
    scores = {name: showing.by_round for name, showing in showings.items()}
    uncounted = [
        f"{name} left every match early, so no utility counts against it."
        for name, showing in showings.items()
        if scale and any(showing.record) and showing.mean_utility is None
    ]
    status: Status = "marked"
    if not results.version:
        status = "not entered"
    elif results.matches < matches:
        status = "unfinished"
    elif search and search.points is None:
        status = "undecided" if results.search_finding else "unfinished"
    has_points = status != "unfinished"
    submission = results.submission
    earned = sum(points.values())
    if search_weight and search and search.result == "correct":
        earned += search_weight
    total = tidy(round(earned, 2)) if has_points and status != "undecided" else None
    return Mark(
        id=submission.student,
        name=submission.name,
        status=status,
        total=total,
        against={
            name: ReferenceResult(*showing.record, round(points[name], 2) if has_points else None)
            for name, showing in showings.items()
        },
        search=search,
        forfeits={reason.value: results.forfeits[reason] for reason in Reason if reason.is_forfeit},
        slowest_move_seconds=results.slowest_move,
        cpu_seconds=results.cpu_seconds,
        peak_memory_bytes=results.peak_memory,
        code_hash=results.version.code_hash if results.version else None,
        late=submission.is_late,
        pseudonym=results.pseudonym,
        entry=submission.entry,
        notes=[note for note in (submission.problem, *submission.notes, *uncounted) if note],
        margin=round(margin_of(scores, weights), 2) if weights and status == "marked" else None,
        mean_utilities={name: showings[name].mean_utility for name in weights if scale},
        placing=None,
        earned=total,
    )
