"""Converts the referee's events to protobuf, and queues them in frames for one stream."""

import asyncio
import math
from collections import deque

from plyground.v1 import agents_pb2 as pb
from plyground.v1 import match_pb2
from plyground_common.errors import Dropped, Refusal
from plyground_common.wording import megabytes
from plyground_games.seats import ALL_SEATS, Mover
from plyground_server.limits import FRAME_BYTES, UNREAD_EVENTS_PER_SLOT
from plyground_server.referee.events import Event, MatchEnd, MatchStart, Turn, TurnTooLarge
from plyground_server.rpc.match_messages import outcome_message
from plyground_server.rpc.result_messages import limits_message, time_control_message

_SEATS = [match_pb2.Seat.Value(f"SEAT_{seat.name}") for seat in ALL_SEATS]
_MOVERS = dict(zip(ALL_SEATS, _SEATS, strict=True)) | {Mover.CHANCE: match_pb2.SEAT_UNSPECIFIED}
_EVENTS_PER_FRAME = 256
_PREFERRED_FRAME_BYTES = 2**20  # A quarter of what a gRPC client accepts by default.
_MAX_TURN_BYTES = FRAME_BYTES - 64  # The frame adds a few bytes of its own.


class Outbox:
    """The referee's `Connection` for a gRPC stream."""

    def __init__(self, slots: int) -> None:
        self.events_sent = 0  # Including those that are still queued.
        self.closed = asyncio.Event()
        self.refusal: Refusal | None = None  # The status that the stream is to end with.
        self._max_unread = UNREAD_EVENTS_PER_SLOT * slots
        self._unread = 0  # Events that are queued, and not yet handed to gRPC.
        self._frames: deque[pb.PlayResponse] = deque()
        self._room_in_last_frame = 0
        self._has_changed = asyncio.Event()

    def send(self, event: Event) -> None:
        if self._unread >= self._max_unread:
            limit = f"The limit is {self._max_unread:,} events."
            self.close(Dropped(f"The agent has stopped reading. {limit}"))
            return
        if not self._room_in_last_frame:
            self._frames.append(pb.PlayResponse())
            self._room_in_last_frame = _EVENTS_PER_FRAME
            self._has_changed.set()
        self._room_in_last_frame -= 1
        self._unread += 1
        self.events_sent += 1
        # The message is filled in where it lies in the frame, which saves a copy for each move.
        message = self._frames[-1].events.add()
        if isinstance(event, Turn):
            _fill_turn(message, event)
        elif isinstance(event, MatchStart):
            _fill_match_start(message.match_start, event)
        elif isinstance(event, MatchEnd):
            _fill_match_end(message.match_end, event)
        else:
            message.welcome.name, message.welcome.version = event.name, event.version
            message.welcome.tournament_ids.extend(event.tournament_ids)
            message.welcome.notes.extend(event.notes)

    def close(self, refusal: Refusal | None = None) -> None:
        self.refusal = self.refusal or refusal
        self.closed.set()
        self._has_changed.set()

    async def next_frame(self) -> pb.PlayResponse | None:
        """Wait for queued events. Return None once the outbox is closed and empty."""
        while not self._frames:
            if self.closed.is_set():
                return None
            self._has_changed.clear()
            await self._has_changed.wait()
        frame = self._frames.popleft()
        if not self._frames:
            self._room_in_last_frame = 0
        while len(frame.events) > 1 and frame.ByteSize() > _PREFERRED_FRAME_BYTES:
            half = len(frame.events) // 2
            self._frames.appendleft(pb.PlayResponse(events=frame.events[half:]))
            del frame.events[half:]
        self._unread -= len(frame.events)
        return frame


def _fill_turn(message: pb.RefereeEvent, event: Turn) -> None:
    turn, prompt = message.turn, event.prompt
    turn.match_id, turn.number, turn.seat = event.match_id, prompt.number, _SEATS[prompt.seat]
    if prompt.view or prompt.state:
        turn.view, turn.state = prompt.view, prompt.state
    turn.legal_moves.extend(prompt.legal)
    turn.new_moves.extend(event.new_moves)
    if event.new_movers:
        turn.new_movers.extend([_MOVERS[mover] for mover in event.new_movers])
    turn.earlier_move_count, turn.seconds_left = event.earlier_move_count, event.seconds_left
    if event.match_seconds_left < math.inf:
        turn.match_seconds_left = event.match_seconds_left
    if (size := turn.ByteSize()) > _MAX_TURN_BYTES:
        message.Clear()
        limit = megabytes(FRAME_BYTES)
        raise TurnTooLarge(f"A turn takes {size:,} bytes, and the limit on a frame is {limit}.")


def _fill_match_start(start: pb.MatchStart, event: MatchStart) -> None:
    start.match_id, start.game, start.seat = event.match_id, event.settings.game, _SEATS[event.seat]
    start.seed, start.resumed = event.seed, event.resumed
    start.opponent = event.agents[event.seat.next(len(event.agents))]
    start.agents.extend(event.agents)
    start.time_control.CopyFrom(time_control_message(event.settings))
    if event.has_limits:
        start.limits.CopyFrom(limits_message(event.settings))


def _fill_match_end(end: pb.MatchEnd, event: MatchEnd) -> None:
    end.match_id, end.earlier_move_count = event.match_id, event.earlier_move_count
    end.new_moves.extend(event.new_moves)
    end.new_movers.extend([_MOVERS[mover] for mover in event.new_movers])
    end.private_detail = event.private_detail
    if event.outcome:
        end.outcome.CopyFrom(outcome_message(event.outcome))
