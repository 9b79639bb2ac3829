"""Works out each student's mark."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from plyground_app.marking.luck import margin_of
from plyground_app.marking.roster import read_roster, spelled_as
from plyground_app.submissions.naming import in_order
from plyground_common.errors import unknown
from plyground_common.wording import brief
from plyground_games import SpecError
from plyground_server.identity import composed
from plyground_server.queries.marks import Gauntlet, Performance
from plyground_server.ratings.totals import Record
from plyground_server.records import Submission

_FULL_MARKS = 100
_MOST_POINTS = 10**9


@dataclass(frozen=True)
class Mark:
    performance: Performance
    status: str
    total: float | None  # None while it has matches to play.
    margin: float | None = None  # Of luck: half of the total's 95% interval.

    def record(self, reference: str) -> Record:
        return self.performance.records.get(reference, Record(0, 0, 0))


@dataclass(frozen=True)
class Sheet:
    tournament: int
    begun_at: datetime  # The tournament's.
    number: int  # From 1, within the tournament.
    latest_number: int
    name: str
    game: str
    weights: dict[str, float]  # By each reference's name.
    marks: list[Mark]

    @property
    def title(self) -> str:
        game = brief(re.sub(r"[:,]rules=.*", "", self.game))
        return f"{self.name}, {game}" if self.name else game

    def points(self, mark: Mark, reference: str) -> float | None:
        """What the reference adds to the total."""
        share = mark.record(reference).score or 0
        return None if mark.total is None else round(self.weights[reference] * share, 2)


def read_weights(given: object, references: Sequence[str]) -> dict[str, float]:
    """From texts like "random=10", or a file's table. Empty if none is given."""
    if isinstance(given, list):
        pairs = [str(text).rpartition("=")[::2] for text in given]
    elif isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        raise SpecError('weights must be a table, like { random = 10, "alphabeta:depth=4" = 30 }.')
    weights: dict[str, float] = {}
    for typed, points in pairs:
        try:
            if not typed or isinstance(points, bool) or not 0 <= float(points) <= _MOST_POINTS:
                raise ValueError
        except (TypeError, ValueError, OverflowError):
            raise SpecError(
                f"Write a weight as REFERENCE=POINTS, with points from 0 to {_MOST_POINTS:,}, "
                f"not {brief(typed)}={brief(str(points))}."
            ) from None
        if (name := composed(typed.strip())) not in references:
            raise unknown("reference", name, references)
        if name in weights:
            raise SpecError(f"{name} is given two weights.")
        weights[name] = float(points)
    if weights and (missing := [name for name in references if name not in weights]):
        raise SpecError(f"Give {', '.join(missing)} a weight too, if only 0.")
    return weights


def make_sheet(gauntlet: Gauntlet, given_weights: object, roster: Path | None) -> Sheet:
    """A reference's weight is shared out by the points taken from it: a draw is half a win."""
    row, enrolment, references = gauntlet.tournament, gauntlet.enrolment, gauntlet.references
    equal = dict.fromkeys(references, _FULL_MARKS / len(references))
    weights = read_weights(given_weights, references) or enrolment.weights or equal
    each = 2 * row.settings["rounds"]
    marks = {p.submission.student: _mark(p, weights, each) for p in gauntlet.performances()}
    if names := read_roster(roster, marks) if roster else spelled_as(marks, enrolment.roster):
        _call_the_roll(marks, names)
    ordered = [marks[id] for id in sorted(marks, key=in_order)]
    name = row.settings["name"]
    numbers = (enrolment.number, gauntlet.latest_sheet)
    return Sheet(row.id, row.created_at, *numbers, name, row.game, weights, ordered)


def _mark(performance: Performance, weights: dict[str, float], each: int) -> Mark:
    if not performance.version:
        return Mark(performance, "not entered", 0)
    records = performance.records
    if sum(map(sum, records.values())) < each * len(weights):
        return Mark(performance, "unfinished", None)
    total = sum(weight * (records[name].score or 0) for name, weight in weights.items())
    margin = margin_of(performance.scores, weights)
    return Mark(performance, "marked", round(total, 2), round(margin, 2))


def _call_the_roll(marks: dict[str, Mark], roster: dict[str, str]) -> None:
    for id in roster.keys() - marks.keys():
        marks[id] = Mark(Performance(Submission(id)), "no submission", 0)
    for id, mark in marks.items():
        submission = mark.performance.submission
        mark.performance.submission = replace(
            submission,
            name=roster.get(id) or submission.name,
            notes=submission.notes + ("Not on the roster.",) * (id not in roster),
        )
