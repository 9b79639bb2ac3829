"""A match in play: joins the state machine to two clients and a timer."""

import asyncio
import math
import time
from collections.abc import Callable
from functools import partial

from plyground.v1 import agents_pb2 as pb
from plyground_games import SEATS, Mover
from plyground_server import messages
from plyground_server.records import Attempt, Fixture, Outcome, Reason, Void
from plyground_server.referee.client import Client
from plyground_server.referee.clock import Clock
from plyground_server.referee.match import Decision, Match, Prompt
from plyground_server.referee.meter import Meter
from plyground_server.referee.tournament import Tournament

_TRACEBACK_LENGTH = 4000


class Table:
    def __init__(
        self,
        id: int,
        tournament: Tournament,
        fixture: Fixture,
        clients: tuple[Client, Client],
        on_end: Callable[[Attempt], None],
    ) -> None:
        self.id = id
        self.tournament = tournament
        self.clients = clients
        self._fixture = fixture
        self._on_end = on_end

        game, seed, settings = tournament.game, tournament.seed, tournament.settings
        # One that is within its time for a turn of an abandoned match cannot say ready yet.
        still_thinking = max(0, *(c.may_think_until - time.monotonic() for c in clients))
        self._match = Match(
            game,
            opening=partial(seed.opening, game, fixture.round, settings.opening_plies),
            dice=seed.dice(fixture),
            clock=Clock.at_start(settings),
            startup_seconds=settings.startup_time + still_thinking,
            now=time.monotonic,
        )
        self._was_announced = [False, False]
        self._moves_sent = [0, 0]
        self._meters = [Meter(client) for client in clients]
        self._set_timer()
        for client in clients:
            client.tables[id], client.memory_limit = self, settings.memory
            self.announce(client)

    def announce(self, client: Client) -> None:
        """Tells a client of the match, and of its turn if one is waiting."""
        if client.outbox is None or self._match.ending:
            return
        seat, settings = self._seat_of(client), self.tournament.settings
        start = pb.MatchStart(
            match_id=self.id,
            game=settings.game,
            seat=messages.SEATS[seat],
            opponent=self.clients[seat.other].version.agent,
            seed=self.tournament.seed.for_agent(self._fixture, seat),
            time_control=messages.time_control_message(settings),
            resumed=self._was_announced[seat],
            limits=messages.limits_message(settings) if client.version.is_local else None,
        )
        client.send(pb.RefereeEvent(match_start=start))
        self._was_announced[seat], self._moves_sent[seat] = True, 0
        prompt = self._match.prompt
        if prompt and prompt.seat is seat:
            self._ask(prompt)

    def meter_of(self, client: Client) -> Meter:
        return self._meters[self._seat_of(client)]

    def ready(self, client: Client) -> None:
        client.may_think_until = -math.inf
        self.meter_of(client).start()
        self._act_on(self._match.ready(self._seat_of(client)))

    def reply(self, client: Client, reply: pb.Reply, arrived: float) -> None:
        report = messages.read_report(reply.report) if reply.HasField("report") else None
        seat = self._seat_of(client)
        self._act_on(self._match.reply(seat, reply.turn, reply.move, report, arrived))

    def forfeit(self, client: Client, reason: Reason, what_it_did: str, trace: str = "") -> None:
        meter, seat = self.meter_of(client), self._seat_of(client)
        meter.traceback = meter.traceback or trace[-_TRACEBACK_LENGTH:].replace("\0", "")
        if self._match.prompt and self._match.prompt.seat is not seat:
            self._leave_thinking()
        self._act_on(self._match.forfeit(seat, reason, what_it_did))

    def lose_stream(self, client: Client) -> None:
        """In an open tournament, a match that has not begun waits for an agent that left."""
        is_remote = not client.version.is_local
        if self.tournament.settings.open and is_remote and not self._match.prompt:
            self.abandon(Void(f"{client.version.agent} left before it began.", may_recur=False))

    def abandon(self, void: Void) -> None:
        self._leave_thinking()
        self._act_on(self._match.abandon(void))

    def announce_end(self) -> None:
        """Call this once the ending is stored."""
        ending = self._match.ending
        outcome = messages.outcome_message(ending) if isinstance(ending, Outcome) else None
        for seat, client in zip(SEATS, self.clients, strict=True):
            earlier = self._moves_sent[seat]
            end = pb.MatchEnd(
                match_id=self.id,
                outcome=outcome,
                new_moves=self._match.visible_moves[seat][earlier:],
                earlier_moves=earlier,
            )
            client.send(pb.RefereeEvent(match_end=end))
            del client.tables[self.id]

    def _seat_of(self, client: Client) -> Mover:
        return Mover.FIRST if client is self.clients[0] else Mover.SECOND

    def _leave_thinking(self) -> None:
        if prompt := self._match.prompt:
            self.clients[prompt.seat].may_think_until = self._match.deadline

    def _act_on(self, decision: Decision) -> None:
        if isinstance(decision, Prompt):
            self._ask(decision)
            # A timer that rings early is set again, so most moves need not touch it.
            if self._match.deadline < self._rings_at:
                self._timer.cancel()
                self._set_timer()
        elif decision:
            self._timer.cancel()
            self._on_end(self._attempt(decision))

    def _ask(self, prompt: Prompt) -> None:
        seat, match = prompt.seat, self._match
        visible, earlier = match.visible_moves[seat], self._moves_sent[seat]
        now = time.monotonic()
        on_match_clock = match.clocks[seat].remaining - (now - prompt.asked_at)
        turn = pb.Turn(
            match_id=self.id,
            number=prompt.number,
            seat=messages.SEATS[seat],
            view=prompt.view,
            state=prompt.state,
            legal_moves=prompt.legal,
            new_moves=visible[earlier:],
            earlier_moves=earlier,
            seconds_left=match.deadline - now,
            match_seconds_left=on_match_clock if on_match_clock < math.inf else None,
        )
        self.clients[seat].send(pb.RefereeEvent(turn=turn))
        self._moves_sent[seat] = len(visible)

    def _set_timer(self) -> None:
        self._rings_at = self._match.deadline
        delay = self._rings_at - time.monotonic()
        self._timer = asyncio.get_running_loop().call_later(delay, self._ring)

    def _ring(self) -> None:
        match = self._match
        if time.monotonic() < match.deadline:
            self._set_timer()
            return
        for seat, client in zip(SEATS, self.clients, strict=True):
            if match.is_waiting_for(seat):
                if client.grace:
                    self.forfeit(client, Reason.DISCONNECTED, "lost its connection")
                else:
                    client.overran = Reason.TIMEOUT if match.prompt else Reason.NO_SHOW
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
        )
