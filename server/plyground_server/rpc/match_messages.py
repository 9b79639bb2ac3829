"""Converts matches and their logs to the protocol's messages, and back."""

from functools import lru_cache
from typing import Any, TypeVar

from google.protobuf.message import Message

from plyground.v1 import match_pb2 as pb
from plyground.v1 import results_pb2
from plyground_common.errors import WrongState
from plyground_games import Mover
from plyground_games.outcomes import Outcome, PlayedMove, Reason, Result, SearchReport, SeatOutcome
from plyground_server.identity import Version
from plyground_server.results.matches import (
    SEAT_NAMES,
    LiveMatch,
    Match,
    MoveDetail,
    Seat,
    SeatLog,
    Usage,
)

M = TypeVar("M", bound=Message)

_RESULTS = {result: pb.Result.Value(f"RESULT_{result.name}") for result in Result}
_REASONS = {reason: pb.Reason.Value(f"REASON_{reason.name}") for reason in Reason}
_SEATS: dict[Seat | None, pb.Seat.ValueType] = {
    None: pb.SEAT_UNSPECIFIED,
    **{name: pb.Seat.Value(f"SEAT_{seat.name}") for seat, name in SEAT_NAMES.items()},
}
_REASONS_BY_NUMBER = {number: reason for reason, number in _REASONS.items()}
_MOVERS = {pb.SEAT_UNSPECIFIED: Mover.CHANCE} | {_SEATS[name]: s for s, name in SEAT_NAMES.items()}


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


@lru_cache(maxsize=256)
def outcome_message(outcome: Outcome) -> pb.Outcome:
    """Return a message that is shared with other callers: copy it, and never change it."""
    first, second, *_ = outcome.seats
    message = pb.Outcome(
        result=_RESULTS[outcome.result],
        reason=_REASONS[outcome.reason],
        first_utility=first.utility,
        second_utility=second.utility,
        detail=outcome.detail,
    )
    for utility, place, reason, left_at in outcome.seats:
        message.seats.add(utility=utility, place=place, reason=_REASONS[reason], left_at=left_at)
    return message


def match_message(match: Match) -> pb.Match:
    outcome = match.outcome()
    usages = [message_of(pb.Usage, usage) if outcome else None for usage in match.usage]
    seats = zip(match.seats, usages, strict=True)
    return message_of(
        pb.Match,
        match,
        tournament_id=match.tournament,
        outcome=outcome and outcome_message(outcome),
        moves=map(_move_message, match.moves, match.move_details),
        first_usage=usages[0],
        second_usage=usages[1],
        seats=[message_of(pb.SeatedAgent, seat, usage=usage) for seat, usage in seats],
    )


def match_from(message: pb.Match) -> Match:
    if not message.seats:
        raise WrongState(
            "The referee runs an older Plyground. Upgrade it to read its matches here."
        )
    endings = list(map(_seat_outcome_from, message.outcome.seats))
    return Match.from_play(
        message.game,
        [Version(seat.version_id, seat.agent, seat.version) for seat in message.seats],
        list(map(_move_from, message.moves)),
        Outcome(tuple(endings), message.outcome.detail) if endings else None,
        id=message.id,
        tournament=message.tournament_id,
        round=message.round,
        opening_plies=message.opening_plies,
        usage=[Usage(**values_of(seat.usage)) for seat in message.seats],
        names=[seat.name for seat in message.seats],
    )


def live_match_message(live: LiveMatch) -> results_pb2.LiveMatch:
    return message_of(results_pb2.LiveMatch, live, match=match_message(live.match))


def live_match_from(message: results_pb2.LiveMatch) -> LiveMatch:
    return LiveMatch(match_from(message.match), message.plies, message.thinking_seconds)


def log_message(log: SeatLog) -> results_pb2.SeatLog:
    return message_of(results_pb2.SeatLog, log, seat=_SEATS[log.seat])


def log_from(message: results_pb2.SeatLog) -> SeatLog:
    return SeatLog(SEAT_NAMES[_MOVERS[message.seat]], message.output, message.traceback)


def _seat_outcome_from(seat: pb.SeatOutcome) -> SeatOutcome:
    return SeatOutcome(reason=_REASONS_BY_NUMBER[seat.reason], **values_of(seat, "reason"))


def _move_message(text: str, move: MoveDetail) -> pb.PlayedMove:
    has_report = move.value is not None or move.depth or move.nodes or move.cut_short
    report = message_of(pb.SearchReport, move) if has_report else None
    return pb.PlayedMove(text=text, seat=_SEATS[move.seat], seconds=move.seconds, report=report)


def _move_from(move: pb.PlayedMove) -> PlayedMove:
    report = SearchReport(**values_of(move.report)) if move.HasField("report") else None
    return PlayedMove(move.text, _MOVERS[move.seat], move.seconds, report)
