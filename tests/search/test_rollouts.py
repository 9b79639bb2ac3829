"""Monte Carlo tree search, and estimates by rollouts."""

import random

import pytest

from plyground_agents import play_match, turn_after
from plyground_agents.builtin import built_in
from plyground_agents.search import Budget, alphabeta_moves, deepen, minimax_moves
from plyground_agents.search.mcts import mcts
from plyground_games import SEATS, load_game
from support.outside import needs_openspiel
from support.positions import after


def share(game, agent, pairs):
    seatings = [(agent, "random"), ("random", agent)]
    won = (
        play_match(game, *seatings[seat], seed=n).winner is seat
        for n in range(pairs)
        for seat in SEATS
    )
    return sum(won) / (2 * pairs)


@pytest.mark.parametrize(
    ("spec", "moves", "best"),
    [
        ("tictactoe", "a1 b2 a2", "a3"),
        ("tree:[a: chance [0.9: 0, 0.1: 10], b: 3]", "", "b"),
        ("tree:[a: chance [0.1: 0, 0.9: 10], b: 6]", "", "a"),
        ("tree:[a: [(5, 0), (1, 9)], b: [(4, 8), (0, 1)]]", "", "b"),
    ],
    ids=["a block", "long odds", "short odds", "two utilities"],
)
def test_mcts_finds_the_best_move(spec, moves, best):
    game = load_game(spec)
    position = after(game, moves)
    for seed in range(5):
        found = mcts(game, position, position.mover(), Budget(nodes=2000), random.Random(seed), 0.7)
        assert game.move_text(position, found.move) == best


@pytest.mark.slow
@needs_openspiel
def test_mcts_beats_random_at_go():
    assert share("openspiel:go(board_size=7)", "mcts", 5) >= 0.9


@pytest.mark.slow
@needs_openspiel
def test_expectimax_beats_random_at_a_game_of_dice_with_no_evaluation():
    assert share("openspiel:pig(winscore=30)", "expectimax:depth=2", 20) > 0.6


@needs_openspiel
def test_rollouts_are_seeded_and_pruning_changes_no_best_move():
    game = load_game("openspiel:connect_four")
    position = after(game, "3 0 3 1")
    pruned, again, full, other = (
        deepen(search, game, position, Budget(2), seed=seed)
        for search, seed in [
            (alphabeta_moves, 1),
            (alphabeta_moves, 1),
            (minimax_moves, 1),
            (minimax_moves, 2),
        ]
    )
    assert pruned == again
    assert pruned.best_moves == full.best_moves
    assert full.values != other.values


@pytest.mark.parametrize("seconds", [-1, 0.05])
def test_mcts_answers_when_the_clock_stops_it_and_says_so(seconds):
    turn = turn_after("connect4", move_time=seconds)
    assert built_in("mcts:nodes=1000000000").choose(turn) in turn.moves
    assert turn.report.cut_short
