"""Turns a referee's events into an agent's answers. It does no I/O of its own."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from plyground.v1 import agents_pb2 as pb
from plyground.v1 import match_pb2
from plyground_agents.agent import Agent, Ending, MatchInfo, Resign, SeenMove, Turn
from plyground_agents.asking import (
    LONGEST_TEXT,
    ask_for_move,
    ending_for,
    is_listening,
    rules_of,
    tell_ending,
)
from plyground_agents.failures import END_FAILED, describe_failure
from plyground_games import Mover, SpecError, load_game
from plyground_games.outcomes import Outcome, Reason, SeatOutcome
from plyground_games.seats import ALL_SEATS

log = logging.getLogger(__name__)

_SEATS = {match_pb2.Seat.Value(f"SEAT_{seat.name}"): seat for seat in ALL_SEATS}
_MOVERS = _SEATS | {match_pb2.SEAT_UNSPECIFIED: Mover.CHANCE}
_REASONS = {match_pb2.Reason.Value(f"REASON_{reason.name}"): reason for reason in Reason}
_TWO_PLACES = {
    match_pb2.RESULT_FIRST_WINS: (1, 2),
    match_pb2.RESULT_SECOND_WINS: (2, 1),
    match_pb2.RESULT_DRAW: (1, 1),
    match_pb2.RESULT_BOTH_FORFEIT: (2, 2),
}


@dataclass
class _Match:
    start: pb.MatchStart
    info: MatchInfo
    increment: float
    cpu_seconds: float  # 0 for no limit.
    agent: Agent | None = None  # None until the agent has started.
    history: list[str] = field(default_factory=list)
    wants_moves: bool = False  # Whether the agent is to be told of each move.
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
        self._name = ""  # Known from the Welcome.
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
                for note in event.welcome.notes:
                    log.warning("%s", note)
                self._name = event.welcome.name
                self._interrupted |= self._matches
                self._matches = {}
                if self._interrupted:
                    return pb.AgentEvent(inquiry=pb.Inquiry(match_ids=self._interrupted))
        return None

    def _on_match_start(self, start: pb.MatchStart) -> pb.AgentEvent:
        if start.resumed and start.match_id in self._interrupted:
            match = self._interrupted.pop(start.match_id)
        else:
            seat = _SEATS[start.seat]
            # A 0.1.0 referee names only the opponent.
            pair = (start.opponent, self._name) if seat else (self._name, start.opponent)
            info = MatchInfo(
                game=rules_of(start.game),
                game_spec=start.game,
                seat=seat,
                opponent=start.opponent,
                seed=start.seed,
                agents=tuple(start.agents) or pair,
            )
            increment = start.time_control.increment_seconds
            match = _Match(start, info, increment, start.limits.cpu_seconds)
        if earlier := self._interrupted.pop(start.match_id, None):
            _end(earlier, pb.MatchEnd())  # A restarted referee reuses only a void attempt's id.
        self._matches[start.match_id] = match
        if match.agent:  # The match is resumed, after a reconnection.
            return _ready(match)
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
        match.wants_moves = is_listening(agent) or getattr(agent, "forwards_moves", False)
        return _ready(match)


def _ready(match: _Match) -> pb.AgentEvent:
    ready = pb.Ready(match_id=match.start.match_id, wants_movers=match.wants_moves)
    return pb.AgentEvent(ready=ready)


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
    new_moves = _catch_up(match, asked)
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
        new_moves=new_moves,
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


def _catch_up(match: _Match, event: pb.Turn | pb.MatchEnd) -> list[SeenMove]:
    """Add an event's moves to the history. Return the new ones, if the agent wants them."""
    known = len(match.history) - event.earlier_move_count  # A reconnection repeats them all.
    texts = event.new_moves[known:]
    match.history += texts
    if not match.wants_moves:
        return []
    return list(zip_longest([_MOVERS[mover] for mover in event.new_movers[known:]], texts))


def _end(match: _Match, end: pb.MatchEnd) -> None:
    start, info = match.start, match.info
    ending = Ending(result="void", history=tuple(match.history))
    if end.HasField("outcome"):
        new_moves = _catch_up(match, end)
        ending = ending_for(_outcome_from(end.outcome), info.seat, match.history, new_moves)
    others = ", ".join(name for seat, name in enumerate(info.agents) if seat != info.seat)
    has_place = ending.place and len(info.agents) > 2
    result = f"place {ending.place} of {len(info.agents)}" if has_place else ending.result
    details = "".join(f" {detail}" for detail in (end.outcome.detail, end.private_detail) if detail)
    log.info("Match %d against %s: %s.%s", start.match_id, others, result, details)
    try:
        if match.agent:
            tell_ending(match.agent, info.game, ending)
    except (Exception, SystemExit) as error:
        log.warning("%s %d.\n%s\n", END_FAILED, start.match_id, describe_failure(error))


def _outcome_from(message: match_pb2.Outcome) -> Outcome:
    seats = [(seat.utility, seat.place, seat.reason) for seat in message.seats]
    if not seats:  # A 0.1.0 referee sends none.
        first, second = _TWO_PLACES[message.result]
        seats.append((message.first_utility, first, message.reason))
        seats.append((message.second_utility, second, message.reason))
    return Outcome(tuple(SeatOutcome(u, place, _REASONS[reason]) for u, place, reason in seats))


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
