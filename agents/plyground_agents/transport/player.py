"""Turns a referee's events into an agent's answers. It does no I/O of its own."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from plyground.v1 import agents_pb2 as pb
from plyground.v1 import match_pb2
from plyground_agents.agent import Agent, Ending, MatchInfo, Resign, Turn
from plyground_agents.asking import LONGEST_TEXT, ask_for_move, rules_of
from plyground_agents.failures import END_FAILED, describe_failure
from plyground_games import Mover, SpecError, load_game
from plyground_games.seats import ALL_SEATS

log = logging.getLogger(__name__)

_SEATS = {match_pb2.Seat.Value(f"SEAT_{seat.name}"): seat for seat in ALL_SEATS}
_WINS = (match_pb2.RESULT_FIRST_WINS, match_pb2.RESULT_SECOND_WINS)  # Indexed by seat.


@dataclass
class _Match:
    start: pb.MatchStart
    info: MatchInfo
    increment: float
    cpu_seconds: float  # 0 for no limit.
    agent: Agent | None = None  # None until the agent has started.
    history: list[str] = field(default_factory=list)
    cpu_at_start: float = 0.0
    # The last turn's number (0 for the start) and answer, in case a reconnection asks again.
    answered: tuple[int, pb.AgentEvent] | None = None


class Player:
    """Holds one agent for each match that the process is in."""

    def __init__(
        self,
        make_agent: Callable[[], Agent],
        before_match: Callable[[int], object] | None = None,
        after_match: Callable[[int], pb.AgentEvent | None] | None = None,
    ) -> None:
        self._make_agent = make_agent
        self._before_match = before_match  # Called with the match's seed.
        self._after_match = after_match  # Called with the match's id, for an answer to its end.
        self._matches: dict[int, _Match] = {}
        self._interrupted: dict[int, _Match] = {}

    def answer(self, event: pb.RefereeEvent, arrived: float) -> pb.AgentEvent | None:
        match event.WhichOneof("event"):
            case "turn":
                asked = event.turn
                match = self._matches[asked.match_id]
                return _answer_once(match, asked.number, _move, asked, arrived)
            case "match_start":
                return self._on_match_start(event.match_start)
            case "match_end":
                id = event.match_end.match_id
                if ended := self._matches.pop(id, None) or self._interrupted.pop(id, None):
                    _end(ended, event.match_end)
                if self._after_match:
                    return self._after_match(id)
            case "welcome":
                idle = "" if event.welcome.tournament_ids else " It is in no tournament yet."
                log.info("Connected as %s. Waiting for matches.%s", event.welcome.name, idle)
                self._interrupted |= self._matches
                self._matches = {}
                if self._interrupted:
                    return pb.AgentEvent(inquiry=pb.Inquiry(match_ids=self._interrupted))
        return None

    def _on_match_start(self, start: pb.MatchStart) -> pb.AgentEvent:
        if start.resumed and start.match_id in self._interrupted:
            match = self._interrupted.pop(start.match_id)
        else:
            info = MatchInfo(
                game=rules_of(start.game),
                game_spec=start.game,
                seat=_SEATS[start.seat],
                opponent=start.opponent,
                seed=start.seed,
                agents=tuple(start.agents),
            )
            increment = start.time_control.increment_seconds
            match = _Match(start, info, increment, start.limits.cpu_seconds)
        if earlier := self._interrupted.pop(start.match_id, None):
            _end(earlier, pb.MatchEnd())  # A restarted referee reuses only a void attempt's id.
        self._matches[start.match_id] = match
        if match.agent:  # The match is resumed, after a reconnection.
            return _ready(start)
        return _answer_once(match, 0, self._start)

    def _start(self, match: _Match) -> pb.AgentEvent:
        start = match.start
        if match.info.game is None:
            _refuse_other_rules(start.game)
        if self._before_match:
            self._before_match(start.seed)
        match.cpu_at_start = time.process_time()
        agent = self._make_agent()
        agent.start(match.info)
        match.agent = agent
        return _ready(start)


def _ready(start: pb.MatchStart) -> pb.AgentEvent:
    return pb.AgentEvent(ready=pb.Ready(match_id=start.match_id))


def _answer_once(
    match: _Match, number: int, step: Callable[..., pb.AgentEvent], *args: Any
) -> pb.AgentEvent:
    """Run the agent's code at most once for a turn. An error in it loses only this match."""
    if match.answered and match.answered[0] == number:
        return match.answered[1]
    try:
        answer = step(match, *args)
    except Resign:
        answer = pb.AgentEvent(resign=pb.Resign(match_id=match.start.match_id))
    except (Exception, SystemExit) as error:
        id, trace = match.start.match_id, describe_failure(error)
        log.info("The agent failed in match %d.\n%s", id, trace)
        answer = pb.AgentEvent(crash=pb.Crash(match_id=id, traceback=_sendable(trace)))
    match.answered = (number, answer)
    return answer


def _move(match: _Match, asked: pb.Turn, arrived: float) -> pb.AgentEvent:
    assert match.agent is not None
    info, number = match.info, asked.number
    match.history[asked.earlier_move_count :] = asked.new_moves[
        :
    ]  # A protobuf slice copies faster.
    turn = Turn(
        game=info.game,
        seat=info.seat,
        number=number,
        view=asked.view,
        state=asked.state,
        move_texts=tuple(asked.legal_moves[:]),
        history=tuple(match.history),
        seed=info.seed,
        deadline=arrived + asked.seconds_left,
        increment=match.increment,
        cpu_time_left=match.cpu_seconds or None,
    )
    if asked.HasField("match_seconds_left"):
        turn.match_time_left = asked.match_seconds_left
    move = _sendable(ask_for_move(match.agent, turn, match.cpu_at_start))
    answer = pb.AgentEvent()
    reply = answer.reply
    reply.match_id, reply.turn, reply.move = asked.match_id, number, move
    if turn.report is not None:
        reply.report.CopyFrom(match_pb2.SearchReport(**vars(turn.report)))
    return answer


def _end(match: _Match, end: pb.MatchEnd) -> None:
    start, outcome = match.start, end.outcome
    ending = Ending(result="void", history=tuple(match.history))
    if end.HasField("outcome"):
        ending = Ending(
            result=_result_for(match.info.seat, outcome.result),
            reason=match_pb2.Reason.Name(outcome.reason).removeprefix("REASON_").lower(),
            utility=outcome.seats[match.info.seat].utility,
            history=(*match.history[: end.earlier_move_count], *end.new_moves),
        )
    detail = f" {outcome.detail}" if outcome.detail else ""
    log.info("Match %d against %s: %s.%s", start.match_id, start.opponent, ending.result, detail)
    try:
        if match.agent:
            match.agent.end(ending)
    except (Exception, SystemExit) as error:
        log.warning("%s %d.\n%s\n", END_FAILED, start.match_id, describe_failure(error))


def _result_for(seat: Mover, result: Any) -> Literal["won", "drawn", "lost"]:
    if result == match_pb2.RESULT_DRAW:
        return "drawn"
    return "won" if seat < 2 and result == _WINS[seat] else "lost"


def _sendable(text: str) -> str:
    return text[-LONGEST_TEXT:].encode(errors="replace").decode()


def _refuse_other_rules(spec: str) -> None:
    """Raise if this machine has another version of the rules.

    An agent with no rules at all can still play from the turn's text.
    """
    from plyground_games.own_games import RulesDiffer

    try:
        load_game(spec)
    except SpecError as error:
        if isinstance(error, RulesDiffer):
            raise
