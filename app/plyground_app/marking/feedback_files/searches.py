"""What a student's feedback says of the check of their search."""

from typing import NamedTuple

from plyground_app.drawing.tree.comparison import comparison_svg
from plyground_app.marking.search_points import finding_of
from plyground_app.probing.accounts import search_account
from plyground_server.queries.marks import StudentResults


class SearchFeedback(NamedTuple):
    text: str  # For the text file, with any trees.
    caption: str  # For the page, which has the trees in `picture`.
    picture: str  # An SVG, or empty if there are no trees.


def search_feedback(results: StudentResults, game: str) -> SearchFeedback | None:
    finding = finding_of(results)
    if not finding:
        return None
    return SearchFeedback(
        text=search_account(finding, game),
        caption=search_account(finding, game, with_trees=False),
        picture=comparison_svg(finding.fault) if finding.fault else "",
    )
