"""Lists of matches, and one match move by move."""

from collections.abc import Iterable, Iterator
from typing import Any

from plyground.v1 import match_pb2 as pb
from plyground_cli.output import Format, show, show_csv, show_json, show_table
from plyground_games import IllegalMove, Mover, SpecError, load_game
from plyground_server.records import Result

_COLUMNS = ["id", "round", "first", "second", "result", "reason", "detail", "moves"]


def match_record(match: pb.Match) -> dict[str, Any]:
    outcome = match.outcome
    return {
        "id": match.id,
        "tournament": match.tournament_id,
        "round": match.round,
        "game": match.game,
        "first": match.first,
        "first_version": match.first_version,
        "second": match.second,
        "second_version": match.second_version,
        "result": Result[pb.Result.Name(outcome.result).removeprefix("RESULT_")].value,
        "reason": pb.Reason.Name(outcome.reason).removeprefix("REASON_").lower(),
        "detail": outcome.detail,
        "utilities": [outcome.first_utility, outcome.second_utility],
        "opening_plies": match.opening_plies,
        "moves": [move.text for move in match.moves],
    }


def show_matches(matches: Iterable[pb.Match], format: Format) -> None:
    records = list(map(match_record, matches))
    if format is Format.JSON:
        show_json(records)
    elif format is Format.CSV:
        show_csv(_COLUMNS, records)
    elif not records:
        show("No match has finished yet.")
    else:
        show_table(
            [">Id", ">Round", "First", "Second", "Result", "Reason", ">Moves"],
            [[*(record[key] for key in _COLUMNS[:6]), len(record["moves"])] for record in records],
        )


def replay_steps(match: pb.Match) -> Iterator[str]:
    """The title, each move with the position after it, and the result."""
    record = match_record(match)
    yield (
        f"Match {match.id}: {match.first} (first) against {match.second} (second)\n"
        f"Tournament {match.tournament_id}, round {match.round}, {match.game}"
    )
    for ply, (move, view) in enumerate(zip(match.moves, _views(match), strict=True), 1):
        yield f"{ply}. {_describe(match, ply, move)}\n{view}".rstrip()
    yield f"Result: {record['result']} ({record['reason']}). {record['detail']}".rstrip()


def _views(match: pb.Match) -> list[str]:
    """Empty ones where the rules that are installed here cannot replay it."""
    views = []
    try:
        game = load_game(match.game)
        position = game.start()
        for move in match.moves:
            position = position.play(game.parse_move(position, move.text))
            views.append(game.view(position, Mover.FIRST))
    except (SpecError, IllegalMove):
        pass
    return views + [""] * (len(match.moves) - len(views))


def _describe(match: pb.Match, ply: int, move: pb.PlayedMove) -> str:
    if ply <= match.opening_plies:
        return f"The opening plays {move.text}"
    if move.seat == pb.SEAT_UNSPECIFIED:
        return f"Chance plays {move.text}"
    report = move.report
    notes = [f"{move.seconds:.3f} s"]
    notes += [f"value {report.value:+.3f}"] if report.HasField("value") else []
    notes += [f"depth {report.depth}"] if report.depth else []
    notes += [f"{report.nodes:,} nodes"] if report.nodes else []
    notes += ["cut short by the clock"] if report.cut_short else []
    name = match.first if move.seat == pb.SEAT_FIRST else match.second
    return f"{name} plays {move.text} ({', '.join(notes)})"
