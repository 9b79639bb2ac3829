"""Any events, in any order and at any times, against a simple model of what must hold."""

import random

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from plyground_games import SEATS, Mover, load_game
from plyground_games.clock import Clock
from plyground_games.match import Match, Prompt
from plyground_games.outcomes import Outcome, Reason, Result, Void
from support.positions import after

SEAT = st.sampled_from(SEATS)
# Time moves in quarters, which floats hold exactly.
MOVE_SECONDS, MATCH_SECONDS, INCREMENT, STARTUP_SECONDS = 2, 5, 0.25, 8


class AnyEvents(RuleBasedStateMachine):
    @initialize(
        spec=st.sampled_from(["coins:n=6", "pig:goal=4", "centipede:length=3", "tictactoe:size=2"]),
        seed=st.integers(0, 99),
        ready=st.sampled_from([SEATS, SEATS, SEATS, SEATS[:1], ()]),
    )
    def announce(self, spec, seed, ready):
        self.game, self.now, self.excused = load_game(spec), 0.0, 0.0
        clock = Clock(MOVE_SECONDS, MATCH_SECONDS, INCREMENT)
        dice = random.Random(seed)
        self.match = Match(
            self.game, list, lambda _: dice, clock, STARTUP_SECONDS, lambda: self.now
        )
        self.prompts, self.endings, self.ready, self.at_fault = [], [], set(), set()
        self.banks, self.accepted = [MATCH_SECONDS] * 2, []
        for seat in ready:
            self.say_ready(seat)

    def note(self, decision):
        if isinstance(decision, Prompt):
            self.prompts.append(decision)
            self.asked_at, self.excused = self.now, 0.0
        elif decision:
            self.endings.append(decision)

    @property
    def waiting(self):
        return self.prompts[-1] if self.prompts and not self.endings else None

    @property
    def used(self):
        return self.now - self.asked_at - self.excused

    @property
    def is_late(self):
        return self.used > min(MOVE_SECONDS, self.banks[self.waiting.seat])

    @rule(seat=SEAT)
    def say_ready(self, seat):
        self.ready.add(seat)
        self.note(self.match.ready(seat))

    @rule(
        quarters=st.sampled_from([1, 4, 8, 9]), is_excused=st.booleans(), timer_rings=st.booleans()
    )
    def wait(self, quarters, is_excused, timer_rings):
        self.now += quarters / 4
        if is_excused and self.waiting:
            self.excused += quarters / 4
            self.match.extend_turn(self.excused)
        if self.waiting:
            assert (self.now > self.match.deadline) == self.is_late
        if timer_rings and self.now > self.match.deadline and not self.endings:
            self.at_fault |= {self.waiting.seat} if self.waiting else set(SEATS) - self.ready
            self.note(self.match.expire())
            assert self.endings

    @precondition(lambda self: self.waiting)
    @rule(choices=st.lists(st.integers(0, 5), min_size=1, max_size=3))
    def play_legally(self, choices):
        for choice in choices:
            if prompt := self.waiting:
                self.reply(prompt.seat, prompt.number, [*prompt.legal][choice % len(prompt.legal)])

    @rule(seat=SEAT, number=st.integers(0, 4), text=st.sampled_from(["1", "roll", "a1", ""]))
    def reply(self, seat, number, text):
        prompt = self.waiting
        is_asked = bool(prompt) and (seat, number) == (prompt.seat, prompt.number)
        if is_asked and (self.is_late or text not in prompt.legal):
            self.at_fault.add(seat)
        elif is_asked:
            self.accepted.append((text, seat, self.used))
            self.banks[seat] += INCREMENT - self.used
        decision = self.match.reply(seat, number, text, None, self.now)
        assert (decision is not None) == is_asked
        self.note(decision)

    @precondition(lambda self: self.now > 1)
    @rule(seat=SEAT, reason=st.sampled_from([Reason.CRASH, Reason.RESIGNED, None]))
    def end_early(self, seat, reason):
        if reason and not self.endings:
            self.at_fault.add(seat)
        self.note(
            self.match.forfeit(seat, reason, "left") if reason else self.match.abandon(Void(""))
        )

    @invariant()
    def it_holds_just_the_moves_that_were_legal_and_in_time(self):
        own = [move[:3] for move in self.match.moves if move.mover is not Mover.CHANCE]
        assert own == self.accepted
        assert [clock.remaining for clock in self.match.clocks] == self.banks
        assert [prompt.number for prompt in self.prompts] == [*range(1, len(self.prompts) + 1)]
        assert not self.prompts or self.ready == set(SEATS)

    @invariant()
    def it_ends_once_and_blames_only_who_was_at_fault(self):
        assert self.endings == ([self.match.ending] if self.match.ending else [])
        if not isinstance(outcome := self.match.ending, Outcome):
            return
        if self.at_fault:
            losers = {
                Result.FIRST_WINS: SEATS[1:],
                Result.SECOND_WINS: SEATS[:1],
                Result.BOTH_FORFEIT: SEATS,
            }
            assert set(losers[outcome.result]) == self.at_fault
        else:
            end = after(self.game, " ".join(move.text for move in self.match.moves))
            assert (outcome.reason, end.moves() or None, outcome.utilities) == (
                Reason.RULES,
                None,
                end.utilities(),
            )


TestAnyEvents = AnyEvents.TestCase
TestAnyEvents.settings = settings(max_examples=300, stateful_step_count=20)
