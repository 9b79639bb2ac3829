"""A match in play: joins the state machine to two clients and a timer."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from plyground.v1 import agents_pb2 as pb
from plyground.v1 import match_pb2, results_pb2
from plyground_common.wording import brief, megabytes
from plyground_games import SEATS, Mover
from plyground_games.clock import Clock
from plyground_games.match import Decision, Match, Prompt
from plyground_games.outcomes import Outcome, Reason, Void
from plyground_server import messages
from plyground_server.limits import FRAME_BYTES
from plyground_server.records import Attempt, Fixture, MatchSnapshot
from plyground_server.referee.client import Client
from plyground_server.referee.crowding import Crowding
from plyground_server.referee.machine_faults import after_last_news, unless_a_machine_failed
from plyground_server.referee.meter import Meter
from plyground_server.referee.pulse import Alarm
from plyground_server.referee.tournament import Tournament
from plyground_server.tasks import Tasks

_TRACEBACK_LENGTH = 4000
_RECHECK_SECONDS = 0.1
_LARGEST_TURN_BYTES = FRAME_BYTES - 64  # The frame adds a few bytes of its own.


class Table:
    def __init__(
        self,
        id: int,
        tournament: Tournament,
        fixture: Fixture,
        clients: tuple[Client, Client],
        tasks: Tasks,
        on_end: Callable[[Attempt], None],
    ) -> None:
        self.id = id
        self.tournament = tournament
        self.clients = clients
        self._fixture = fixture
        self._on_end = on_end

        game, settings = tournament.game, tournament.settings
        self._pulse, self._lost_before = tournament.pulse, tournament.pulse.lost_seconds
        # One that is within its time for a turn of an abandoned match cannot say ready yet.
        thinking = [client.may_think_until for client in clients]
        if not all(client.version.is_local for client in clients):
            thinking.append(tournament.earlier_turns_end)
        still_thinking = max(0, max(thinking) - time.monotonic())
        self._match = Match(
            game,
            opening=partial(tournament.opening, fixture.round),
            dice=tournament.luck.dice(fixture) if game.traits.chance else None,
            clock=settings.clock,
            startup_seconds=settings.startup_time + still_thinking,
            now=self._pulse.now,
            exempt=[seat for seat in SEATS if tournament.is_exempt(clients[seat].version)],
            yardsticks=[seat for seat in SEATS if tournament.is_yardstick(clients[seat].version)],
            must_start=bool(tournament.comparison),
        )
        self._began = time.monotonic()
        self._was_announced = [False, False]
        self._moves_sent = [0, 0]
        self._meters = [Meter(client) for client in clients]
        self._crowding = Crowding(self._match, self._meters, self._pulse, tasks)
        earliest_timeout = self._pulse.now() + min(c.allowance for c in self._match.clocks)
        self._set_timer(min(self._match.deadline, earliest_timeout))
        for client in clients:
            client.tables[id] = self
            client.done.clear()
            self.announce(client)

    def announce(self, client: Client) -> None:
        """Tells a client of the match, and of its turn if one is waiting."""
        if client.outbox is None or self._match.ending:
            return
        seat, start = self._seat_of(client), client.next_event().match_start
        has_limits = client.version.is_local and not self.tournament.is_exempt(client.version)
        self._meters[seat].start()
        start.CopyFrom(_announcement(self.tournament, has_limits))
        start.match_id, start.seat = self.id, messages.SEATS[seat]
        start.opponent = self.clients[seat.other].version.agent
        start.seed = self.tournament.luck.agents_seed(self._fixture, seat)
        start.resumed = self._was_announced[seat]
        self._was_announced[seat], self._moves_sent[seat] = True, 0
        prompt = self._match.prompt
        if prompt and prompt.seat is seat:
            self._ask(prompt, self._pulse.now())

    def meter_of(self, client: Client) -> Meter:
        return self._meters[self._seat_of(client)]

    def ready(self, client: Client) -> None:
        client.may_think_until = -math.inf
        self.tournament.note_ready(client.version)
        if self._match.is_waiting_for(self._seat_of(client)) and not self._match.prompt:
            self.meter_of(client).note_ready()
        self._act_on(self._match.ready(self._seat_of(client)))

    def reply(self, client: Client, reply: pb.Reply, arrived: float) -> None:
        report = messages.read_report(reply.report) if reply.HasField("report") else None
        match, seat, number, move = self._match, self._seat_of(client), reply.turn, reply.move

        def judge() -> None:
            self._act_on(match.reply(seat, number, move, report, arrived))

        does_time_count = arrived > match.deadline or match.clocks[seat].remaining < math.inf
        if does_time_count and match.is_asking(seat, number):
            self._crowding.excuse_before(judge)
        else:
            judge()

    def forfeit(self, client: Client, reason: Reason, what_it_did: str, trace: str = "") -> None:
        meter, seat = self.meter_of(client), self._seat_of(client)
        meter.traceback = meter.traceback or trace[-_TRACEBACK_LENGTH:].replace("\0", "")
        if self._match.prompt and self._match.prompt.seat is not seat:
            self._leave_thinking()
        if self._match.is_voided_by(seat) and meter.traceback.strip():
            # A void attempt keeps no log.
            what_it_did += f": {brief(meter.traceback.strip().splitlines()[-1], 200)}"
        self._act_on(self._match.forfeit(seat, reason, what_it_did))

    def forfeit_for_memory(self, client: Client) -> None:
        limit = megabytes(self.tournament.settings.memory)
        self.forfeit(client, Reason.MEMORY, f"used over {limit} of memory")

    def lose_stream(self, client: Client) -> None:
        """In an open tournament, a match that has not begun waits for an agent that left."""
        is_remote = not client.version.is_local
        if self.tournament.settings.open and is_remote and not self._match.prompt:
            self.abandon(Void(f"{client.version.agent} left before it began.", may_recur=False))

    def abandon(self, void: Void) -> None:
        self._leave_thinking()
        self._act_on(self._match.abandon(void))

    def excuse_crowding(self) -> None:
        """Call this often. It spares a thinking agent the time that others took its core."""
        self._crowding.excuse_if_due()

    @property
    def has_ended(self) -> bool:
        return self._match.ending is not None

    @property
    def lags(self) -> bool:
        return any(client.process and client.process.lags for client in self.clients)

    async def settled(self, attempt: Attempt) -> Attempt:
        """Adds the last news of its processes, if they lag."""
        assert isinstance(attempt.ending, Outcome)
        ending = await after_last_news(attempt.ending, self.clients, self._began)
        seats = (self._meters[0].close(), self._meters[1].close())
        return replace(attempt, ending=ending, seats=seats)

    def take_output(self) -> list[str]:
        return [client.process.output.take() if client.process else "" for client in self.clients]

    def for_spectators(self, *, with_moves: bool) -> results_pb2.LiveMatch:
        match, (round, first, second) = self._match, self._fixture
        is_shown = with_moves and not self.tournament.game.traits.hidden_information
        moves = match.moves if is_shown else []
        return results_pb2.LiveMatch(
            match=match_pb2.Match(
                id=self.id,
                tournament_id=self.tournament.id,
                round=round,
                game=self.tournament.settings.game if with_moves else self.tournament.game.name,
                first=first.agent,
                first_version=first.label,
                second=second.agent,
                second_version=second.label,
                moves=[messages.move_message(move._replace(report=None)) for move in moves],
                opening_plies=match.opening_plies,
            ),
            plies=len(match.moves),
            thinking_seconds=self._pulse.now() - match.prompt.asked_at if match.prompt else 0,
        )

    def snapshot(self, *, with_moves: bool) -> MatchSnapshot:
        match, game = self._match, self.tournament.game
        shows_moves = with_moves and not game.traits.hidden_information
        return MatchSnapshot(
            self.id,
            self.tournament.id,
            self._fixture,
            game=self.tournament.settings.game if with_moves else game.name,
            moves=[move._replace(report=None) for move in match.moves] if shows_moves else [],
            opening_plies=match.opening_plies,
            plies=len(match.moves),
            thinking_seconds=self._pulse.now() - match.prompt.asked_at if match.prompt else 0,
        )

    def announce_end(self, ending: Outcome | Void) -> None:
        """Call this once the ending is stored."""
        outcome = messages.outcome_message(ending) if isinstance(ending, Outcome) else None
        for seat, client in zip(SEATS, self.clients, strict=True):
            earlier = self._moves_sent[seat]
            end = pb.MatchEnd(
                match_id=self.id,
                outcome=outcome,
                new_moves=self._match.visible_moves[seat][earlier:],
                earlier_move_count=earlier,
            )
            client.next_event().match_end.CopyFrom(end)

    def _seat_of(self, client: Client) -> Mover:
        return Mover.FIRST if client is self.clients[0] else Mover.SECOND

    def _startup_left(self, client: Client) -> float:
        """The wait for a machine to start its process does not count."""
        if not client.version.is_local or not self._match.is_waiting_for(self._seat_of(client)):
            return 0
        allowed = self.tournament.settings.startup_time
        if self.tournament.is_exempt(client.version):
            allowed = Clock.exempt().allowance
        started_at = client.process and client.process.started_at
        return min(allowed - (time.monotonic() - started_at if started_at else 0), _RECHECK_SECONDS)

    def _leave_thinking(self) -> None:
        if prompt := self._match.prompt:
            left = self._match.deadline - self._pulse.now()
            self.clients[prompt.seat].may_think_until = time.monotonic() + left

    def _act_on(self, decision: Decision) -> None:
        if isinstance(decision, Prompt):
            self._ask(decision, decision.asked_at)
            # A timer that rings early is set again, so most moves need not touch it.
            if self._match.prompt and self._match.deadline < self._timer.moment:
                self._timer.cancel()
                self._set_timer(self._match.deadline)
        elif decision:
            self._timer.cancel()
            self._on_end(self._attempt(unless_a_machine_failed(decision, self.clients)))

    def _ask(self, prompt: Prompt, now: float) -> None:
        seat, match = prompt.seat, self._match
        visible, earlier = match.visible_moves[seat], self._moves_sent[seat]
        turn = (event := self.clients[seat].next_event()).turn
        turn.match_id, turn.number, turn.seat = self.id, prompt.number, messages.SEATS[seat]
        turn.view, turn.state = prompt.view, prompt.state
        turn.legal_moves.extend(prompt.legal)
        turn.new_moves.extend(visible[earlier:])
        turn.earlier_move_count, turn.seconds_left = earlier, match.deadline - now
        if (clock := match.clocks[seat]).remaining < math.inf:
            turn.match_seconds_left = turn.seconds_left + clock.remaining - clock.allowance
        if (size := turn.ByteSize()) <= _LARGEST_TURN_BYTES:
            self._moves_sent[seat] = len(visible)
            return
        event.Clear()
        cause = (
            f"A turn takes {size:,} bytes, and the limit on a frame is {megabytes(FRAME_BYTES)}."
        )
        self._act_on(match.abandon(Void(f"{cause} Shorten the game's view, state or moves.")))

    def _set_timer(self, moment: float) -> None:
        self._timer = Alarm(self._pulse, moment, self._ring)

    def _ring(self) -> None:
        now = self._pulse.now()
        if self._match.prompt and now >= self._match.deadline:
            self._crowding.excuse_before(partial(self._check_deadline, now))
        else:
            self._check_deadline(now)

    def _check_deadline(self, now: float) -> None:
        match = self._match
        if match.ending:
            return
        if not match.prompt and (left := max(map(self._startup_left, self.clients))) > 0:
            match.deadline = max(match.deadline, now + left)
        if now < match.deadline:
            self._timer.cancel()
            self._set_timer(max(match.deadline, self._crowding.next_look()))
            return
        for seat, client in zip(SEATS, self.clients, strict=True):
            if not match.is_waiting_for(seat):
                continue
            if client.grace:
                self.forfeit(client, Reason.DISCONNECTED, "lost its connection")
            elif match.prompt:
                client.overran = Reason.TIMEOUT
            else:
                client.overran = Reason.NO_SHOW
                if self.tournament.excuses_no_show(client):
                    self.abandon(Void(f"{client.version.agent} did not answer.", may_recur=False))
        self._act_on(match.expire())

    def _attempt(self, ending: Outcome | Void) -> Attempt:
        match = self._match
        return Attempt(
            self.id,
            self.tournament.id,
            self._fixture,
            ending,
            match.moves,
            match.opening_plies,
            (self._meters[0].close(), self._meters[1].close()),
            self._pulse.lost_seconds - self._lost_before,
        )


@lru_cache(maxsize=16)
def _announcement(tournament: Tournament, has_limits: bool) -> pb.MatchStart:
    """What is the same for all of a tournament's matches."""
    settings = tournament.settings
    return pb.MatchStart(
        game=settings.game,
        time_control=messages.time_control_message(settings),
        limits=messages.limits_message(settings) if has_limits else None,
    )
