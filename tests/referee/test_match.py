import math
import random
from collections import Counter

import pytest

from plyground_games import SEATS, Mover, load_game
from plyground_games.clock import Clock
from plyground_games.faults import RulesFault
from plyground_games.match import Match
from plyground_games.match_rules import MatchRules
from plyground_games.outcomes import Reason, Result, Void
from support.faulty_rules import Faulty

FIRST, SECOND = SEATS


class Game:
    """A match, with a time that the test moves."""

    def __init__(self, game="coins", clock=(1, math.inf, 0), opening=(), seed=0):
        self.time = 0.0
        rules = load_game(game) if isinstance(game, str) else game
        dice = random.Random(seed)
        self.match = Match(
            rules,
            MatchRules(rules, lambda: opening, lambda _: dice),
            Clock(*clock),
            30,
            lambda: self.time,
        )

    def begin(self):
        self.match.ready(FIRST)
        self.match.ready(SECOND)
        return self

    def move(self, text, taking=0.0):
        self.time += taking
        (prompt,) = self.match.prompts.values()
        return self.match.reply(prompt.seat, prompt.number, text, None, self.time)


def ending(outcome):
    return outcome.result, outcome.reason


def test_no_clock_runs_until_both_are_ready():
    game = Game()
    assert game.match.ready(FIRST) is None
    game.time = 29
    assert game.match.ready(SECOND)[0].seat is FIRST
    assert game.move("1", taking=0.9)[0].seat is SECOND


def test_the_higher_utility_wins():
    outcome = Game("coins:n=2", opening=[1]).begin().move("1")
    assert (*ending(outcome), outcome.utilities) == (Result.FIRST_WINS, Reason.RULES, (1, -1))


def test_a_legal_move_that_is_late_loses_on_time_and_is_not_played():
    game = Game().begin()
    assert ending(game.move("1", taking=1.001)) == (Result.SECOND_WINS, Reason.TIMEOUT)
    assert game.match.moves == []


def test_an_illegal_move_loses_and_names_the_legal_ones():
    outcome = Game().begin().move("4")
    assert (*ending(outcome), outcome.utilities) == (
        Result.SECOND_WINS,
        Reason.ILLEGAL_MOVE,
        (-1, 1),
    )
    assert outcome.detail == "The first seat played '4'; the legal moves were 1 2 3."


def test_a_repeated_move_never_lands_on_a_later_turn():
    game = Game("pig").begin()
    game.move("hold")
    game.move("hold")
    assert game.match.reply(FIRST, 1, "hold", None, game.time) is None
    assert game.match.reply(SECOND, 3, "hold", None, game.time) is None
    assert len(game.match.moves) == 2


def test_a_match_ends_once():
    match = Game().begin().match
    outcome = match.forfeit(SECOND, Reason.RESIGNED, "resigned")
    later = [
        match.reply(FIRST, 1, "1", None, 0),
        match.forfeit(FIRST, Reason.CRASH, "crashed"),
        match.expire(FIRST),
        match.ready(FIRST),
        match.abandon(Void("stopped")),
    ]
    assert (later, match.ending) == ([None] * 5, outcome)


def test_a_match_clock_runs_down_and_gains_its_increment():
    game = Game(clock=(math.inf, 10, 2)).begin()
    game.move("1", taking=7)
    game.move("1", taking=1)
    assert [clock.remaining for clock in game.match.clocks] == [5, 11]
    assert ending(game.move("1", taking=5.5)) == (Result.SECOND_WINS, Reason.TIMEOUT)


def test_with_both_clocks_a_move_must_meet_both():
    game = Game(clock=(3, 4, 0)).begin()
    assert game.match.deadlines == {FIRST: 3}
    game.move("1", taking=2.5)
    game.move("1")
    assert game.match.deadlines == {FIRST: 4}


@pytest.mark.parametrize(
    ("ready", "result"),
    [([FIRST], Result.FIRST_WINS), ([SECOND], Result.SECOND_WINS), ([], Result.BOTH_FORFEIT)],
)
def test_whoever_is_not_ready_in_time_is_a_no_show(ready, result):
    match = Game().match
    for seat in ready:
        match.ready(seat)
    for seat in SEATS:
        match.expire(seat)
    assert ending(match.ending) == (result, Reason.NO_SHOW)


def test_two_players_that_hold_for_ever_draw():
    game = Game("pig:goal=1").begin()
    while game.match.prompts:
        game.move("hold")
    assert ending(game.match.ending) == (Result.DRAW, Reason.MOVE_LIMIT)


def test_the_referee_rolls_a_fair_die():
    faces = Counter()
    for seed in range(1200):
        game = Game("pig", seed=seed).begin()
        game.move("roll")
        assert game.match.moves[1].mover is Mover.CHANCE
        faces[game.match.moves[1].text] += 1
    assert faces == {face: pytest.approx(200, abs=45) for face in "123456"}


def test_a_fault_of_the_rules_is_nobodys_loss():
    void = Game(Faulty()).begin().move("2")
    assert void == RulesFault(
        "The rules of faulty raised ZeroDivisionError: two is too hard, "
        "in play, at line 14 of faulty_rules.py."
    )
