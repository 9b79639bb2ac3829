"""Turns what the check of a student's search found into points: all of them, or none."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from plyground_agents.analysis.diagnosis.findings import SearchFinding
from plyground_app.events import warn
from plyground_app.marking.grade_sheet import SEARCH, GradeSheet, SearchResult
from plyground_common import shell
from plyground_server.queries.marks import StudentResults


def weighted_names(references: Sequence[str], search: str | None) -> list[str]:
    """The names of the parts of a mark, each of which has a weight."""
    return [*references, SEARCH] if search else list(references)


def finding_of(results: StudentResults) -> SearchFinding | None:
    return _finding_reader()(results.search_finding) if results.search_finding else None


def search_result(results: StudentResults, weight: float) -> SearchResult:
    """A search has no points until it is checked, nor if only its moves could be judged.

    A search that is worth nothing earns 0 in any case, so that it keeps nobody from a total.
    """
    if not results.version:
        return SearchResult(None, None, 0)
    unknown = None if weight else 0
    finding = finding_of(results)
    if not finding:
        return SearchResult("not checked", None, unknown)
    if finding.fault:
        return SearchResult("faulty", str(finding.fault.cause or finding.fault.problem), 0)
    if not finding.was_watched:
        return SearchResult("not watched", None, unknown)
    return SearchResult("correct", None, round(weight, 2))


def warn_of_searches(sheet: GradeSheet) -> None:
    """Tell the instructor of the points that they must decide, and of a check that all fail."""
    results = {mark.submission_id: mark.search.result for mark in sheet.marks if mark.search}
    counts = Counter(results.values())
    if counts["faulty"] > 1 and not counts["correct"] and not counts["not checked"]:
        warn(
            f"nobody's search is a correct {sheet.search}. If you set the class another search or "
            "depth, run it again with that. With no depth, a search must reach the end of the game."
        )
    undecided = [mark for mark in sheet.marks if mark.status == "undecided" and mark.total is None]
    with_appeals = {mark.submission_id for mark in undecided if mark.appeals}
    for id, mark in {mark.submission_id: mark for mark in undecided}.items():
        if_wrong = sum(result.points or 0 for result in mark.against.values())
        if_right = if_wrong + sheet.weights[SEARCH]
        caution = ", and then give any late penalty again" if id in with_appeals else ""
        warn(
            f"{id} has no total, since their search could not be watched. Read the code, and set "
            f"{round(if_right, 2):g} if it is correct, or {round(if_wrong, 2):g} if not{caution}: "
            f"plyground appeal {shell.quote(id)} --tournament {sheet.tournament} --mark POINTS "
            "--reason TEXT"
        )


@functools.cache
def _finding_reader() -> Callable[[Any], SearchFinding]:
    import pydantic  # It is slow to import, and most classes do without it.

    return pydantic.TypeAdapter(SearchFinding).validate_python
