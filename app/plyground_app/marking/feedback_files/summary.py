"""What a student's feedback says of their mark or place, for both the text and the page."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from plyground_app.marking.grade_sheet import SEARCH, GradeSheet, Mark, Placing, SearchResult
from plyground_common.wording import count, number, ordinal
from plyground_games.outcomes import Reason

FAULTS = {
    Reason.RESIGNED: "resigned",
    Reason.TIMEOUT: "ran out of time",
    Reason.ILLEGAL_MOVE: "played an illegal move",
    Reason.CRASH: "crashed",
    Reason.MEMORY: "used too much memory",
    Reason.DISCONNECTED: "lost its connection",
    Reason.NO_SHOW: "did not start",
}


class Part(NamedTuple):
    """The part of a mark that comes from the matches against one reference, or the search."""

    name: str
    result: str
    earned: str  # Empty while it is not known.
    worth: str
    is_search: bool = False


@dataclass(frozen=True)
class Summary:
    student: str
    title: str
    result: str  # The mark or the place.
    margin: str  # Empty if there is none.
    appeals: list[str]
    parts: list[Part]
    standing: list[str]  # Sentences about a place, which has no parts.
    problems: list[str]
    notes: list[str]
    entry: list[str]  # Sentences about what was entered.
    origin: str


def summarize(sheet: GradeSheet, mark: Mark, tournament: str) -> Summary:
    student = f"{mark.name} ({mark.id})" if mark.name else mark.id
    was_entered = mark.code_hash is not None
    margin = "" if mark.margin is None else f"with a margin of error of {mark.margin:.1f}"
    appeals = mark.appeals
    if mark.adjustment is not None:  # The margin then belongs to what was earned.
        earners = "The matches and the search" if mark.search else "The matches alone"
        earned = f"{earners} earned {number(mark.earned or 0)}"
        appeals = [f"{earned}, {margin}." if margin else f"{earned}.", *appeals]
    return Summary(
        student=f"{student}, of the team {mark.team}" if mark.team else student,
        title=sheet.title,
        result=_describe_place(sheet, mark) if mark.placing else _describe_total(sheet, mark),
        margin=margin if mark.adjustment is None else "",
        appeals=appeals,
        parts=list(_parts(sheet, mark)) if was_entered else [],
        standing=list(_describe_placing(mark.placing)) if mark.placing and was_entered else [],
        problems=list(_describe_problems(sheet, mark)),
        notes=mark.notes,
        entry=list(_describe_entry(mark)) if was_entered else [],
        origin=f"This is from sheet {sheet.sheet} of {tournament}.",
    )


def _describe_total(sheet: GradeSheet, mark: Mark) -> str:
    if mark.total is None:
        return "not known yet"
    return f"{number(mark.total)} of {number(sheet.full_marks)}"


def _describe_place(sheet: GradeSheet, mark: Mark) -> str:
    place = mark.placing and mark.placing.place
    if not place:
        return "no place"
    equals = {m.submission_id for m in sheet.marks if m.placing and m.placing.place == place}
    joint = "joint " if len(equals) > 1 else ""
    so_far = " so far" if mark.status == "unfinished" else ""
    return f"{joint}{ordinal(place)} of {_count_entrants(sheet)}{so_far}"


def _count_entrants(sheet: GradeSheet) -> int:
    return len({mark.submission_id for mark in sheet.marks if mark.code_hash is not None})


def _parts(sheet: GradeSheet, mark: Mark) -> Iterator[Part]:
    for name, result in mark.against.items():
        earned, worth = _points(result.points), _points(sheet.weights[name])
        yield Part(name, _describe_result(sheet, mark, name), earned, worth)
    if mark.search:
        earned, worth = _points(mark.search.points), _points(sheet.weights[SEARCH])
        yield Part(
            "Your search", _describe_search(sheet, mark.search), earned, worth, is_search=True
        )


def _points(points: float | None) -> str:
    return "" if points is None else number(round(points, 2))


def _describe_search(sheet: GradeSheet, search: SearchResult) -> str:
    match search.result:
        case "correct":
            return f"a correct {sheet.search}"
        case "faulty":
            return f"not a correct {sheet.search}"
        case "not watched" if search.points is None:
            return "it could not be watched, so your instructor decides these points"
        case "not watched":
            return "it could not be watched"
    return "not checked"


def _describe_result(sheet: GradeSheet, mark: Mark, name: str) -> str:
    result, utility = mark.against[name], mark.mean_utilities.get(name)
    if sheet.targets:
        mean = "none" if utility is None else number(utility)
        return f"mean utility {mean}, where {number(sheet.targets[name])} earns full points"
    if sheet.seats > 2:
        return (
            f"ahead of {count(result.wins, 'seat')}, level with {result.draws:,}, "
            f"behind {result.losses:,}"
        )
    return f"{result.wins} won, {result.draws} drawn, {result.losses} lost"


def _describe_placing(own: Placing) -> Iterator[str]:
    yield f"Your agent won {own.wins}, drew {own.draws} and lost {own.losses}."
    if own.points is not None:
        yield f"Its Swiss points: {own.points:g}."
    if own.stage:
        yield f"The stage that it reached: {own.stage}."
    if own.mean_utility is not None:
        yield f"Its mean utility: {own.mean_utility:z.2f}."
    if own.elo is not None:
        yield f"Its rating: {own.elo:z.0f} Elo."
    if own.best_place:
        yield f"Its likely place by strength, at 95% confidence: {own.likely_place}."


def _describe_problems(sheet: GradeSheet, mark: Mark) -> Iterator[str]:
    if mark.status == "no submission":
        yield "No submission was found."
    elif mark.status == "not entered":
        yield "Your submission could not be entered."  # The first note says why.
    elif mark.status == "cut":
        yield f"Only the top {_count_entrants(sheet)} were entered, and you were not among them."
    for reason, times in mark.forfeits.items():
        if times:
            matches = count(times, "match", "matches")
            yield f"Your agent forfeited {matches} because it {FAULTS[Reason(reason)]}."


def _describe_entry(mark: Mark) -> Iterator[str]:
    yield f"{mark.entry or 'Your agent'} was entered. Its code hash is {mark.code_hash}."
    yield f"Where results are published under pseudonyms, yours is {mark.pseudonym}."
