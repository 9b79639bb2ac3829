"""A match in play: connects the `Match` state machine to its seats' sessions and a timer."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from plyground_common.wording import brief, megabytes
from plyground_games import Mover
from plyground_games.clock import Instant
from plyground_games.match import Decision
from plyground_games.match_rules import Prompt, Request, Ruling
from plyground_games.outcomes import Outcome, Reason, SearchReport, Void
from plyground_server.launch.process_trees import Usage
from plyground_server.records import Attempt, Fixture, MatchSnapshot, SeatRecord
from plyground_server.referee import events
from plyground_server.referee.clock import Stopwatch
from plyground_server.referee.cpu_waits import CpuWaits
from plyground_server.referee.deadlines import DeadlineTimer
from plyground_server.referee.meter import Meter, TurnTimes
from plyground_server.referee.rules_processes import RulesProcesses
from plyground_server.referee.session import AgentSession, SessionState
from plyground_server.referee.tournament import Tournament
from plyground_server.tasks import Tasks

_TRACEBACK_LENGTH = 4000


class RunningMatch:
    def __init__(
        self,
        id: int,
        tournament: Tournament,
        fixture: Fixture,
        sessions: Sequence[AgentSession],
        tasks: Tasks,
        rules_processes: RulesProcesses,
        on_end: Callable[["RunningMatch", Outcome | Void], None],
    ) -> None:
        self.id = id
        self.tournament = tournament
        self.fixture = fixture
        self.sessions = sessions
        self._on_end = on_end
        self._clock = clock = tournament.clock
        self.since_start = Stopwatch(clock)
        self._match = tournament.new_match(fixture, sessions)
        self._rules = None
        if tournament.has_own_rules:
            make_rules = partial(tournament.seeds.rules_for, fixture)
            self._rules = rules_processes.assign(id, tournament.game, make_rules, clock)
        self._seats = dict(zip(sessions, tournament.traits.all_seats, strict=True))
        self._was_announced = [False] * len(sessions)
        self._moves_sent = [0] * len(sessions)  # To each seat, on its current stream.
        self._gets_movers = [False] * len(sessions)
        self._meters = [Meter(session) for session in sessions]
        self._turn_times = TurnTimes(self._meters, self.since_start)
        self.cpu_waits = CpuWaits(self._match, sessions, clock, tasks)
        self._timer = DeadlineTimer(self._match, tournament, sessions, self.cpu_waits, self._expire)
        for session in sessions:
            session.join(id, self)
            self.announce(session)

    @property
    def has_ended(self) -> bool:
        return self._match.ending is not None

    def announce(self, session: AgentSession) -> None:
        """Tell an agent of the match, and of its turn if one is waiting."""
        seat, tournament = self._seats[session], self.tournament
        self._moves_sent[seat] = 0  # The last stream may have lost some, which the ending repeats.
        if session.state is not SessionState.CONNECTED or self.has_ended:
            return
        self._meters[seat].start()
        start = events.MatchStart(
            self.id,
            seat,
            agents=[version.agent for version in self.fixture.seated],
            seed=tournament.seeds.agent_seed(self.fixture, seat),
            resumed=self._was_announced[seat],
            settings=tournament.settings,
            has_limits=session.is_launched and not tournament.is_exempt(session.version),
        )
        session.send(start)
        self._was_announced[seat] = True
        if prompt := self._match.prompts.get(seat):
            self._send_turn(prompt, self._clock.now())

    def ready(self, session: AgentSession, wants_movers: bool = False) -> None:
        seat = self._seats[session]
        self._gets_movers[seat] = wants_movers and not self.tournament.traits.hidden_information
        session.abandoned_turn.restart(0)
        self.tournament.note_ready(session.version)
        if seat in self._match.deadlines and not self._match.has_begun:
            self._meters[seat].note_ready()
        self._act_on(self._match.ready(seat, session.wants))

    def reply(
        self,
        session: AgentSession,
        number: int,
        move: str,
        report: SearchReport | None,
        arrived: Instant,
    ) -> None:
        """Judge a move that reached the referee at the moment `arrived`."""
        match, seat = self._match, self._seats[session]
        prompt = match.prompts.get(seat)
        if not prompt or prompt.number != number:
            return
        # Reading CPU waits is slow, and they matter only to a late move or to a match clock.
        if arrived > match.deadlines[seat] or match.clocks[seat].remaining < math.inf:
            judge = partial(self._judge, seat, number, move, report, arrived)
            self.cpu_waits.update_deadline(prompt, then=judge)
        else:
            self._act_on(match.reply(seat, number, move, report, arrived))

    def forfeit(
        self, session: AgentSession, reason: Reason, what_it_did: str, traceback: str = ""
    ) -> None:
        seat = self._seats[session]
        meter = self._meters[seat]
        meter.traceback = meter.traceback or traceback[-_TRACEBACK_LENGTH:].replace("\0", "")
        if self._match.is_voided_by(seat) and meter.traceback.strip():
            # A void attempt keeps no log, so its cause quotes the error.
            what_it_did += f": {brief(meter.traceback.strip().splitlines()[-1], 200)}"
        others = self._turns_in_progress()
        others.pop(seat, None)
        self._act_on(self._match.forfeit(seat, reason, what_it_did), others)

    def forfeit_for_memory(self, session: AgentSession) -> None:
        limit = megabytes(self.tournament.settings.memory)
        self.forfeit(session, Reason.MEMORY, f"used over {limit} of memory")

    def enforce_limits(self, session: AgentSession, usage: Usage) -> None:
        meter, settings = self._meters[self._seats[session]], self.tournament.settings
        meter.charge(usage)
        is_over_memory = usage.memory > settings.memory
        is_over_cpu = settings.cpu_time and (meter.cpu_seconds or 0) > settings.cpu_time
        if not (is_over_memory or is_over_cpu) or self.tournament.is_exempt(session.version):
            return
        if is_over_memory:
            session.note_violation(Reason.MEMORY)
            self.forfeit_for_memory(session)
        else:
            session.note_violation(Reason.TIMEOUT)
            self.forfeit(session, Reason.TIMEOUT, f"used over {settings.cpu_time:g} s of CPU")

    def note_disconnection(self, session: AgentSession) -> None:
        """In an open tournament, a remote agent may leave before the match begins, at no cost."""
        if self.tournament.settings.open and not session.is_launched and not self._match.has_begun:
            self.abandon(Void(f"{session.version.agent} left before it began.", may_recur=False))

    def abandon(self, void: Void) -> None:
        turns = self._turns_in_progress()
        self._act_on(self._match.abandon(void), turns)

    def attempt(self, ending: Outcome | Void) -> Attempt:
        """Return what is to be stored of the match."""
        return Attempt(
            self.id,
            self.tournament.id,
            self.fixture,
            ending,
            self._match.moves,
            self._match.opening_plies,
            self.seat_records(),
        )

    def seat_records(self) -> list[SeatRecord]:
        for seat, detail in self._match.private_details.items():
            self._meters[seat].traceback = detail
        return [meter.finish() for meter in self._meters]

    def announce_end(self, ending: Outcome | Void) -> None:
        """Tell the agents how the match ended. Call this only once the ending is stored."""
        outcome = ending if isinstance(ending, Outcome) else None
        for session, seat in self._seats.items():
            sent = self._moves_sent[seat]
            new_moves = self._match.visible_moves[seat][sent:]
            detail = self._match.private_details.get(seat, "")
            movers = self._new_movers(seat)
            session.send(events.MatchEnd(self.id, outcome, new_moves, sent, detail, movers))

    def snapshot(self, *, with_moves: bool) -> MatchSnapshot:
        match, game = self._match, self.tournament.game
        shows_moves = with_moves and not self.tournament.traits.hidden_information
        return MatchSnapshot(
            self.id,
            self.tournament.id,
            self.fixture,
            game=self.tournament.settings.game if with_moves else game.name,
            moves=[move._replace(report=None) for move in match.moves] if shows_moves else [],
            opening_plies=match.opening_plies,
            plies=len(match.moves),
            thinking_seconds=self._clock.now() - match.asked_at if match.prompts else 0,
        )

    def _judge(
        self, seat: Mover, number: int, move: str, report: SearchReport | None, arrived: Instant
    ) -> None:
        self._act_on(self._match.reply(seat, number, move, report, arrived))

    def _resume(self, ruling: Ruling) -> None:
        self._act_on(self._match.resume(ruling))

    def _act_on(self, decision: Decision, turns: Mapping[Mover, Instant] | None = None) -> None:
        """Send the next turns, or hand the ending over to be stored.

        `turns` has the deadlines of the seats that go on thinking if the match has now ended.
        """
        match = self._match
        if self._turn_times.is_needed:
            self._turn_times.update(match.prompts, is_new_turn=bool(decision))
        if isinstance(decision, list):
            for prompt in decision:
                self._send_turn(prompt, match.asked_at)
                if match.ending:
                    return
                self._timer.fire_by(match.deadlines[prompt.seat])
        elif isinstance(decision, Request):
            assert self._rules
            self._rules.ask(self.id, decision, then=self._resume)
        elif decision:
            if self._rules:
                self._rules.release(self.id)
            for seat, deadline in (turns or {}).items():
                self.sessions[seat].abandoned_turn.restart(deadline - self._clock.now())
            self._timer.close()
            self._on_end(self, decision)

    def _send_turn(self, prompt: Prompt, now: Instant) -> None:
        seat, match = prompt.seat, self._match
        visible, sent, clock = match.visible_moves[seat], self._moves_sent[seat], match.clocks[seat]
        seconds_left = match.deadlines[seat] - now
        match_seconds_left = clock.remaining
        if match_seconds_left < math.inf:
            seconds_used = clock.allowance - seconds_left  # More than 0 after a reconnection.
            match_seconds_left -= seconds_used
        new_moves, movers = visible[sent:], self._new_movers(seat)
        turn = events.Turn(
            self.id, prompt, new_moves, movers, sent, seconds_left, match_seconds_left
        )
        try:
            self.sessions[seat].send(turn)
        except events.TurnTooLarge as error:
            self.abandon(Void(f"{error} Shorten the game's view, state or moves."))
        else:
            self._moves_sent[seat] = len(visible)

    def _new_movers(self, seat: Mover) -> Sequence[Mover]:
        if not self._gets_movers[seat]:
            return ()
        return [move.mover for move in self._match.moves[self._moves_sent[seat] :]]

    def _turns_in_progress(self) -> dict[Mover, Instant]:
        return dict(self._match.deadlines) if self._match.has_begun else {}

    def _expire(self, seat: Mover) -> None:
        match, session = self._match, self.sessions[seat]
        if session.state is SessionState.RECONNECTING:
            return self.forfeit(session, Reason.DISCONNECTED, "lost its connection")
        session.note_violation(Reason.TIMEOUT if match.has_begun else Reason.NO_SHOW)
        if not match.has_begun and self.tournament.forgives_no_show(session):
            return self.abandon(Void(f"{session.version.agent} did not answer.", may_recur=False))
        self._act_on(match.expire(seat))
        if not match.ending and session.process and len(session.matches) == 1:
            session.process.kill()  # It would take a CPU from the seats that play on.
        return None
