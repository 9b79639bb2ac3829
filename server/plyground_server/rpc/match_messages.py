"""Converts matches and their logs to the protocol's messages, and back."""

from typing import Any, TypeVar

from google.protobuf.message import Message

from plyground.v1 import match_pb2 as pb
from plyground.v1 import results_pb2
from plyground_games.outcomes import Outcome, Reason, Result
from plyground_server.results.matches import LiveMatch, Match, MoveDetail, Seat, SeatLog, Usage

M = TypeVar("M", bound=Message)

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


def message_of(kind: type[M], source: object, **converted: Any) -> M:
    """Make a message. A field that is not `converted` is copied from `source`, by its name."""
    names = (name for name in kind.DESCRIPTOR.fields_by_name if name not in converted)
    return kind(**{name: getattr(source, name) for name in names}, **converted)


def values_of(message: Message, *omitted: str) -> dict[str, Any]:
    """A message's fields by name, with None for an optional field that is not set."""
    values = {}
    for field in message.DESCRIPTOR.fields:
        if field.name not in omitted:
            is_unset = field.has_presence and not message.HasField(field.name)
            values[field.name] = None if is_unset else getattr(message, field.name)
    return values


def outcome_message(outcome: Outcome) -> pb.Outcome:
    return pb.Outcome(
        result=_RESULTS[outcome.result],
        reason=_REASONS[outcome.reason],
        first_utility=outcome.utilities[0],
        second_utility=outcome.utilities[1],
        detail=outcome.detail,
    )


def match_message(match: Match) -> pb.Match:
    outcome = first_usage = second_usage = None
    if match.result and match.reason and match.utilities:
        outcome = outcome_message(
            Outcome(match.result, match.reason, match.utilities, match.detail)
        )
        first_usage, second_usage = (message_of(pb.Usage, usage) for usage in match.usage)
    return message_of(
        pb.Match,
        match,
        tournament_id=match.tournament,
        outcome=outcome,
        moves=map(_move_message, match.moves, match.move_details),
        first_usage=first_usage,
        second_usage=second_usage,
    )


def match_from(message: pb.Match) -> Match:
    outcome, is_over = message.outcome, message.HasField("outcome")
    return Match(
        tournament=message.tournament_id,
        result=_RESULTS_BY_NUMBER.get(outcome.result),
        reason=_REASONS_BY_NUMBER.get(outcome.reason),
        detail=outcome.detail,
        utilities=(outcome.first_utility, outcome.second_utility) if is_over else None,
        usage=(Usage(**values_of(message.first_usage)), Usage(**values_of(message.second_usage))),
        moves=[move.text for move in message.moves],
        move_details=list(map(_move_detail_from, message.moves)),
        **values_of(message, "tournament_id", "outcome", "moves", "first_usage", "second_usage"),
    )


def live_match_message(live: LiveMatch) -> results_pb2.LiveMatch:
    return message_of(results_pb2.LiveMatch, live, match=match_message(live.match))


def live_match_from(message: results_pb2.LiveMatch) -> LiveMatch:
    return LiveMatch(match_from(message.match), message.plies, message.thinking_seconds)


def log_message(log: SeatLog) -> results_pb2.SeatLog:
    return message_of(results_pb2.SeatLog, log, seat=_SEATS[log.seat])


def log_from(message: results_pb2.SeatLog) -> SeatLog:
    seat: Seat = "first" if message.seat == pb.SEAT_FIRST else "second"
    return SeatLog(seat, message.output, message.traceback)


def _move_message(text: str, move: MoveDetail) -> pb.PlayedMove:
    has_report = move.value is not None or move.depth or move.nodes or move.cut_short
    report = message_of(pb.SearchReport, move) if has_report else None
    return pb.PlayedMove(text=text, seat=_SEATS[move.seat], seconds=move.seconds, report=report)


def _move_detail_from(move: pb.PlayedMove) -> MoveDetail:
    report = values_of(move.report) if move.HasField("report") else {}
    return MoveDetail(_SEATS_BY_NUMBER.get(move.seat), move.seconds, **report)
