"""One match, move by move, with what its agents used and printed."""

import sys
from collections.abc import Iterator, Sequence

from plyground_app.display import say
from plyground_cli.output import PlainFormat, show, show_json
from plyground_common.errors import unknown
from plyground_common.wording import brief, megabytes, number, ordinal, quoted
from plyground_games import Mover
from plyground_games.move_lists import join_moves
from plyground_games.position import FORFEIT
from plyground_server.results.match_steps import steps_of
from plyground_server.results.matches import SEAT_NAMES, Match, SeatLog, Usage


def seat_named(word: str, match: Match) -> Mover:
    words = [Mover(index).word for index in range(len(match.seats))]
    if word.lower() not in words:
        raise unknown("seat", word, words)
    return Mover[word.upper()]


def show_replay(
    match: Match,
    logs: Sequence[SeatLog],
    format: PlainFormat,
    viewer: Mover,
    *,
    with_boards: bool,
    waits: bool,
) -> None:
    """Show a line for each move. With `waits`, show each board and wait for Enter after it."""
    if format is PlainFormat.JSON:
        show_json([match.summary() | {"move_details": match.move_details, "logs": logs}])
        return
    if waits:
        say("Press Enter for each move.")
    setting = f"Tournament {match.tournament}, round {match.round}, {brief(match.game)}"
    heading, boards = f"{match.title}\n{setting}", match.boards(viewer)
    turns = [step.moves for step in steps_of(match, viewer) or ()]
    turns = turns or [range(index, index + 1) for index in range(len(match.moves))]
    moves = ["\n".join(_describe_turn(match, turn)) for turn in turns]
    boards = [boards[0], *(boards[turn.stop] for turn in turns)]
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


def _describe_turn(match: Match, turn: range) -> Iterator[str]:
    for index in turn:
        at_once = "At the same time: " if index > turn.start else ""
        yield f"{index + 1}. {at_once}{_describe_move(match, index + 1)}"


def _describe_move(match: Match, ply: int) -> str:
    text, move = match.moves[ply - 1], match.move_details[ply - 1]
    if ply <= match.opening_plies:
        return f"The opening plays {text}"
    if move.seat is None:
        return f"Chance plays {text}"
    name, left_at = match.name_in(move.seat), match.seats[Mover[move.seat.upper()]].left_at
    if left_at is not None and ply > left_at:
        what_follows = "is removed" if text == FORFEIT else f"{text} is played for it"
        return f"{name} has left, and {what_follows}"
    notes = [f"{move.seconds:.3f} s"]
    if move.value is not None:
        notes.append(f"value {move.value:+.3f}")
    if move.depth:
        notes.append(f"depth {move.depth}")
    if move.nodes:
        notes.append(f"{move.nodes:,} nodes")
    if move.cut_short:
        notes.append("cut short by the clock")
    return f"{name} plays {text} ({', '.join(notes)})"


def _ending(match: Match, logs: Sequence[SeatLog]) -> Iterator[str]:
    yield f"Result: {match.ending}. {match.detail}".rstrip()
    if len(match.seats) > 2 or match.has_payoffs:
        for word, seat in zip(SEAT_NAMES.values(), match.seats, strict=False):
            place, utility = ordinal(seat.place or 0), number(seat.utility or 0)
            reason = "" if seat.left_at is None else f" ({seat.reason})"
            yield f"{match.name_in(word)} came {place}{reason}, with utility {utility}."
    yield f"Moves: {join_moves(match.moves) or 'none'}"
    for seat, usage in zip(match.seats, match.usage, strict=True):
        yield f"{seat.agent}@{seat.version} used {_describe_usage(usage)}."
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
