from collections import Counter
from functools import cache

import pytest

from plyground_agents.search import minimax_moves
from plyground_agents.search.alphabeta import alphabeta
from plyground_agents.search.minimax import minimax
from plyground_agents.search.tree import Search
from plyground_games import Mover, load_game
from plyground_games.perft import perft
from support.positions import after, random_match, reachable

TICTACTOE = load_game("tictactoe")


@pytest.mark.slow
def test_connect_four_perft():
    counts = [perft(load_game("connect4").start(), depth) for depth in range(1, 9)]
    assert counts == [7, 49, 343, 2401, 16807, 117649, 823536, 5673234]


@pytest.mark.parametrize(("width", "height"), [(7, 6), (4, 4), (8, 5), (9, 9)])
def test_connect_fours_tables_count_the_features_that_its_bits_do(width, height):
    game = load_game(f"connect4:width={width},height={height}")
    for seed in range(60):
        for position in random_match(game, seed):
            assert game.features(position) == position.features()
            assert list(game.moves_by_text(position).values()) == position.moves()


def test_tictactoe_positions():
    positions = reachable(TICTACTOE)
    assert len(positions) == 5478
    assert len({frozenset(TICTACTOE.symmetries(p)) for p in positions}) == 765


def test_tictactoe_tree():
    @cache
    def tally(position):
        below = sum((tally(position.play(move)) for move in position.moves()), Counter(nodes=1))
        return below if position.moves() else below + Counter([position.utilities()[0]])

    assert tally(TICTACTOE.start()) == {"nodes": 549_946, 1: 131_184, -1: 77_904, 0: 46_080}


@pytest.mark.parametrize(
    ("first_move", "leaves"),
    [("b2", [1, 2]), ("a1", [-1, 0, 0, 1, 1]), ("b1", [-2, -1, -1, 0, 0])],
)
def test_tictactoe_evaluation_at_depth_two(first_move, leaves):
    position = after(TICTACTOE, first_move)
    distinct = {min(TICTACTOE.symmetries(position.play(move))) for move in position.moves()}
    assert sorted(map(TICTACTOE.evaluate, distinct)) == leaves


def test_tictactoe_counts_a_line_of_two_three_times():
    # X has one line of two and two of one; O has one of one.
    assert TICTACTOE.evaluate(after(TICTACTOE, "a1 b3 b1")) == 3 + 2 - 1


@pytest.mark.parametrize("coins", range(1, 15))
def test_the_mover_loses_coins_exactly_when_one_is_left_over_from_fours(coins):
    game = load_game(f"coins:n={coins}")
    value = minimax(Search(game, Mover.FIRST, discount=0).root(game.start()))
    assert value == (-1 if coins % 4 == 1 else 1)


def test_the_tree_of_four_coins():
    game = load_game("coins:n=4")
    whole, pruned = Search(game, Mover.FIRST, discount=0), Search(game, Mover.FIRST, discount=0)
    assert minimax_moves(whole.root(game.start())) == {1: -1, 2: -1, 3: 1}
    assert alphabeta(pruned.root(game.start())) == 1
    assert (whole.nodes, pruned.nodes) == (15, 14)
    assert [perft(game.start(), depth) for depth in range(6)] == [1, 3, 6, 4, 1, 0]
