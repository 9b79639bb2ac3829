"""One match, move by move, with what its agents used and printed."""

import sys
from collections.abc import Iterator, Sequence

from plyground_app.display import say
from plyground_cli.output import PlainFormat, show, show_json
from plyground_common.wording import brief, megabytes, quoted
from plyground_server.results.matches import Match, SeatLog, Usage


def show_replay(
    match: Match, logs: Sequence[SeatLog], format: PlainFormat, *, with_boards: bool, waits: bool
) -> None:
    """Show a line for each move. With `waits`, show each board and wait for Enter after it."""
    if format is PlainFormat.JSON:
        show_json([match.summary() | {"move_details": match.move_details, "logs": logs}])
        return
    if waits:
        say("Press Enter for each move.")
    setting = f"Tournament {match.tournament}, round {match.round}, {brief(match.game)}"
    heading, boards = f"{match.title}\n{setting}", match.boards()
    moves = [f"{ply}. {_describe_move(match, ply)}" for ply in range(1, len(match.moves) + 1)]
    if with_boards or waits:
        for caption, board in zip([heading, *moves], boards, strict=True):
            show(f"{caption}\n{board}".rstrip())
            has_blank_line = waits and sys.stdin.readline()  # The terminal echoes the Enter.
            if not has_blank_line:
                show()
    else:
        for paragraph in filter(None, [heading, "\n".join(moves), boards[-1].rstrip()]):
            show(f"{paragraph}\n")
    show("\n".join(_ending(match, logs)))


def _describe_move(match: Match, ply: int) -> str:
    text, move = match.moves[ply - 1], match.move_details[ply - 1]
    if ply <= match.opening_plies:
        return f"The opening plays {text}"
    if move.seat is None:
        return f"Chance plays {text}"
    notes = [f"{move.seconds:.3f} s"]
    if move.value is not None:
        notes.append(f"value {move.value:+.3f}")
    if move.depth:
        notes.append(f"depth {move.depth}")
    if move.nodes:
        notes.append(f"{move.nodes:,} nodes")
    if move.cut_short:
        notes.append("cut short by the clock")
    return f"{match.name_in(move.seat)} plays {text} ({', '.join(notes)})"


def _ending(match: Match, logs: Sequence[SeatLog]) -> Iterator[str]:
    yield f"Result: {match.ending}. {match.detail}".rstrip()
    yield f"Moves: {' '.join(match.moves) or 'none'}"
    yield f"{match.first}@{match.first_version} used {_describe_usage(match.usage[0])}."
    yield f"{match.second}@{match.second_version} used {_describe_usage(match.usage[1])}."
    for log in logs:
        if log.output:
            yield quoted(f"\n{match.name_in(log.seat)} printed:", log.output)
        if log.traceback:
            yield quoted(f"\n{match.name_in(log.seat)} failed:", log.traceback)


def _describe_usage(usage: Usage) -> str:
    parts = [f"{usage.seconds:.2f} s on the clock"]
    if usage.cpu_seconds is not None:
        parts.append(f"{usage.cpu_seconds:.2f} s of CPU")
    if usage.peak_memory_bytes:
        parts.append(f"{megabytes(usage.peak_memory_bytes)} at most")
    return ", ".join(parts)
