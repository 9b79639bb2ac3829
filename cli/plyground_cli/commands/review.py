from typing import Annotated

import typer

from plyground_app.analysis.settings import ReviewSettings
from plyground_cli.options import LARGEST_ID, Rows, TournamentId, TrustRules
from plyground_cli.output import Format


def review(
    *,
    id: Annotated[
        int | None,
        typer.Argument(help="A match. With none, a whole tournament.", min=1, max=LARGEST_ID),
    ] = None,
    tournament: TournamentId = None,
    settings: ReviewSettings,
    trust_rules: TrustRules = False,
    format: Rows = Format.TABLE,
) -> None:
    """Grade each move of a match, and find the one that lost it.

    Example: plyground review 12
    """
    from plyground_app.analysis.reviews import matches_to_review, review_match, review_tournament
    from plyground_cli.views.reviews import show_accuracies, show_review

    matches = matches_to_review(settings, id, tournament, trust_rules=trust_rules)
    if id:
        show_review(matches[0], review_match(matches[0], settings.searcher), format)
    else:
        show_accuracies(matches[0].game, review_tournament(matches, settings.searcher), format)
