"""Works out each student's mark from their results against the references."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from plyground_app.marking.grade_sheet import GradeSheet, Mark, ReferenceResult, Status
from plyground_app.marking.margins import margin_of
from plyground_app.marking.roster import read_roster, with_submitted_ids
from plyground_app.marking.settings import MarkSettings
from plyground_app.submissions.ids import natural_order
from plyground_common.errors import SpecError, unknown
from plyground_common.wording import brief, tidy
from plyground_games.outcomes import Reason
from plyground_server.identity import normalized_name
from plyground_server.queries.marks import Gauntlet, StudentResults
from plyground_server.ratings.totals import Record
from plyground_server.records import Submission

_FULL_MARKS = 100
_MOST_POINTS = 10**9


def read_weights(given: list[str] | dict[str, Any], references: Sequence[str]) -> dict[str, float]:
    """Read weights from texts like "random=10", or from a TOML table. There may be none."""
    weights: dict[str, float] = {}
    pairs = map(_split_weight, given) if isinstance(given, list) else given.items()
    for typed, points in pairs:
        if not typed or not _is_valid_points(points):
            raise SpecError(
                f"Write a weight as REFERENCE=POINTS, with points from 0 to {_MOST_POINTS:,}, "
                f"not {brief(typed)}={brief(str(points))}."
            )
        if (name := normalized_name(typed.strip())) not in references:
            raise unknown("reference", name, references)
        if name in weights:
            raise SpecError(f"{name} is given two weights.")
        weights[name] = float(points)
    missing = [name for name in references if name not in weights]
    if weights and missing:
        raise SpecError(f"Give {', '.join(missing)} a weight too. It may be 0.")
    return weights


def _split_weight(text: str) -> tuple[str, Any]:
    name, _, points = text.rpartition("=")  # The name may hold one too, as in alphabeta:depth=4.
    return name, points


def _is_valid_points(points: Any) -> bool:
    try:
        return not isinstance(points, bool) and 0 <= float(points) <= _MOST_POINTS
    except (TypeError, ValueError, OverflowError):
        return False


def make_sheet(
    gauntlet: Gauntlet, results: Mapping[str, StudentResults], settings: MarkSettings
) -> GradeSheet:
    """`results` is by student id. The weights and the roster default to the tournament's own."""
    row, enrolment, references = gauntlet.tournament, gauntlet.enrolment, gauntlet.references
    equal = dict.fromkeys(references, _FULL_MARKS / len(references))
    weights = read_weights(settings.weights, references) or enrolment.weights or equal
    if roster_file := settings.path("roster"):
        roster = read_roster(roster_file, results)
    else:
        roster = with_submitted_ids(enrolment.roster, results)

    marks = []
    for id in sorted({*results, *roster}, key=natural_order):
        played = results.get(id) or StudentResults(Submission(id))
        mark = _mark(played, weights, row.settings["rounds"])
        if id not in results:
            mark = replace(mark, status="no submission")
        if roster and id not in roster:
            mark = replace(mark, notes=[*mark.notes, "Not on the roster."])
        marks.append(replace(mark, name=roster.get(id) or mark.name))
    name, number = row.settings["name"], enrolment.number
    return GradeSheet(row.id, row.game, name, number, gauntlet.latest_sheet, weights, marks)


def _mark(results: StudentResults, weights: dict[str, float], rounds: int) -> Mark:
    """A student earns each reference's weight times their score against it. A draw is half."""
    records = {name: results.records.get(name, Record(0, 0, 0)) for name in weights}
    points = {name: weights[name] * (records[name].score or 0) for name in weights}
    matches = sum(sum(record) for record in records.values())
    status: Status = "marked"
    if not results.version:
        status = "not entered"
    elif matches < 2 * rounds * len(weights):
        status = "unfinished"
    has_total = status != "unfinished"
    submission = results.submission
    return Mark(
        id=submission.student,
        name=submission.name,
        status=status,
        total=tidy(round(sum(points.values()), 2)) if has_total else None,
        against={
            name: ReferenceResult(*record, round(points[name], 2) if has_total else None)
            for name, record in records.items()
        },
        forfeits={reason.value: results.forfeits[reason] for reason in Reason if reason.is_forfeit},
        slowest_move_seconds=results.slowest_move,
        cpu_seconds=results.cpu_seconds,
        peak_memory_bytes=results.peak_memory,
        code_hash=results.version.code_hash if results.version else None,
        late=submission.is_late,
        pseudonym=results.pseudonym,
        entry=submission.entry,
        notes=[note for note in (submission.problem, *submission.notes) if note],
        margin=round(margin_of(results.scores, weights), 2) if status == "marked" else None,
    )
