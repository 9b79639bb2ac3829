"""Turns a referee's events into an agent's answers. It does no I/O of its own."""

import logging
import traceback
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any

from plyground.v1 import agents_pb2 as pb
from plyground.v1 import match_pb2
from plyground_agents.agent import Agent, Resign, Turn
from plyground_games import Game, Mover, SpecError, load_game

log = logging.getLogger(__name__)

_SEATS = {match_pb2.SEAT_FIRST: Mover.FIRST, match_pb2.SEAT_SECOND: Mover.SECOND}
_WINNERS = {
    match_pb2.RESULT_FIRST_WINS: match_pb2.SEAT_FIRST,
    match_pb2.RESULT_SECOND_WINS: match_pb2.SEAT_SECOND,
}
_LONGEST_TEXT = 4000


@dataclass
class _Match:
    start: pb.MatchStart
    agent: Agent | None = None  # Until it has been made.
    history: list[str] = field(default_factory=list)


class Player:
    """Holds one agent for each match that the process is in."""

    def __init__(self, make_agent: Callable[[], Agent]) -> None:
        self._make_agent = make_agent
        self._matches: dict[int, _Match] = {}
        self._interrupted: dict[int, _Match] = {}

    def answer(self, event: pb.RefereeEvent, arrived: float) -> pb.AgentEvent | None:
        match event.WhichOneof("event"):
            case "welcome":
                log.info("Connected as %s. Waiting for matches.", event.welcome.name)
                self._interrupted, self._matches = self._matches, {}
            case "match_start":
                start = event.match_start
                return _guard(start.match_id, lambda: self._start(start))
            case "turn":
                return _guard(event.turn.match_id, lambda: self._move(event.turn, arrived))
            case "match_end":
                if ended := self._matches.pop(event.match_end.match_id, None):
                    log.info("%s", _describe(ended.start, event.match_end))
        return None

    def _start(self, start: pb.MatchStart) -> pb.AgentEvent:
        earlier = self._interrupted.pop(start.match_id, None)
        match = earlier if earlier and start.resumed else _Match(start)
        self._matches[start.match_id] = match
        if match.agent is None:
            match.agent = self._make_agent()
        return pb.AgentEvent(ready=pb.Ready(match_id=start.match_id))

    def _move(self, asked: pb.Turn, arrived: float) -> pb.AgentEvent:
        match = self._matches[asked.match_id]
        assert match.agent is not None
        match.history[asked.earlier_moves :] = asked.new_moves
        has_match_clock = asked.HasField("match_seconds_left")
        turn = Turn(
            game=_rules(match.start.game),
            seat=_SEATS[asked.seat],
            number=asked.number,
            view=asked.view,
            state=asked.state,
            move_texts=tuple(asked.legal_moves),
            history=tuple(match.history),
            seed=match.start.seed,
            deadline=arrived + asked.seconds_left,
            match_time_left=asked.match_seconds_left if has_match_clock else None,
            increment=match.start.time_control.increment_seconds,
        )
        move = turn.text_of(match.agent.choose(turn))
        report = match_pb2.SearchReport(**asdict(turn.report)) if turn.report else None
        reply = pb.Reply(
            match_id=asked.match_id, turn=asked.number, move=_sendable(move), report=report
        )
        return pb.AgentEvent(reply=reply)


def _guard(match_id: int, step: Callable[[], pb.AgentEvent]) -> pb.AgentEvent:
    """A failure in an agent's code loses that match, and no other."""
    try:
        return step()
    except Resign:
        return pb.AgentEvent(resign=pb.Resign(match_id=match_id))
    except (Exception, SystemExit):
        log.exception("The agent failed in match %d.", match_id)
        trace = _sendable(traceback.format_exc())
        return pb.AgentEvent(crash=pb.Crash(match_id=match_id, traceback=trace))


def _sendable(text: str) -> str:
    return text[-_LONGEST_TEXT:].encode(errors="replace").decode()


@lru_cache(maxsize=32)
def _rules(spec: str) -> Game[Any] | None:
    try:
        return load_game(spec)
    except SpecError:
        return None


def _describe(start: pb.MatchStart, end: pb.MatchEnd) -> str:
    title = f"Match {start.match_id} against {start.opponent}"
    if not end.HasField("outcome"):
        return f"{title} was void."
    if end.outcome.result == match_pb2.RESULT_DRAW:
        return f"{title}: drawn."
    won = _WINNERS.get(end.outcome.result) == start.seat
    return f"{title}: {'won' if won else 'lost'}. {end.outcome.detail}".strip()
