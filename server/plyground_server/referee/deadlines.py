"""The timer of one match, which finds the seats whose deadlines have passed."""

from collections.abc import Callable, Sequence

from plyground_games import Mover
from plyground_games.clock import Clock, Instant
from plyground_games.match import Match
from plyground_games.match_rules import Prompt
from plyground_server.referee.clock import Timer
from plyground_server.referee.cpu_waits import CpuWaits
from plyground_server.referee.session import AgentSession
from plyground_server.referee.tournament import Tournament

_STARTUP_POLL_SECONDS = 0.1


class DeadlineTimer:
    """It is moved only to an earlier deadline. If it fires too soon, it is set again."""

    def __init__(
        self,
        match: Match[Instant],
        tournament: Tournament,
        sessions: Sequence[AgentSession],
        cpu_waits: CpuWaits,
        expire: Callable[[Mover], None],
    ) -> None:
        self._match = match
        self._tournament = tournament
        self._sessions = sessions
        self._cpu_waits = cpu_waits
        self._expire = expire
        self._clock = clock = tournament.clock
        # It is first set for the start-up deadline, or for a turn's if that could be sooner.
        earliest_timeout = clock.now() + min(each.allowance for each in match.clocks)
        first = min(earliest_timeout, *match.deadlines.values())
        self._timer: Timer | None = Timer(clock, first, self._on_timer)

    def fire_by(self, moment: Instant) -> None:
        if self._timer:
            if self._timer.moment <= moment:
                return
            self._timer.cancel()
        self._timer = Timer(self._clock, moment, self._on_timer)

    def close(self) -> None:
        """Call this once the match has ended."""
        if self._timer:
            self._timer.cancel()
        del self._expire  # It refers to our owner, and collecting such cycles slows the referee.

    def _on_timer(self) -> None:
        self._timer = None
        match, now = self._match, self._clock.now()
        if not match.has_begun:
            extension = max(map(self._startup_extension, match.deadlines), default=0)
            for seat in match.deadlines if extension > 0 else ():
                match.deadlines[seat] = max(match.deadlines[seat], now + extension)
        overdue = [seat for seat, deadline in match.deadlines.items() if now >= deadline]
        self._check([(seat, match.prompts.get(seat)) for seat in overdue], now)

    def _check(self, overdue: list[tuple[Mover, Prompt | None]], now: Instant) -> None:
        """Forfeit each of these seats unless it was waiting for a CPU, and then set the timer."""
        match = self._match
        if not overdue:
            if match.deadlines:
                self.fire_by(min(map(self._cpu_waits.next_check_at, match.deadlines)))
            return
        (seat, prompt), *rest = overdue

        def check() -> None:
            is_unanswered = seat in match.deadlines and match.prompts.get(seat) is prompt
            if is_unanswered and now >= match.deadlines[seat]:
                self._expire(seat)
            self._check(rest, now)

        if prompt:
            self._cpu_waits.update_deadline(prompt, then=check)
        else:
            check()

    def _startup_extension(self, seat: Mover) -> float:
        """Return how much longer to wait. Start-up time runs from when the process starts."""
        session = self._sessions[seat]
        if not session.is_launched:
            return 0
        allowed = self._tournament.settings.startup_time
        if self._tournament.is_exempt(session.version):
            allowed = Clock.exempt().allowance
        used = session.process.age if session.process else 0
        return min(allowed - used, _STARTUP_POLL_SECONDS)
