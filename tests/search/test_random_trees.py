"""Every pruning search, held to one that prunes nothing and shares no code with it."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyground_agents.analysis.orders import Order, Ordering
from plyground_agents.analysis.problem import SearchProblem
from plyground_agents.analysis.solving import solve
from plyground_agents.analysis.tracing import trace
from plyground_agents.builtin import built_in
from plyground_agents.search.alphabeta import alphabeta
from plyground_agents.search.maxn import maxn
from plyground_agents.search.tree import Search
from plyground_games import SEATS, Mover
from plyground_games.trees.generated import RandomTree, Relation


def trees(**fixed):
    return st.builds(
        RandomTree,
        **{
            "branching": st.integers(2, 3),
            "depth": st.integers(1, 5),
            "seed": st.integers(0, 2**32),
            "values": st.sampled_from([1, 3, 100]),  # The fewer, the more ties.
            "chance": st.sampled_from([0, 0.4]),
            "extra_turn": st.sampled_from([0, 0.4]),
            "utilities": st.sampled_from(Relation),
            "k": st.sampled_from([0, 1, 5]),
            "bounded": st.booleans(),
        }
        | {key: st.just(value) for key, value in fixed.items()},
    )


ZERO_SUM = trees(utilities=Relation.OPPOSED, k=0)
ORDERINGS = st.builds(Ordering, st.sampled_from(Order), seed=st.integers(0, 9))


def unpruned(game, position):
    if not position.moves():
        return position.utilities()
    pairs = [unpruned(game, position.play(move)) for move in position.moves()]
    if position.mover() is Mover.CHANCE:
        weighted = list(zip(game.chances(position), pairs, strict=True))
        return tuple(sum(p * pair[seat] for (_, p), pair in weighted) for seat in SEATS)
    return max(pairs, key=lambda pair: round(pair[position.mover()], 9))


def best_moves(game):
    start = game.start()
    values = {str(move): unpruned(game, start.play(move))[0] for move in start.moves()}
    return {move for move, value in values.items() if value > max(values.values()) - 1e-9}


def asked(game, agent, ordering=None):
    return SearchProblem(game, game.start(), built_in(agent), ordering or Ordering())


@settings(max_examples=400)
@given(
    ZERO_SUM, ORDERINGS, st.sampled_from(["minimax", "alphabeta", "maxn", "expectimax:epsilon=0"])
)
def test_in_any_order_a_search_finds_the_value_and_every_best_move(game, ordering, agent):
    solution = solve(asked(game, agent, ordering))
    assert solution.value == pytest.approx(unpruned(game, game.start())[0], abs=1e-9)
    assert set(solution.best_moves) == best_moves(game)


@settings(max_examples=400)
@given(ZERO_SUM, st.sampled_from(SEATS), st.floats(-3, 3), st.floats(0.01, 3))
def test_in_any_window_alphabeta_gives_the_value_or_a_true_bound(game, seat, alpha, width):
    true = unpruned(game, game.start())[seat]
    found = alphabeta(Search(game, seat, discount=0).root(game.start()), alpha, alpha + width)
    assert found > alpha or true <= found + 1e-9
    assert found < alpha + width or true >= found - 1e-9
    assert not alpha < found < alpha + width or found == pytest.approx(true, abs=1e-9)


@pytest.mark.slow
@settings(max_examples=1000)
@given(trees())
def test_maxns_cuts_change_neither_utility(game):
    found = maxn(Search(game, Mover.FIRST, discount=0).root(game.start()))
    assert found == pytest.approx(unpruned(game, game.start()), abs=1e-9)
    assert set(solve(asked(game, "maxn")).best_moves) == best_moves(game)


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        ("alphabeta", {"chance": 1}),
        ("maxn", {"k": 5, "bounded": False}),
        ("maxn", {"utilities": Relation.UNRELATED}),
    ],
    ids=["Star1", "shallow", "immediate"],
)
def test_each_kind_of_cut_is_really_made(agent, options):
    assert sum(solve(asked(RandomTree(seed=n, **options), agent)).cuts for n in range(20)) > 5


@given(trees(utilities=Relation.OPPOSED, k=0, chance=1, bounded=False))
def test_without_bounds_chance_prunes_nothing(game):
    assert solve(asked(game, "alphabeta")).cuts == 0


@settings(max_examples=300)
@given(ZERO_SUM, ORDERINGS)
def test_a_drawn_tree_tells_the_truth_at_every_node(game, ordering):
    problem = asked(game, "alphabeta", ordering)
    traced, solution = trace(problem), solve(problem)
    for drawn in traced.root.walk():
        if not drawn.is_pruned:
            error = drawn.result - unpruned(game, drawn.node.position)[0]
            least, most = {"exact": (0, 0), "at_most": (0, math.inf), "at_least": (-math.inf, 0)}[
                drawn.bound
            ]
            assert least - 1e-9 <= error <= most + 1e-9
    counts = traced.counts()
    assert [counts[key] for key in ("nodes", "leaves", "cuts")] == [
        solution.nodes,
        solution.leaves,
        solution.cuts,
    ]
    assert counts["leaves"] + counts["pruned_leaves"] == game.branching**game.depth


@given(trees(chance=0), st.sampled_from(["alphabeta", "maxn"]))
def test_the_principal_line_ends_at_the_value(game, agent):
    solution = solve(asked(game, agent if game.traits.zero_sum else "maxn"))
    assert game.restore("/".join(solution.line)).utilities()[0] == solution.value
