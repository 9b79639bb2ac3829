"""Turns what the check of a student's search found into points: all of them, or none."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from plyground_agents.analysis.diagnosis.findings import SearchFinding
from plyground_app.marking.grade_sheet import SEARCH, SearchResult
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


@functools.cache
def _finding_reader() -> Callable[[Any], SearchFinding]:
    import pydantic  # It is slow to import, and most classes do without it.

    return pydantic.TypeAdapter(SearchFinding).validate_python
