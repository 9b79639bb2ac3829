"""A match in play: connects the `Match` state machine to two sessions and a timer."""

import math
from collections.abc import Callable
from functools import partial

from plyground_common.wording import brief, megabytes
from plyground_games import SEATS, Mover
from plyground_games.clock import Clock, Instant
from plyground_games.match import Decision, Prompt
from plyground_games.outcomes import Outcome, Reason, SearchReport, Void
from plyground_server.launch.process_trees import Usage
from plyground_server.records import Attempt, Fixture, MatchSnapshot, SeatRecord
from plyground_server.referee import events
from plyground_server.referee.clock import Stopwatch, Timer
from plyground_server.referee.cpu_waits import CpuWaits
from plyground_server.referee.meter import Meter
from plyground_server.referee.session import AgentSession, SessionState
from plyground_server.referee.tournament import Tournament
from plyground_server.tasks import Tasks

_TRACEBACK_LENGTH = 4000
_STARTUP_POLL_SECONDS = 0.1


class RunningMatch:
    def __init__(
        self,
        id: int,
        tournament: Tournament,
        fixture: Fixture,
        sessions: tuple[AgentSession, AgentSession],
        tasks: Tasks,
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
        self._was_announced = [False, False]
        self._moves_sent = [0, 0]  # To each seat, on its current stream.
        self._meters = [Meter(session) for session in sessions]
        self._turn: tuple[Meter, float] | None = None  # Whose it is, and when it began.
        self.cpu_waits = CpuWaits(self._match, sessions, clock, tasks)
        # The timer is first set for the start-up deadline, or for a turn's if that could be sooner.
        earliest_timeout = clock.now() + min(each.allowance for each in self._match.clocks)
        self._timer = Timer(clock, min(self._match.deadline, earliest_timeout), self._on_timer)
        for session in sessions:
            session.join(id, self)
            self.announce(session)

    @property
    def has_ended(self) -> bool:
        return self._match.ending is not None

    def announce(self, session: AgentSession) -> None:
        """Tell an agent of the match, and of its turn if one is waiting."""
        if session.state is not SessionState.CONNECTED or self.has_ended:
            return
        seat, tournament = self._seat_of(session), self.tournament
        self._meters[seat].start()
        start = events.MatchStart(
            self.id,
            seat,
            opponent=self.sessions[seat.other].version.agent,
            seed=tournament.seeds.agent_seed(self.fixture, seat),
            resumed=self._was_announced[seat],
            settings=tournament.settings,
            has_limits=session.is_launched and not tournament.is_exempt(session.version),
        )
        session.send(start)
        self._was_announced[seat], self._moves_sent[seat] = True, 0
        prompt = self._match.prompt
        if prompt and prompt.seat is seat:
            self._send_turn(prompt, self._clock.now())

    def ready(self, session: AgentSession) -> None:
        seat = self._seat_of(session)
        session.abandoned_turn.restart(0)
        self.tournament.note_ready(session.version)
        if self._match.is_waiting_for(seat) and not self._match.prompt:
            self._meters[seat].note_ready()
        self._act_on(self._match.ready(seat))

    def reply(
        self,
        session: AgentSession,
        number: int,
        move: str,
        report: SearchReport | None,
        arrived: Instant,
    ) -> None:
        """Judge a move that reached the referee at the moment `arrived`."""
        match, seat = self._match, self._seat_of(session)
        # Reading CPU waits is slow, and they matter only to a late move or to a match clock.
        waits_matter = arrived > match.deadline or match.clocks[seat].remaining < math.inf
        if waits_matter and match.prompt and match.is_asking(seat, number):
            judge = partial(self._judge, seat, number, move, report, arrived)
            self.cpu_waits.update_deadline(match.prompt, then=judge)
        else:
            self._judge(seat, number, move, report, arrived)

    def forfeit(
        self, session: AgentSession, reason: Reason, what_it_did: str, traceback: str = ""
    ) -> None:
        seat = self._seat_of(session)
        meter = self._meters[seat]
        meter.traceback = meter.traceback or traceback[-_TRACEBACK_LENGTH:].replace("\0", "")
        if self._match.prompt and self._match.prompt.seat is not seat:
            self._abandon_turn()
        if self._match.is_voided_by(seat) and meter.traceback.strip():
            # A void attempt keeps no log, so its cause quotes the error.
            what_it_did += f": {brief(meter.traceback.strip().splitlines()[-1], 200)}"
        self._act_on(self._match.forfeit(seat, reason, what_it_did))

    def forfeit_for_memory(self, session: AgentSession) -> None:
        limit = megabytes(self.tournament.settings.memory)
        self.forfeit(session, Reason.MEMORY, f"used over {limit} of memory")

    def enforce_limits(self, session: AgentSession, usage: Usage) -> None:
        meter, settings = self._meters[self._seat_of(session)], self.tournament.settings
        meter.charge(usage)
        if self.tournament.is_exempt(session.version):
            return
        if usage.memory > settings.memory:
            session.note_violation(Reason.MEMORY)
            self.forfeit_for_memory(session)
        elif settings.cpu_time and (meter.cpu_seconds or 0) > settings.cpu_time:
            session.note_violation(Reason.TIMEOUT)
            self.forfeit(session, Reason.TIMEOUT, f"used over {settings.cpu_time:g} s of CPU")

    def note_disconnection(self, session: AgentSession) -> None:
        """In an open tournament, a remote agent may leave before the match begins, at no cost."""
        if self.tournament.settings.open and not session.is_launched and not self._match.prompt:
            self.abandon(Void(f"{session.version.agent} left before it began.", may_recur=False))

    def abandon(self, void: Void) -> None:
        self._abandon_turn()
        self._act_on(self._match.abandon(void))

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

    def seat_records(self) -> tuple[SeatRecord, SeatRecord]:
        return self._meters[0].finish(), self._meters[1].finish()

    def announce_end(self, ending: Outcome | Void) -> None:
        """Tell both agents how the match ended. Call this only once the ending is stored."""
        outcome = ending if isinstance(ending, Outcome) else None
        for seat, session in zip(SEATS, self.sessions, strict=True):
            sent = self._moves_sent[seat]
            new_moves = self._match.visible_moves[seat][sent:]
            session.send(events.MatchEnd(self.id, outcome, new_moves, sent))

    def snapshot(self, *, with_moves: bool) -> MatchSnapshot:
        match, game = self._match, self.tournament.game
        shows_moves = with_moves and not game.traits.hidden_information
        return MatchSnapshot(
            self.id,
            self.tournament.id,
            self.fixture,
            game=self.tournament.settings.game if with_moves else game.name,
            moves=[move._replace(report=None) for move in match.moves] if shows_moves else [],
            opening_plies=match.opening_plies,
            plies=len(match.moves),
            thinking_seconds=self._clock.now() - match.asked_at if match.prompt else 0,
        )

    def _seat_of(self, session: AgentSession) -> Mover:
        return SEATS[0] if session is self.sessions[0] else SEATS[1]

    def _judge(
        self, seat: Mover, number: int, move: str, report: SearchReport | None, arrived: Instant
    ) -> None:
        self._act_on(self._match.reply(seat, number, move, report, arrived))

    def _act_on(self, decision: Decision) -> None:
        """Send the next turn, or hand the ending over to be stored."""
        if decision:
            self._time_turn(decision)
        if isinstance(decision, Prompt):
            self._send_turn(decision, self._match.asked_at)
            # Move the timer only to an earlier deadline. If it fires too soon, it is set again.
            if self._match.prompt and self._match.deadline < self._timer.moment:
                self._reset_timer(self._match.deadline)
        elif decision:
            self._timer.cancel()
            self._on_end(self, decision)

    def _time_turn(self, decision: Prompt | Outcome | Void) -> None:
        """Add the real time of the turn that has ended to its seat, and begin any next turn."""
        now = self.since_start.elapsed
        if self._turn:
            meter, began = self._turn
            meter.turn_seconds += now - began
        self._turn = (self._meters[decision.seat], now) if isinstance(decision, Prompt) else None

    def _send_turn(self, prompt: Prompt, now: Instant) -> None:
        seat, match = prompt.seat, self._match
        visible, sent, clock = match.visible_moves[seat], self._moves_sent[seat], match.clocks[seat]
        seconds_left = match.deadline - now
        match_seconds_left = clock.remaining
        if match_seconds_left < math.inf:
            seconds_used = clock.allowance - seconds_left  # More than 0 after a reconnection.
            match_seconds_left -= seconds_used
        turn = events.Turn(self.id, prompt, visible[sent:], sent, seconds_left, match_seconds_left)
        try:
            self.sessions[seat].send(turn)
        except events.TurnTooLarge as error:
            self._act_on(match.abandon(Void(f"{error} Shorten the game's view, state or moves.")))
        else:
            self._moves_sent[seat] = len(visible)

    def _abandon_turn(self) -> None:
        """Note that the seat to move may go on thinking until its deadline."""
        if prompt := self._match.prompt:
            seconds_left = self._match.deadline - self._clock.now()
            self.sessions[prompt.seat].abandoned_turn.restart(seconds_left)

    def _reset_timer(self, moment: Instant) -> None:
        self._timer.cancel()
        self._timer = Timer(self._clock, moment, self._on_timer)

    def _on_timer(self) -> None:
        now, prompt = self._clock.now(), self._match.prompt
        if prompt and now >= self._match.deadline:
            self.cpu_waits.update_deadline(prompt, then=partial(self._check_deadline, now))
        else:
            self._check_deadline(now)

    def _check_deadline(self, now: Instant) -> None:
        match = self._match
        if match.ending:
            return
        extension = 0.0 if match.prompt else max(map(self._startup_extension, SEATS))
        if extension > 0:
            match.deadline = max(match.deadline, now + extension)
        if now < match.deadline:
            self._reset_timer(max(match.deadline, self.cpu_waits.next_reading_at()))
            return
        for seat, session in zip(SEATS, self.sessions, strict=True):
            if not match.is_waiting_for(seat):
                continue
            if session.state is SessionState.RECONNECTING:
                self.forfeit(session, Reason.DISCONNECTED, "lost its connection")
            elif match.prompt:
                session.note_violation(Reason.TIMEOUT)
            else:
                session.note_violation(Reason.NO_SHOW)
                if self.tournament.forgives_no_show(session):
                    self.abandon(Void(f"{session.version.agent} did not answer.", may_recur=False))
        self._act_on(match.expire())

    def _startup_extension(self, seat: Mover) -> float:
        """Return how much longer to wait. Start-up time runs from when the process starts."""
        session = self.sessions[seat]
        if not session.is_launched or not self._match.is_waiting_for(seat):
            return 0
        allowed = self.tournament.settings.startup_time
        if self.tournament.is_exempt(session.version):
            allowed = Clock.exempt().allowance
        used = session.process.age if session.process else 0
        return min(allowed - used, _STARTUP_POLL_SECONDS)
