"""A review by a short search must be true where it says that it is exact, and agree with itself."""

import random
from itertools import pairwise
from unittest import mock

import pytest

from plyground_agents.analysis import judges
from plyground_agents.analysis.reviewing import Grade, Reviewer
from plyground_games import load_game


def random_match(game, seed):
    rng, position, texts = random.Random(seed), game.start(), []
    while moves := position.moves():
        texts.append(game.move_text(position, move := rng.choice(moves)))
        position = position.play(move)
    return texts


@pytest.mark.parametrize(
    ("spec", "short", "whole"),
    [
        ("random-tree:depth=7,branching=2,values=3", "alphabeta:depth=2", "alphabeta:depth=7"),
        ("coins:n=14", "minimax:depth=2", "alphabeta:depth=14"),
        ("tictactoe", "alphabeta:depth=2", "alphabeta:depth=9"),
        pytest.param(
            "connect4:width=5,height=4",
            "engine:depth=2",
            "engine:nodes=1000000000",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_proof_is_carried_to_the_moves_beside_it_and_is_true(spec, short, whole):
    game = load_game(spec)
    hasty, thorough, proofs = Reviewer(game, short), Reviewer(game, whole), 0
    for seed in range(12):
        graded = hasty.review(moves := random_match(game, seed), 2)
        for move, truth in zip(graded, thorough.review(moves, 2), strict=True):
            assert move.loss >= 0
            if move.is_exact:
                assert (move.value, move.best_value) == (truth.value, truth.best_value)
                proofs += 1
        for move, reply in pairwise(graded):
            if reply.is_exact:
                assert move.value == -reply.best_value
            if move.is_exact and move.value == game.traits.max_utility:
                assert (reply.loss, reply.is_exact) == (0, True)
    assert proofs > 12


def test_a_match_that_the_opening_lost_is_told_from_one_that_a_move_did():
    reviewer, moves = Reviewer(load_game("tictactoe"), "alphabeta:depth=9"), "b2 b1 a1 c3 a3 a2 c1"
    assert reviewer.was_decided(reviewer.review(moves.split(), opening_plies=2))
    assert not reviewer.was_decided(graded := reviewer.review(moves.split(), opening_plies=1))
    assert graded[0].grade is Grade.BLUNDER


def test_a_match_that_goes_round_is_searched_only_once():
    with mock.patch.object(judges, "deepen", wraps=judges.deepen) as deepen:
        graded = Reviewer(load_game("pig:goal=9"), "alphabeta:depth=3").review(["hold"] * 600, 0)
    assert deepen.call_count == 2
    assert {move.best_move for move in graded} == {"roll"}


def test_a_move_that_was_cheap_to_refute_is_not_valued_without_limit():
    """With the goal in reach a roll is cut at once, though its own tree has no end."""
    moves = ["roll", "5", "hold", "hold", "roll", "2", "roll", "6", "roll"]
    (roll,) = Reviewer(load_game("pig:goal=9")).review(moves, 8)
    assert (roll.best_move, roll.best_value) == ("hold", 1)
    assert roll.loss > 0
