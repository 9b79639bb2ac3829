"""A review names a turning point only if it is proven, and says what is known otherwise."""

from types import SimpleNamespace

import pytest

from plyground_agents.analysis.move_values import Decision, MoveValue
from plyground_agents.analysis.turning_points import DRAW, TurningPointSearch
from plyground_app.analysis.grading import grade_moves
from plyground_games import load_game

FIRST_WON, DRAWN, SECOND_WON = (1, -1), (0, 0), (-1, 1)
SHORT = "alphabeta:depth=2"


def review(spec, moves, opening_plies, utilities, search=None):
    match = SimpleNamespace(moves=moves.split(), opening_plies=opening_plies, utilities=utilities)
    match.first_name, match.second_name = "X", "O"
    return grade_moves(load_game(spec), match, 600, search)


@pytest.mark.parametrize(
    ("moves", "opening_plies", "utilities", "turning_point", "words"),
    [
        ("b2 b1 a1 c3 a3 a2 c1", 1, FIRST_WON, 2, "would have forced a draw"),
        ("b2 b1 a1 c3 a3 a2 c1", 2, FIRST_WON, None, "The opening decided the match"),
        ("b2 b1 a1 c3 c2 a2 a3 c1 b3", 0, DRAWN, 5, "would have forced a win"),
        ("b2 a1 c3 a3 a2 c2 b1 b3 c1", 0, DRAWN, None, "a draw at every move"),
        ("b2 b1 a1", 0, FIRST_WON, 2, "O played b1"),  # O forfeits when it is already lost.
        ("b2 b1 a1", 0, SECOND_WON, None, "No move is proven"),
        ("b2 b1 a1", 0, (-1, -1), None, "No move is proven"),
        ("b2 b1", 2, FIRST_WON, None, "No move is proven"),
    ],
)
def test_each_kind_of_ending_is_told_apart(moves, opening_plies, utilities, turning_point, words):
    found = review("tictactoe", moves, opening_plies, utilities, "alphabeta:depth=9")
    assert found.turning_point == turning_point
    assert words in found.conclusion
    assert found.decided_by_opening == ("opening" in words)


def test_an_estimate_is_never_the_turning_point():
    short = review("tictactoe", "b2 b1 a1 c3 a3 a2 c1", 0, FIRST_WON, SHORT)
    assert short.turning_point is None
    assert f"lost for O by move {short.settled_by} at the latest" in short.conclusion

    dice = review("pig:goal=9", "roll 5 roll 4 roll 1 roll 6 roll 6 hold", 0, SECOND_WON, SHORT)
    assert (dice.turning_point, dice.settled_by, dice.costliest_move) == (None, None, 5)
    assert "By estimate, the costliest mistake was move 5: X played roll" in dice.conclusion


def test_the_move_at_which_the_proofs_stop_is_not_blamed():
    """The opening lost this match, and the search is too short to show that."""
    found = review("connect4", "7 7 7 4 6 2 2 3 3 5", 4, SECOND_WON, "alphabeta:depth=4")
    last_unsolved = found.moves[found.settled_by - 5]
    assert (last_unsolved.grade, last_unsolved.exact) == ("blunder", False)
    assert (found.turning_point, found.costliest_move) == (None, None)


def test_a_draw_that_is_proven_in_time_is_enough_though_a_win_is_not_ruled_out():
    def solver(position, move, goal, seconds):
        return move == 3 if goal == DRAW else None

    start = load_game("connect4").start()
    decision = Decision(1, start, MoveValue(1, -1, True), MoveValue(2, 0.5, False))
    search = TurningPointSearch([decision], solver, 600)
    assert search.run(SECOND_WON) == (1, 1, True)
    assert search.decisions[0].best == (3, DRAW, False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("moves", "utilities", "turning_point", "best_moves", "best_value"),
    [
        ("1 4 5 3 3 4 2 4 2 4", SECOND_WON, 7, "4", 0),
        ("4 6 7 4 6 4 7 4 3 4", SECOND_WON, None, "", None),
        ("7 7 7 4 6 2 2 3 3 5", SECOND_WON, None, "", None),
        ("7 7 7 4 4 4 4 3 5 6", FIRST_WON, 10, "23", 1),
    ],
)
def test_connect_four_is_solved_back_to_the_move_that_lost(
    moves, utilities, turning_point, best_moves, best_value
):
    """BitBully's solver gives the same answers."""
    found = review("connect4", moves, 4, utilities, "engine:nodes=20000")
    assert (found.turning_point, found.decided_by_opening) == (turning_point, not turning_point)
    later = [move for move in found.moves if move.ply > found.settled_by]
    assert all(move.exact and move.loss == 0 for move in later)
    if turning_point:
        turning = found.moves[turning_point - 5]
        assert (turning.exact, turning.best_value) == (True, best_value)
        assert turning.best_move in best_moves
