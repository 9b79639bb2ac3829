"""A review by a short search must be true where it says that it is exact, and agree with itself."""

import random
from functools import cache
from itertools import pairwise
from unittest import mock

import pytest

from plyground_agents.analysis import move_values
from plyground_agents.analysis.reviewing import Reviewer
from plyground_agents.analysis.turning_points import result_of
from plyground_games import SEATS, load_game, load_game_file
from support.outside import ROOT


def random_match(game, seed):
    """Its positions, and the texts of its moves."""
    rng, positions, texts = random.Random(seed), [game.start()], []
    while moves := positions[-1].moves():
        texts.append(game.move_text(positions[-1], move := rng.choice(moves)))
        positions.append(positions[-1].play(move))
    return positions, texts


@cache
def first_seats_value(position):
    if not position.moves():
        return position.utilities()[0]
    values = (first_seats_value(position.play(move)) for move in position.moves())
    return (max, min)[position.mover()](values)


@pytest.mark.parametrize(
    ("spec", "search", "last_plies"),
    [
        ("random-tree:depth=7,branching=3,values=3,extra_turn=0.3", "alphabeta:nodes=30", 7),
        ("coins:n=14", "minimax:depth=2", 14),
        ("tictactoe", "alphabeta:depth=2", 7),
        ("kalah", "alphabeta:nodes=30", 5),
        pytest.param("connect4:width=4,height=4", "engine:depth=2", 11, marks=pytest.mark.slow),
        pytest.param("connect4:width=4,height=4", "engine:nodes=100", 11, marks=pytest.mark.slow),
    ],
)
def test_a_proof_is_carried_to_the_moves_beside_it_and_is_true(spec, search, last_plies):
    is_own = spec == "kalah"
    game = load_game_file(ROOT / "examples/kalah.py", "seeds=2") if is_own else load_game(spec)
    reviewer, proofs = Reviewer(game, search), 0
    for seed in range(60):
        positions, moves = random_match(game, seed)
        if is_own and sum(sum(positions[-last_plies - 1].row(seat)) for seat in SEATS) > 7:
            continue  # Too many seeds are left to try every line.
        opening, utilities = max(0, len(moves) - last_plies), positions[-1].utilities()
        graded, found = reviewer.review_and_solve(moves, opening, utilities, seconds=600)
        results = [result_of(first_seats_value(position)) for position in positions[opening:]]
        turns = [ply for ply, (a, b) in enumerate(pairwise(results), opening + 1) if a != b]
        assert found.turning_point in (None, max(turns, default=None))
        assert found.settled_by >= max(turns, default=opening)
        if reviewer.has_solver:
            assert found == (max(turns, default=None), max(turns, default=opening), False)
        for move in graded:
            assert move.loss >= 0
            if move.exact:
                truths = map(first_seats_value, positions[move.ply - 1 : move.ply + 1])
                assert [move.best_value, move.value] == [t * (1, -1)[move.mover] for t in truths]
                proofs += 1
        for move, reply in pairwise(graded):
            if move.exact or reply.exact:
                assert move.value == reply.best_value * (1 if move.seat == reply.seat else -1)
    assert proofs > 20


def test_a_match_that_goes_round_is_searched_only_once():
    with mock.patch.object(move_values, "deepen", wraps=move_values.deepen) as deepen:
        graded = Reviewer(load_game("pig:goal=9"), "alphabeta:depth=3").review(["hold"] * 600, 0)
    assert deepen.call_count == 2
    assert {move.best_move for move in graded} == {"roll"}


def test_a_move_that_was_cheap_to_refute_is_not_valued_without_limit():
    """With the goal in reach a roll is cut at once, though its own tree has no end."""
    moves = ["roll", "5", "hold", "hold", "roll", "2", "roll", "6", "roll"]
    (roll,) = Reviewer(load_game("pig:goal=9")).review(moves, 8)
    assert (roll.best_move, roll.best_value) == ("hold", 1)
    assert roll.loss > 0


def test_a_search_that_was_whole_only_by_its_cuts_proves_no_worse_move():
    game = load_game_file(ROOT / "examples/kalah.py")
    graded = Reviewer(game).review(list("15662343154654134523521566321521514326565314526"), 33)
    assert {move.value for move in graded if move.exact} <= {-1, 0, 1}
    assert (graded[9].ply, graded[9].value) == (43, 1)


@pytest.mark.slow
def test_a_proven_win_that_the_next_search_misses_is_still_seen_thrown_away():
    reviewer = Reviewer(load_game("connect4"))
    graded = reviewer.review(list("173142443643346347661163177222671272555555"), 4)
    assert [(move.ply, move.best_value) for move in graded[7:9]] == [(12, -1), (13, 1)]
