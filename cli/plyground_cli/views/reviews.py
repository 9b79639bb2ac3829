"""A match's moves with their grades, and each agent's accuracy over many."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from plyground.v1.match_pb2 import Match
from plyground_agents.analysis.reviewing import Grade, GradedMove, Reviewer
from plyground_cli.output import Format, show, show_csv, show_json, show_table
from plyground_cli.views.replay import positions, seat_names, seats_of
from plyground_common.wording import brief
from plyground_server.identity import shown_names
from plyground_server.summaries.records import match_record

_COLUMNS = ["ply", "agent", "move", "grade", "best_move", "value", "best_value", "loss", "exact"]
_TOTALS = [
    "agent",
    "version",
    "graded_moves",
    "accuracy",
    "blunder_rate",
    "mean_loss",
    "exact_share",
]


def show_review(
    match: Match, graded: Sequence[GradedMove], reviewer: Reviewer, format: Format
) -> None:
    names, stored = seat_names(match), match_record(match)
    records = [_record(move, (match.first, match.second)[move.seat]) for move in graded]
    turned = reviewer.turning_point(graded, stored["utilities"])
    if format is Format.JSON:
        facts = {key: stored[key] for key in ("id", "game", "first", "second", "result", "reason")}
        show_json(facts | {"search": reviewer.agent, "turning_point": turned, "moves": records})
        return
    if format is Format.CSV:
        show_csv(_COLUMNS, records)
        return
    show(
        f"Match {match.id}: {names[0]} against {names[1]}, {stored['result']} ({stored['reason']})"
    )
    rows = [
        [
            *(move.ply, names[move.seat], move.move, move.grade),
            "" if move.best_move == move.move else move.best_move,
            *(f"{move.value:+z.2f}", f"{move.loss:.2f}" if move.loss else ""),
            "exact" if move.is_exact else "estimate",
        ]
        for move in graded
    ]
    show_table([">Ply", "Agent", "Move", "Grade", "Best", ">Value", ">Loss", "Known"], rows)
    show(f"Values are the mover's utility, by {reviewer.agent}.\n")
    if turning := next((move for move in graded if move.ply == turned), None):
        how = "The" if turning.is_exact else "By estimate, the"
        show(
            f"{how} result turned at ply {turned}: {names[turning.seat]} played {turning.move}, "
            f"where {turning.best_move} was worth {turning.best_value:+z.2f}."
        )
        show(positions(match)[turning.ply - 1])
    elif match.opening_plies and reviewer.was_decided(graded):
        show("No one move turned the result: the opening had already given one seat a forced win.")
    else:
        show("No one move turned the result, as far as this search can see.")
    if graded and not (turning.is_exact if turning else all(move.is_exact for move in graded)):
        show(f"To look further, give it longer: --with {reviewer.agent.partition(':')[0]}:time=3s")
    if stored["detail"]:
        show(f"The match did not end by the rules. {stored['detail']}")


def show_accuracies(
    matches: Sequence[Match],
    reviews: Sequence[Sequence[GradedMove]],
    reviewer: Reviewer,
    format: Format,
) -> None:
    choices: defaultdict[tuple[str, str], list[GradedMove]] = defaultdict(list)
    for match, graded in zip(matches, reviews, strict=True):
        for move in graded:
            if move.grade is not Grade.FORCED:
                choices[seats_of(match)[move.seat]].append(move)
    records = [_totals(*version, moves) for version, moves in choices.items()]
    records.sort(key=lambda record: (-record["accuracy"], record["agent"]))
    facts = {
        "tournament": matches[0].tournament_id,
        "matches": len(matches),
        "search": reviewer.agent,
    }
    if format is Format.JSON:
        show_json(facts | {"agents": records})
    elif format is Format.CSV:
        show_csv(_TOTALS, records)
    else:
        names = shown_names(choices)
        show(f"Tournament {facts['tournament']}: {brief(matches[0].game)}, by {reviewer.agent}")
        rows = [
            [
                names[r["agent"], r["version"]],
                *(f"{r['graded_moves']:,}", f"{r['accuracy']:.1%}", f"{r['blunder_rate']:.1%}"),
                *(f"{r['mean_loss']:.3f}", f"{r['exact_share']:.0%}"),
            ]
            for r in records
        ]
        show_table(["Agent", ">Moves", ">Accuracy", ">Blunders", ">Mean loss", ">Exact"], rows)
        show("Accuracy is the share of moves that were best or good. Forced ones are left out.")


def _record(move: GradedMove, agent: str) -> dict[str, Any]:
    values = {key: round(getattr(move, key), 4) + 0 for key in ("value", "best_value", "loss")}
    facts = {key: getattr(move, key) for key in ("ply", "move", "grade", "best_move")}
    return facts | values | {"agent": agent, "seat": move.seat.name.lower(), "exact": move.is_exact}


def _totals(agent: str, version: str, moves: Sequence[GradedMove]) -> dict[str, Any]:
    return {
        "agent": agent,
        "version": version,
        "graded_moves": len(moves),
        "accuracy": round(fmean(move.grade in (Grade.BEST, Grade.GOOD) for move in moves), 4),
        "blunder_rate": round(fmean(move.grade is Grade.BLUNDER for move in moves), 4),
        "mean_loss": round(fmean(move.loss for move in moves), 4),
        "exact_share": round(fmean(move.is_exact for move in moves), 4),
    }
