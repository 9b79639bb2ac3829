"""Turns a referee's events into an agent's answers. It does no I/O of its own."""

import logging
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any

from plyground.v1 import agents_pb2 as pb
from plyground.v1 import match_pb2
from plyground_agents.agent import Agent, Ending, MatchInfo, Report, Resign, Turn
from plyground_agents.failures import describe_failure
from plyground_games import Game, Mover, SpecError, load_game

log = logging.getLogger(__name__)

_SEATS = {match_pb2.SEAT_FIRST: Mover.FIRST, match_pb2.SEAT_SECOND: Mover.SECOND}
_WINNERS = {
    match_pb2.RESULT_FIRST_WINS: match_pb2.SEAT_FIRST,
    match_pb2.RESULT_SECOND_WINS: match_pb2.SEAT_SECOND,
}
_LONGEST_TEXT = 4000
END_FAILED = "end() failed after match"


@dataclass
class _Match:
    start: pb.MatchStart
    agent: Agent | None = None  # Until it has been made and started.
    history: list[str] = field(default_factory=list)
    cpu_when_ready: float = 0.0
    # The last turn, 0 for the start, and its answer. A reconnection may ask for it again.
    answered: tuple[int, pb.AgentEvent] | None = None


class Player:
    """Holds one agent for each match that the process is in."""

    def __init__(
        self, make_agent: Callable[[], Agent], before_match: Callable[[int], object] | None = None
    ) -> None:
        self._make_agent = make_agent
        self._before_match = before_match  # Called with the match's seed.
        self._matches: dict[int, _Match] = {}
        self._interrupted: dict[int, _Match] = {}

    def answer(self, event: pb.RefereeEvent, arrived: float) -> pb.AgentEvent | None:
        match event.WhichOneof("event"):
            case "turn":
                match = self._matches[event.turn.match_id]
                return _once(match, event.turn.number, lambda: _move(match, event.turn, arrived))
            case "match_start":
                return self._announce(event.match_start)
            case "match_end":
                id = event.match_end.match_id
                if ended := self._matches.pop(id, None) or self._interrupted.pop(id, None):
                    _end(ended, event.match_end)
            case "welcome":
                log.info("Connected as %s. Waiting for matches.", event.welcome.name)
                self._interrupted |= self._matches
                self._matches = {}
        return None

    def _announce(self, start: pb.MatchStart) -> pb.AgentEvent:
        if start.resumed and start.match_id in self._interrupted:
            match = self._interrupted.pop(start.match_id)
        else:
            match = _Match(start)
        if not start.resumed:
            # Resumed matches are announced first, so any that are left ended without us.
            while self._interrupted:
                _end(self._interrupted.popitem()[1], pb.MatchEnd())
        self._matches[start.match_id] = match
        return _ready(start) if match.agent else _once(match, 0, lambda: self._start(match))

    def _start(self, match: _Match) -> pb.AgentEvent:
        start = match.start
        if self._before_match:
            self._before_match(start.seed)
        agent = self._make_agent()
        seat = _SEATS[start.seat]
        agent.start(MatchInfo(_rules(start.game), start.game, seat, start.opponent, start.seed))
        match.agent, match.cpu_when_ready = agent, time.process_time()
        return _ready(start)


def _ready(start: pb.MatchStart) -> pb.AgentEvent:
    return pb.AgentEvent(ready=pb.Ready(match_id=start.match_id))


def _once(match: _Match, number: int, step: Callable[[], pb.AgentEvent]) -> pb.AgentEvent:
    """Runs the agent's code once for each turn. A failure in it loses this match, and no other."""
    if match.answered and match.answered[0] == number:
        return match.answered[1]
    id = match.start.match_id
    try:
        answer = step()
    except Resign:
        answer = pb.AgentEvent(resign=pb.Resign(match_id=id))
    except (Exception, SystemExit) as error:
        trace = describe_failure(error)
        log.info("The agent failed in match %d.\n%s", id, trace)
        answer = pb.AgentEvent(crash=pb.Crash(match_id=id, traceback=_sendable(trace)))
    match.answered = (number, answer)
    return answer


def _move(match: _Match, asked: pb.Turn, arrived: float) -> pb.AgentEvent:
    assert match.agent is not None
    start = match.start
    match.history[asked.earlier_moves :] = asked.new_moves
    turn = Turn(
        game=_rules(start.game),
        seat=_SEATS[asked.seat],
        number=asked.number,
        view=asked.view,
        state=asked.state,
        move_texts=tuple(asked.legal_moves),
        history=tuple(match.history),
        seed=start.seed,
        deadline=arrived + asked.seconds_left,
        increment=start.time_control.increment_seconds,
    )
    if asked.HasField("match_seconds_left"):
        turn.match_time_left = asked.match_seconds_left
    if start.limits.cpu_seconds:
        turn.cpu_time_left = start.limits.cpu_seconds - time.process_time() + match.cpu_when_ready
    move = _sendable(turn.text_of(match.agent.choose(turn)))
    report = None if turn.report is None else _report_message(turn.report)
    reply = pb.Reply(match_id=asked.match_id, turn=asked.number, move=move, report=report)
    return pb.AgentEvent(reply=reply)


def _report_message(report: Report) -> match_pb2.SearchReport:
    try:
        return match_pb2.SearchReport(**asdict(report))
    except (TypeError, ValueError):
        raise SpecError(
            f"A report is Report(value, depth, nodes), with whole numbers from 0 for the last "
            f"two, unlike {report!r}."
        ) from None


def _end(match: _Match, end: pb.MatchEnd) -> None:
    start, outcome = match.start, end.outcome
    ending = Ending("void", history=tuple(match.history))
    if end.HasField("outcome"):
        has_won = _WINNERS.get(outcome.result) == start.seat
        ending = Ending(
            "won" if has_won else "drawn" if outcome.result == match_pb2.RESULT_DRAW else "lost",
            match_pb2.Reason.Name(outcome.reason).removeprefix("REASON_").lower(),
            (outcome.first_utility, outcome.second_utility)[_SEATS[start.seat]],
            (*match.history[: end.earlier_moves], *end.new_moves),
        )
    detail = outcome.detail and f" {outcome.detail}"
    log.info("Match %d against %s: %s.%s", start.match_id, start.opponent, ending.result, detail)
    try:
        if match.agent:
            match.agent.end(ending)
    except (Exception, SystemExit) as error:
        log.warning("%s %d.\n%s\n", END_FAILED, start.match_id, describe_failure(error))


def _sendable(text: str) -> str:
    return text[-_LONGEST_TEXT:].encode(errors="replace").decode()


@lru_cache(maxsize=32)
def _rules(spec: str) -> Game[Any] | None:
    try:
        return load_game(spec)
    except SpecError:
        return None
