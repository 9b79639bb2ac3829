"""Searches of games with more than two seats, held to searches that prune nothing."""

import random
from statistics import fmean
from xml.etree import ElementTree

import pytest

from plyground_agents.analysis.orders import Order, Ordering
from plyground_agents.analysis.problem import SearchProblem
from plyground_agents.analysis.reviewing import Reviewer
from plyground_agents.analysis.solving import solve
from plyground_agents.analysis.tracing import trace
from plyground_agents.builtin import BUILT_IN, built_in
from plyground_agents.learning.searchers import searcher_for
from plyground_agents.practice import play_match
from plyground_agents.search import Budget, deepen, maxn_moves
from plyground_agents.studies.ordering import study_game
from plyground_agents.studies.states import study_states
from plyground_agents.studies.suboptimal import Expectations
from plyground_app.analysis import solutions, trees
from plyground_app.analysis.perft import count_sequences
from plyground_app.analysis.settings import PositionSettings, TreeSettings
from plyground_app.browsing.searches import Search, explore
from plyground_games import Mover, SpecError, load_game
from plyground_games.seats import ALL_SEATS

THREE = "[a: [[(4,3,2), (6,2,1)], [(0,2,7), (5,1,3)]], b: [[(1,7,1), (8,1,0)], [(3,2,4)]]]"


def random_tree(seed):
    """A tree with ties, chance and extra turns, whose declared bounds are tight."""
    rng = random.Random(seed)
    seats, lowest, spare = rng.choice([3, 3, 4, 8]), rng.choice([-2, 0, 1]), rng.choice([2, 6])

    def node(depth):
        if not depth:
            utilities = [lowest] * seats
            for seat in rng.choices(rng.sample(range(seats), 2), k=spare):
                utilities[seat] += 1
            return str(tuple(utilities))
        if rng.random() < 0.1:
            return f"chance [1/4: {node(depth - 1)}, 3/4: {node(depth - 1)}]"
        kind = rng.choice(ALL_SEATS[:seats]).word if rng.random() < 0.4 else ""
        return f"{kind} [{', '.join(node(depth - 1) for _ in range(rng.randint(2, 3)))}]"

    bounds = f"lowest={lowest} total={seats * lowest + spare}"
    bounds += f" highest={lowest + spare}" if seed % 2 else ""
    return load_game(f"tree:{bounds} [{node(3)}, {node(3)}]")


def unpruned(game, position, paranoid=None):
    if not position.moves():
        return position.utilities()
    below = [unpruned(game, position.play(move), paranoid) for move in position.moves()]
    mover = position.mover()
    if mover is Mover.CHANCE:
        chances = [p for _, p in game.chances(position)]
        return tuple(fmean(column, chances) for column in zip(*below, strict=True))
    if paranoid not in (None, mover):
        return min(below, key=lambda utilities: utilities[paranoid])
    return max(below, key=lambda utilities: utilities[mover])


def test_maxns_cuts_change_no_utility_and_its_drawing_tells_the_truth():
    shallow_cuts = 0
    for seed in range(80):
        game = random_tree(seed)
        start = game.start()
        problem = SearchProblem(game, start, built_in("maxn"))
        solution = solve(problem)
        assert tuple(solution.utilities) == pytest.approx(unpruned(game, start))
        values = {move: unpruned(game, start.play(move))[0] for move in start.moves()}
        assert solution.best_moves == [m for m in values if values[m] == max(values.values())]
        shallow_cuts += 0 if seed % 2 else solution.cuts
        for drawn in trace(problem).root.walk():
            true, mover = unpruned(game, drawn.node.position), drawn.node.mover
            if drawn.bound == "at_least":
                assert true[mover] >= drawn.result[mover]
            elif drawn.bound == "at_most":
                assert true[mover] <= drawn.guaranteed[mover]
            elif not drawn.is_pruned:
                assert drawn.result == pytest.approx(true)
    assert shallow_cuts > 40


def test_maxn_makes_no_shallow_cut_when_a_third_seat_could_pay_for_both():
    game = load_game("tree:total=9 [[(4, 3, 2)], [(1, 7, 1), (8, 8, -7)]]")
    assert solve(SearchProblem(game, game.start(), built_in("maxn"))).utilities == [8, 8, -7]


@pytest.mark.parametrize("order", [Order.GIVEN, Order.BEST])
def test_alphabeta_finds_what_the_mover_can_guarantee_against_all_the_others(order):
    for seed in range(30):
        game = random_tree(seed)
        position = game.start().play("1")
        problem = SearchProblem(game, position, built_in("alphabeta"), Ordering(order))
        solution, seat = solve(problem), problem.seat
        assert solution.value == pytest.approx(unpruned(game, position, seat)[seat])
        assert trace(problem).root.result == pytest.approx(solution.value)
        end = game.restore("/".join(["1", *solution.line]))
        assert unpruned(game, end, seat)[seat] == pytest.approx(solution.value)


def test_the_seats_of_a_typed_tree_take_turns_unless_one_is_named():
    game = load_game("tree:[[[[(1,2,3)]]], third [[(4,5,6)]]]")
    for each in (game, load_game(game.spec)):
        movers = [each.restore(path).mover() for path in ("", "1", "1/1", "1/1/1", "2", "2/1")]
        assert movers == [0, 1, 2, 0, 2, 0]
        assert each.view(each.restore("2/1/1"), Mover.FIRST).endswith("worth 4, 5 and 6")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[(1,2,3), (1,2)]", "column 11: this leaf has 2 utilities, and another has 3"),
        ("[(1,2), (1,2,3)]", "column 9: this leaf has 3 utilities, and another has 2"),
        ("[1, (1,2,3)]", "column 2: this leaf has 1 utility, and another has 3"),
        ("[(1,2,3,4,5,6,7,8,9)]", "a leaf may have 8 utilities"),
        ("[min [(1,2,3)]]", "3 seats, so a node's kind is one of first, second, third, chance"),
        ("[fourth [(1,2,3)]]", "3 seats, so a node's kind is one of"),
        ("[(1,5, 2,5)]", "1,5 may be one number or two"),
        ("total = 5 [(1,2,3)]", "breaks the declared total"),
    ],
)
def test_a_mistake_in_a_tree_of_more_seats_is_named(text, message):
    with pytest.raises(SpecError, match=message):
        load_game(f"tree:{text}")


def test_every_kind_of_drawing_shows_each_seat_and_its_utility():
    game = load_game(f"tree:{THREE}")
    drawn = {
        form: trees.draw_tree(game, TreeSettings.of(), form) for form in ("table", "dot", "svg")
    }
    assert "1*: third (4, 3, 2)" in drawn["table"]
    assert r'"third\n(4, 3, 2)"' in drawn["dot"]
    assert {"third", "3", "(4, 3, 2)"} <= set(ElementTree.fromstring(drawn["svg"]).itertext())
    root = trees.tree(game, TreeSettings.of()).root
    assert (root["value"], root["children"][0]["seat"]) == ([4, 3, 2], "second")
    by_maxn = " ".join(explore(Search(tree=THREE, algorithm="maxn")).steps)
    assert "gives (6, 2, 1), so the third seat keeps (4, 3, 2)." in by_maxn
    paranoid = " ".join(explore(Search(tree=THREE)).steps)
    assert "gives 4, so MIN (third) can do at least that well. β falls to 4." in paranoid


@pytest.mark.slow
@pytest.mark.parametrize("searcher", ["maxn", "alphabeta"])
def test_three_seat_pig_to_two_points_is_won_by_the_first_to_roll_more_than_one(searcher):
    game = load_game("pig:seats=3,goal=2")
    solution = solutions.solve(game, PositionSettings.of(searcher=searcher))
    utilities = [1.5 * wins / 43 - 0.5 for wins in (36, 6, 1)]
    assert solution.value == pytest.approx(utilities[0])
    assert solution.utilities == (pytest.approx(utilities) if searcher == "maxn" else None)


@pytest.mark.parametrize("agent", ["maxn", "alphabeta", "mcts"])
def test_a_search_in_any_seat_beats_two_random_players_at_pig(agent):
    wins = 0
    for seed in range(18):
        entrants = [f"{agent}:nodes=100" if seat == seed % 3 else "random" for seat in range(3)]
        wins += play_match("pig:seats=3,goal=15", *entrants, seed=seed).winner == seed % 3
    assert wins >= 11  # Random play would win 6.


def test_the_evaluation_for_two_seats_is_not_used_for_three():
    game = load_game("pig:seats=3,goal=30")
    solution = solutions.solve(
        game, PositionSettings.of(searcher="maxn:depth=1", position="0 0 28 0 third")
    )
    assert solution.utilities[2] > 0.4
    assert sum(solution.utilities) == pytest.approx(0)
    assert "two seats" in built_in("maxn:eval=learned").refusal(game)
    with pytest.raises(SpecError, match="An evaluation needs a game of two seats"):
        deepen(maxn_moves, game, game.start(), Budget(1), evaluate=game.evaluate)


@pytest.mark.parametrize(
    ("spec", "players", "advice"),
    [
        ("pig:seats=3", {"random", "mcts", "maxn", "alphabeta"}, "try maxn"),
        ("tron", {"random", "mcts"}, "try mcts"),
        ("dilemma", {"random", "mcts"}, "try mcts"),
    ],
)
def test_an_agent_that_cannot_play_names_one_that_can(spec, players, advice):
    refusals = {kind: built_in(kind).refusal(load_game(spec)) for kind in BUILT_IN}
    assert {kind for kind, reason in refusals.items() if not reason} == players
    assert all(advice in reason for reason in refusals.values() if reason)


@pytest.mark.parametrize(("spec", "message"), [("pig:seats=3", "has 3"), ("tron", "move at once")])
def test_reviews_studies_and_learning_refuse_all_but_two_seats_in_turn(spec, message):
    studies = [lambda g: study_states(g, 2), lambda g: list(study_game(g, 2, 0)), Expectations]
    for begin in [Reviewer, searcher_for, *studies]:
        with pytest.raises(SpecError, match=message):
            begin(load_game(spec))


def test_perft_counts_joint_moves():
    assert count_sequences(load_game("tron:seats=3"), 2).nodes == 4**3 * 3**3


def test_solve_and_tree_refuse_moves_made_at_once():
    for begin in [
        lambda game: solutions.solve(game, PositionSettings.of(searcher="engine")),
        lambda game: trees.tree(game, TreeSettings.of(depth=1)),
        lambda game: explore(Search(game=game.spec)),
    ]:
        with pytest.raises(SpecError, match="in tron they move at once"):
            begin(load_game("tron"))
