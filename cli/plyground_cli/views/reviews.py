"""Prints a match's moves with their grades, and each agent's accuracy over a tournament."""

import math
from collections.abc import Iterator
from dataclasses import fields

from plyground_app.analysis.reviews import (
    AgentAccuracy,
    MatchReview,
    TournamentReview,
    longer_search,
)
from plyground_cli.output import Format, show_result
from plyground_common.documents import Document, Table
from plyground_common.wording import brief
from plyground_server.identity import shown_names
from plyground_server.results.matches import Match

_DEEPER_MULTIPLE = 10  # Each two plies nearer the start cost the solver several times as much.
_COLUMNS = ["ply", "agent", "move", "grade", "best_move", "value", "best_value", "loss", "exact"]


def show_review(match: Match, review: MatchReview, solve_time: float, format: Format) -> None:
    rows = [
        [
            *(move.ply, match.name_in(move.seat), move.move, move.grade),
            "" if move.best_move == move.move else move.best_move,
            f"{move.value:+z.2f}",
            f"{move.loss:.2f}" if move.loss else "",
            "exact" if move.exact else "estimate",
        ]
        for move in review.moves
    ]
    document: Document = (
        f"Match {match.id}: {match.first_name} against {match.second_name}, {match.ending}",
        Table([">Ply", "Agent", "Move", "Grade", "Best", ">Value", ">Loss", "Known"], rows),
        f"Values are the mover's utility, by {review.search}.\n",
        *_conclusion(match, review, solve_time, with_board=format is Format.TABLE),
    )
    show_result(format, document, review, review.moves, _COLUMNS)


def show_accuracies(game: str, review: TournamentReview, format: Format) -> None:
    names = shown_names([(row.agent, row.version) for row in review.agents])
    rows = [
        [
            names[row.agent, row.version],
            *(f"{row.graded_moves:,}", f"{row.accuracy:.1%}", f"{row.blunder_rate:.1%}"),
            *(f"{row.mean_loss:.3f}", f"{row.exact_share:.0%}"),
        ]
        for row in review.agents
    ]
    document: Document = (
        f"Tournament {review.tournament}: {brief(game)}, by {review.search}",
        Table(["Agent", ">Moves", ">Accuracy", ">Blunders", ">Mean loss", ">Exact"], rows),
        "Accuracy is the share of moves that were best or good. Forced moves are left out.",
    )
    columns = [field.name for field in fields(AgentAccuracy)]
    show_result(format, document, review, review.agents, columns)


def _conclusion(
    match: Match, review: MatchReview, solve_time: float, *, with_board: bool
) -> Iterator[str]:
    if match.detail:
        yield f"The match did not end by the rules. {match.detail}"
    yield review.conclusion
    named = review.turning_point or review.costliest_move
    if named and with_board:
        yield match.boards()[named - 1]
    is_solved = review.turning_point or review.settled_by == match.opening_plies
    if review.out_of_time:
        longer = math.ceil(_DEEPER_MULTIPLE * max(solve_time, 1))
        yield f"The solver stopped after {solve_time:g} s. To look deeper: --solve-time {longer}s"
    elif not is_solved and not all(move.exact for move in review.moves):
        yield f"To look deeper, give the search longer: --with {longer_search(review.search)}"
