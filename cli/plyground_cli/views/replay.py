"""One match, move by move, with what its agents used and printed."""

from collections.abc import Iterable, Iterator

from plyground.v1 import match_pb2 as pb
from plyground.v1.results_pb2 import SeatLog
from plyground_common.wording import brief, megabytes, quoted
from plyground_games import IllegalMove, Mover, SpecError, load_game
from plyground_server.identity import shown_names
from plyground_server.summaries.records import match_record


def seats_of(match: pb.Match) -> list[tuple[str, str]]:
    return [(match.first, match.first_version), (match.second, match.second_version)]


def seat_names(match: pb.Match) -> list[str]:
    """With their versions, if the two are of one agent."""
    return [shown_names(seats_of(match))[seat] for seat in seats_of(match)]


def replay_steps(match: pb.Match) -> Iterator[str]:
    """The title, and then each move with the position after it."""
    (first, second), (start, *views) = seat_names(match), positions(match)
    yield (
        f"Match {match.id}: {first} (first) against {second} (second)\n"
        f"Tournament {match.tournament_id}, round {match.round}, {brief(match.game)}\n{start}"
    ).rstrip()
    for ply, (move, view) in enumerate(zip(match.moves, views, strict=True), 1):
        yield f"{ply}. {_describe(match, ply, move)}\n{view}".rstrip()


def replay_ending(match: pb.Match, logs: Iterable[SeatLog]) -> str:
    record = match_record(match)
    names = dict(zip((pb.SEAT_FIRST, pb.SEAT_SECOND), seat_names(match), strict=True))
    lines = [
        f"Result: {record['result']} ({record['reason']}). {record['detail']}".rstrip(),
        f"Moves: {' '.join(record['moves']) or 'none'}",
        f"{match.first}@{match.first_version} used {_usage(match.first_usage)}.",
        f"{match.second}@{match.second_version} used {_usage(match.second_usage)}.",
    ]
    for log in logs:
        lines += [quoted(f"\n{names[log.seat]} printed:", log.output)] if log.output else []
        lines += [quoted(f"\n{names[log.seat]} failed:", log.traceback)] if log.traceback else []
    return "\n".join(lines)


def log_record(log: SeatLog) -> dict[str, str]:
    seat = "first" if log.seat == pb.SEAT_FIRST else "second"
    return {"seat": seat, "output": log.output, "traceback": log.traceback}


def positions(match: pb.Match) -> list[str]:
    """The start, and the position after each move. Empty where the rules here cannot follow."""
    views = []
    try:
        game = load_game(match.game)
        position = game.start()
        views.append(game.view(position, Mover.FIRST))
        for move in match.moves:
            position = position.play(game.parse_move(position, move.text))
            views.append(game.view(position, Mover.FIRST))
    except (SpecError, IllegalMove):
        pass
    return views + [""] * (len(match.moves) + 1 - len(views))


def _usage(usage: pb.Usage) -> str:
    parts = [f"{usage.seconds:.2f} s on the clock"]
    parts += [f"{usage.cpu_seconds:.2f} s of CPU"] if usage.HasField("cpu_seconds") else []
    parts += [f"{megabytes(usage.peak_memory_bytes)} at most"] if usage.peak_memory_bytes else []
    return ", ".join(parts)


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
    name = seat_names(match)[move.seat == pb.SEAT_SECOND]
    return f"{name} plays {move.text} ({', '.join(notes)})"
