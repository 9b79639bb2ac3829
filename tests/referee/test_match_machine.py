"""Any events, in any order and at any times, against a simple model of what must hold."""

import math
import random

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from plyground_games import Mover, load_game
from plyground_games.clock import Clock
from plyground_games.match import Match
from plyground_games.match_rules import MatchRules
from plyground_games.move_lists import positions_along
from plyground_games.outcomes import Outcome, Reason, Void
from plyground_server.audit.matches import replay

GAMES = [
    *("coins:n=6", "pig:goal=4", "centipede:length=3", "tictactoe:size=2"),
    *("dilemma:rounds=2", "dilemma:rounds=2,noise=0.3", "pig:goal=4,seats=3"),
    *("tron:size=5,seats=3", "tron:size=5,seats=4"),
]
NUMBER = st.integers(0, 11)  # Of a seat, modulo the game's seats.
# Time moves in quarters, which floats hold exactly.
MOVE_SECONDS, MATCH_SECONDS, INCREMENT, STARTUP_SECONDS = 2, 5, 0.25, 8


class AnyEvents(RuleBasedStateMachine):
    @initialize(
        spec=st.sampled_from(GAMES),
        seed=st.integers(0, 99),
        ready=st.sampled_from([4, 4, 4, 2, 1, 0]),
    )
    def announce(self, spec, seed, ready):
        self.game, self.seed, self.now = load_game(spec), seed, 0.0
        self.seats = self.game.traits.all_seats
        self.match = self.new_match(Clock(MOVE_SECONDS, MATCH_SECONDS, INCREMENT))
        self.turns, self.endings, self.ready, self.at_fault = [], [], set(), set()
        self.waiting, self.answered, self.accepted = {}, {}, []
        self.banks = [MATCH_SECONDS] * len(self.seats)
        for seat in self.seats[:ready]:
            self.say_ready(seat)

    def new_match(self, clock):
        dice = random.Random(self.seed)
        return Match(
            self.game,
            MatchRules(self.game, dice=lambda _: dice),
            clock,
            STARTUP_SECONDS,
            lambda: self.now,
        )

    def note(self, decision):
        if not decision:
            return
        is_played = not isinstance(decision, Void) and len(self.seats) - len(self.at_fault) > 1
        assert not (is_played and self.waiting)
        self.accepted += [self.answered[seat] for seat in sorted(self.answered) if is_played]
        self.waiting, self.answered = {}, {}
        if isinstance(decision, list):
            self.turns.append(decision)
            self.waiting = {prompt.seat: prompt for prompt in decision}
            self.asked_at, self.excused = self.now, dict.fromkeys(self.seats, 0.0)
        else:
            self.endings.append(decision)

    def blame(self, seat):
        if not self.endings:
            self.at_fault.add(seat)
            self.waiting.pop(seat, None)
            self.answered.pop(seat, None)

    def used(self, seat):
        return self.now - self.asked_at - self.excused[seat]

    def is_late(self, seat):
        return self.used(seat) > min(MOVE_SECONDS, self.banks[seat])

    def seat(self, number):
        return self.seats[number % len(self.seats)]

    @rule(number=NUMBER)
    def say_ready(self, number):
        self.ready.add(self.seat(number))
        self.note(self.match.ready(self.seat(number)))

    @rule(
        quarters=st.sampled_from([1, 4, 8, 9]),
        excused=st.sets(st.sampled_from(range(4))),
        timer_rings=st.booleans(),
    )
    def wait(self, quarters, excused, timer_rings):
        self.now += quarters / 4
        for seat in self.waiting:
            if seat in excused:
                self.excused[seat] += quarters / 4
                self.match.extend_turn(seat, self.excused[seat])
            assert (self.now > self.match.deadlines[seat]) == self.is_late(seat)
        overdue = [seat for seat, moment in self.match.deadlines.items() if self.now > moment]
        for seat in overdue if timer_rings else ():
            self.blame(seat)
            self.note(self.match.expire(seat))

    @precondition(lambda self: self.waiting)
    @rule(choices=st.lists(NUMBER, min_size=1, max_size=6))
    def play_legally(self, choices):
        for choice in choices:
            if prompts := list(self.waiting.values()):
                prompt = prompts[choice % len(prompts)]
                self.reply(prompt.seat, prompt.number, [*prompt.legal][choice % len(prompt.legal)])

    @rule(number=NUMBER, turn=st.integers(0, 4), text=st.sampled_from(["1", "roll", "a1", "C", ""]))
    def reply(self, number, turn, text):
        seat = self.seat(number)
        prompt = self.waiting.get(seat)
        is_asked = bool(prompt) and turn == prompt.number
        if is_asked and (self.is_late(seat) or text not in prompt.legal):
            self.blame(seat)
        elif is_asked:
            del self.waiting[seat]
            self.answered[seat] = (text, seat, self.used(seat))
            self.banks[seat] += INCREMENT - self.used(seat)
        decision = self.match.reply(seat, turn, text, None, self.now)
        assert (decision is not None) == (is_asked and not self.waiting)
        self.note(decision)

    @precondition(lambda self: self.now > 1)
    @rule(number=NUMBER, reason=st.sampled_from([Reason.CRASH, Reason.RESIGNED, None]))
    def end_early(self, number, reason):
        if reason:
            self.blame(self.seat(number))
            self.note(self.match.forfeit(self.seat(number), reason, "left"))
        else:
            self.note(self.match.abandon(Void("")))

    @invariant()
    def it_holds_just_the_moves_that_were_legal_and_in_time_once_all_are_in(self):
        own = [move[:3] for move in self.match.moves if move.mover is not Mover.CHANCE]
        assert [move for move in own if move[0] != "forfeit"] == self.accepted
        assert [clock.remaining for clock in self.match.clocks] == self.banks
        assert self.match.prompts == self.waiting
        assert self.waiting or self.endings or not self.turns
        numbers = [prompts[0].number for prompts in self.turns]
        assert numbers == sorted(set(numbers))
        assert self.at_fault or numbers == [*range(1, len(numbers) + 1)]
        assert not self.turns or self.ready | self.at_fault == set(self.seats)

    @invariant()
    def it_ends_once_and_places_last_just_those_at_fault(self):
        assert self.endings == ([self.match.ending] if self.match.ending else [])
        if not isinstance(outcome := self.match.ending, Outcome):
            return
        left = {seat for seat in self.seats if not outcome.seats[seat].reason.is_by_play}
        assert left == self.at_fault
        last = len(self.seats)
        assert not left or {seat for seat in self.seats if outcome.places[seat] == last} == left
        if last - len(left) > 1:
            *_, end = positions_along(self.game, [move.text for move in self.match.moves])
            assert end.mover() is Mover.NOBODY
            assert all(outcome.utilities[s] == end.utilities()[s] for s in set(self.seats) - left)

    @invariant()
    def the_audit_accepts_it(self):
        if isinstance(self.match.ending, Outcome):
            now, self.now = self.now, 0.0
            again = self.new_match(Clock(math.inf, math.inf, 0))
            assert replay(again, self.match.moves, self.match.ending) == ""
            self.now = now


TestAnyEvents = AnyEvents.TestCase
TestAnyEvents.settings = settings(max_examples=400, stateful_step_count=20)
