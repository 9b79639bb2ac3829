"""Converts matches and their logs to the protocol's messages, and back."""

from plyground.v1 import match_pb2 as pb
from plyground.v1 import results_pb2
from plyground_games.outcomes import Outcome, Reason, Result
from plyground_server.results.matches import LiveMatch, Match, MoveDetail, Seat, SeatLog, Usage

_RESULTS = {result: pb.Result.Value(f"RESULT_{result.name}") for result in Result}
_REASONS = {reason: pb.Reason.Value(f"REASON_{reason.name}") for reason in Reason}
_SEATS: dict[Seat | None, pb.Seat.ValueType] = {
    "first": pb.SEAT_FIRST,
    "second": pb.SEAT_SECOND,
    None: pb.SEAT_UNSPECIFIED,
}
_RESULTS_BY_NUMBER = {number: result for result, number in _RESULTS.items()}
_REASONS_BY_NUMBER = {number: reason for reason, number in _REASONS.items()}
_SEATS_BY_NUMBER = {number: seat for seat, number in _SEATS.items()}
_COPIED_FIELDS = [
    *("id", "round", "game", "opening_plies"),
    *("first", "first_version", "first_id", "first_name"),
    *("second", "second_version", "second_id", "second_name"),
]


def outcome_message(outcome: Outcome) -> pb.Outcome:
    return pb.Outcome(
        result=_RESULTS[outcome.result],
        reason=_REASONS[outcome.reason],
        first_utility=outcome.utilities[0],
        second_utility=outcome.utilities[1],
        detail=outcome.detail,
    )


def match_message(match: Match) -> pb.Match:
    message = pb.Match(
        tournament_id=match.tournament,
        moves=map(_move_message, match.moves, match.move_details),
        **{name: getattr(match, name) for name in _COPIED_FIELDS},
    )
    if match.result and match.reason and match.utilities:
        outcome = Outcome(match.result, match.reason, match.utilities, match.detail)
        message.outcome.CopyFrom(outcome_message(outcome))
        message.first_usage.CopyFrom(_usage_message(match.usage[0]))
        message.second_usage.CopyFrom(_usage_message(match.usage[1]))
    return message


def match_from(message: pb.Match) -> Match:
    outcome, is_over = message.outcome, message.HasField("outcome")
    copied = {name: getattr(message, name) for name in _COPIED_FIELDS}
    copied["first_name"] = message.first_name or message.first
    copied["second_name"] = message.second_name or message.second
    return Match(
        tournament=message.tournament_id,
        result=_RESULTS_BY_NUMBER.get(outcome.result),
        reason=_REASONS_BY_NUMBER.get(outcome.reason),
        detail=outcome.detail,
        utilities=(outcome.first_utility, outcome.second_utility) if is_over else None,
        usage=(_usage_from(message.first_usage), _usage_from(message.second_usage)),
        moves=[move.text for move in message.moves],
        move_details=list(map(_move_detail_from, message.moves)),
        **copied,
    )


def live_match_message(live: LiveMatch) -> results_pb2.LiveMatch:
    return results_pb2.LiveMatch(
        match=match_message(live.match), plies=live.plies, thinking_seconds=live.thinking_seconds
    )


def live_match_from(message: results_pb2.LiveMatch) -> LiveMatch:
    return LiveMatch(match_from(message.match), message.plies, message.thinking_seconds)


def log_message(log: SeatLog) -> results_pb2.SeatLog:
    return results_pb2.SeatLog(seat=_SEATS[log.seat], output=log.output, traceback=log.traceback)


def log_from(message: results_pb2.SeatLog) -> SeatLog:
    seat: Seat = "first" if message.seat == pb.SEAT_FIRST else "second"
    return SeatLog(seat, message.output, message.traceback)


def _move_message(text: str, move: MoveDetail) -> pb.PlayedMove:
    report = None
    if move.value is not None or move.depth or move.nodes or move.cut_short:
        report = pb.SearchReport(
            value=move.value, depth=move.depth, nodes=move.nodes, cut_short=move.cut_short
        )
    return pb.PlayedMove(text=text, seat=_SEATS[move.seat], seconds=move.seconds, report=report)


def _move_detail_from(move: pb.PlayedMove) -> MoveDetail:
    seat, report = _SEATS_BY_NUMBER.get(move.seat), move.report
    value = report.value if report.HasField("value") else None
    return MoveDetail(seat, move.seconds, value, report.depth, report.nodes, report.cut_short)


def _usage_message(usage: Usage) -> pb.Usage:
    return pb.Usage(
        seconds=usage.seconds,
        cpu_seconds=usage.cpu_seconds,
        peak_memory_bytes=usage.peak_memory_bytes,
    )


def _usage_from(message: pb.Usage) -> Usage:
    cpu_seconds = message.cpu_seconds if message.HasField("cpu_seconds") else None
    memory = message.peak_memory_bytes if message.HasField("peak_memory_bytes") else None
    return Usage(message.seconds, cpu_seconds, memory)
