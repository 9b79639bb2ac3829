from typing import Annotated

import typer

from plyground_app.reading.settings import SourceSettings
from plyground_app.reading.stored_rules import trust_stored_rules
from plyground_cli.options import LARGEST_ID, Rows, TournamentId, TrustRules, option
from plyground_cli.output import Format
from plyground_games import SpecError


def review(
    *,
    id: Annotated[
        int | None,
        typer.Argument(help="A match. With none, a whole tournament.", min=1, max=LARGEST_ID),
    ] = None,
    tournament: TournamentId = None,
    agent: Annotated[
        str, option("NAME", "Only its matches; or NAME@VERSION's.", "--agent", "-a")
    ] = "",
    judge: Annotated[
        str | None,
        option("SEARCH", "The judge, like engine:time=1s.", "--with", show_default="by game"),
    ] = None,
    source: SourceSettings,
    trust_rules: TrustRules = False,
    format: Rows = Format.TABLE,
) -> None:
    """Grade each move of a match, and find the one that lost it.

    Example: plyground review 12
    """
    from plyground.v1.results_pb2 import GetMatchRequest
    from plyground_agents.analysis.reviewing import Reviewer
    from plyground_app.events import COMPILING, collect, notify_if_slow, progress
    from plyground_app.reading.sources import all_matches, open_source
    from plyground_cli.views import reviews
    from plyground_games import load_game

    if id and (tournament or agent):
        raise SpecError("Give a match's id, or --tournament and --agent, but not both.")
    if trust_rules:
        trust_stored_rules(source)
    with open_source(source) as results:
        one = [results.ask(GetMatchRequest(id=id)).match] if id else None
        matches = one or list(all_matches(results, tournament or 0, agent))
    if not matches:
        raise SpecError("No match has finished yet.")
    with notify_if_slow(COMPILING, seconds=2):
        reviewer = Reviewer(load_game(matches[0].game), judge)
    if id:
        (match,) = matches
        moves, opening = match.moves, match.opening_plies
        chosen = sum(bool(move.seat) for move in moves[opening:])
        with progress("Reviewing", chosen, "moves") as advance:
            graded = reviewer.review([move.text for move in moves], opening, advance)
        reviews.show_review(match, graded, reviewer, format)
    else:
        each = (reviewer.review([m.text for m in x.moves], x.opening_plies) for x in matches)
        everything = collect(each, "Reviewing", len(matches), "matches")
        reviews.show_accuracies(matches, everything, reviewer, format)
