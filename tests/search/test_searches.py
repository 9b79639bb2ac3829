import math
from functools import cache
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyground_agents.search import Budget, alphabeta_moves, deepen, minimax_moves
from plyground_agents.search.alphabeta import alphabeta
from plyground_agents.search.expectimax import expectimax
from plyground_agents.search.minimax import minimax
from plyground_agents.search.tree import Search
from plyground_games import SEATS, Mover, load_game
from support.positions import after, decisions

SPECS = ["coins", "tictactoe", "connect4", "connect4:width=4,height=4", "pig:goal=12"]
TICTACTOE = load_game("tictactoe")


def root(game, position, depth=math.inf, **options):
    return Search(game, position.mover(), **options).root(position, depth)


@settings(max_examples=300)
@given(decisions(SPECS), st.integers(1, 4))
def test_alphabeta_finds_minimaxs_value_and_best_moves(decision, depth):
    game, position = decision
    full = deepen(minimax_moves, game, position, Budget(depth))
    pruned = deepen(alphabeta_moves, game, position, Budget(depth))
    assert pruned.best_moves == full.best_moves
    assert max(pruned.values.values()) == max(full.values.values())
    assert pruned.nodes <= full.nodes
    assert alphabeta(root(game, position, depth)) == minimax(root(game, position, depth))


@given(decisions(SPECS), st.floats(-1, 1), st.floats(0.001, 1))
def test_outside_its_window_alphabeta_gives_a_true_bound(decision, alpha, width):
    beta = alpha + width
    true, found = minimax(root(*decision, 3)), alphabeta(root(*decision, 3), alpha, beta)
    if found <= alpha:
        assert true <= found
    elif found >= beta:
        assert true >= found
    else:
        assert true == found


@given(decisions(SPECS), st.floats(0, 1))
def test_expectimax_lies_above_minimax_and_meets_it_at_epsilon_zero(decision, epsilon):
    value = minimax(root(*decision, 3))
    assert expectimax(root(*decision, 3), 0).expected == pytest.approx(value)
    assert expectimax(root(*decision, 3), epsilon).expected >= value - 1e-12


@pytest.mark.slow
def test_expectimax_as_x_against_a_uniform_opponent():
    outlook = expectimax(root(TICTACTOE, TICTACTOE.start(), discount=0))
    assert outlook == (pytest.approx(191 / 192), 0)


@pytest.mark.slow
def test_expectimax_as_o_against_an_opponent_that_errs_half_the_time():
    search = Search(TICTACTOE, Mover.SECOND, discount=0)
    assert expectimax(search.root(TICTACTOE.start()), 0.5).expected == pytest.approx(0.592063)


def test_a_chance_node_is_worth_the_mean_of_its_outcomes():
    game = load_game("pig")
    rolling = after(game, "roll 6 roll")
    search = Search(game, Mover.FIRST)
    outcomes = [search.estimate(rolling.play(face)) for face in range(1, 7)]
    assert minimax(search.root(rolling, 0)) == pytest.approx(fmean(outcomes))


@pytest.mark.slow
@pytest.mark.parametrize("value_moves", [minimax_moves, alphabeta_moves])
def test_a_full_search_never_loses_tictactoe_whatever_is_played_against_it(value_moves):
    @cache
    def worst(position, seat):
        if not position.moves():
            return position.utilities()[seat]
        moves = position.moves()
        if position.mover() is seat:
            values = value_moves(root(TICTACTOE, position))
            moves = [move for move in moves if values[move] == max(values.values())]
        return min(worst(position.play(move), seat) for move in moves)

    assert [worst(TICTACTOE.start(), seat) for seat in SEATS] == [0, 0]


@pytest.mark.parametrize("value_moves", [minimax_moves, alphabeta_moves])
def test_the_quicker_win_and_the_slower_loss_are_preferred(value_moves):
    game = load_game("connect4")
    can_win_at_once = after(game, "3 3 4 4 5 5")
    assert deepen(value_moves, game, can_win_at_once, Budget(4)).best_moves == [2, 6]
    lost_in_any_case = after(TICTACTOE, "a1 b1 b2")
    (move,) = deepen(value_moves, TICTACTOE, lost_in_any_case, Budget()).best_moves
    assert TICTACTOE.move_text(lost_in_any_case, move) == "c3"


def test_any_win_beats_any_estimate():
    game = load_game("pig:goal=1000")
    far_ahead = game.restore("999 0 1 first")
    assert deepen(minimax_moves, game, far_ahead, Budget(1)).best_moves == ["hold"]


def test_pruning_buys_depth_from_the_same_nodes():
    game = load_game("connect4")
    full, pruned = (
        deepen(value_moves, game, game.start(), Budget(nodes=2000))
        for value_moves in (minimax_moves, alphabeta_moves)
    )
    assert full.nodes == pruned.nodes == 2000
    assert pruned.depth >= full.depth + 2


def test_deepening_stops_at_the_end_of_the_game():
    game = load_game("coins:n=4")
    assert deepen(minimax_moves, game, game.start(), Budget()).depth == 4
