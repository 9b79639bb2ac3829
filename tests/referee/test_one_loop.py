"""Play in process and play under the referee agree."""

import math
import random

import pytest

from plyground_agents import play_match, turn_after
from plyground_games import SEATS, IllegalMove, Mover, load_game
from plyground_games.clock import Clock
from plyground_games.match import Match
from plyground_games.match_rules import MatchRules
from plyground_games.outcomes import Reason
from plyground_games.untimed_match import UntimedMatch
from support.faulty_rules import Faulty


@pytest.mark.parametrize("spec", ["connect4", "pig:goal=20", "centipede", "othello"])
def test_turn_after_gives_the_turn_that_the_referee_would(spec):
    game, rng = load_game(spec), random.Random(1)
    match = Match(
        game,
        MatchRules(game, dice=lambda _: rng),
        Clock(math.inf, math.inf, 0),
        math.inf,
        lambda: 0.0,
    )
    for seat in SEATS:
        match.ready(seat)
    while match.prompts:
        (prompt,) = match.prompts.values()
        turn = turn_after(game, [move.text for move in match.moves])
        assert (turn.seat, turn.number) == (prompt.seat, prompt.number)
        assert (turn.view, turn.state) == (prompt.view, prompt.state)
        assert turn.move_texts == list(prompt.legal)
        assert list(turn.history) == match.visible_moves[prompt.seat]
        match.reply(prompt.seat, prompt.number, rng.choice(turn.move_texts), None, 0.0)


def test_turns_are_numbered_from_the_end_of_the_opening_and_skip_chance():
    assert turn_after("connect4", "4 4 3").number == 4
    assert turn_after("pig", ["roll", "3"]).number == 2
    assert UntimedMatch(load_game("coins"), opening=[1, 2]).turn_number == 1


def test_an_untimed_match_lets_errors_through():
    match = UntimedMatch(Faulty())
    with pytest.raises(IllegalMove):
        match.play_text("9")
    assert match.moves == []
    with pytest.raises(ZeroDivisionError):
        match.play_text("2")
    with pytest.raises(ZeroDivisionError):
        play_match(Faulty(), "random", "random", opening="2")


def test_self_play_keeps_no_moves_but_obeys_the_move_limit():
    game = load_game("pig:goal=1")
    match = UntimedMatch(game, lambda _: random.Random(0), keeps_moves=False)
    while not match.outcome:
        match.play("hold")
    assert (match.outcome.reason, match.plies) == (Reason.MOVE_LIMIT, game.traits.max_moves)
    assert (match.mover, match.moves, match.visible_moves) == (Mover.NOBODY, [], [[], []])
