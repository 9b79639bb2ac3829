"""What a student's feedback says of the check of their search."""

from typing import NamedTuple

from plyground_app.drawing.tree.comparison import comparison_svg
from plyground_app.marking.search_points import finding_of
from plyground_app.probing.accounts import Part, search_account, search_parts
from plyground_server.queries.marks import StudentResults


class SearchFeedback(NamedTuple):
    text: str  # For the text file.
    parts: list[Part]  # For the page.
    picture: str  # The trees as SVG, or empty if there are none.


def search_feedback(results: StudentResults, game: str) -> SearchFeedback | None:
    finding = finding_of(results)
    if not finding:
        return None
    picture = comparison_svg(finding.fault) if finding.fault else ""
    return SearchFeedback(search_account(finding, game), search_parts(finding, game), picture)
