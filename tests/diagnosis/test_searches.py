"""The check of a search, on searches as students write them.

Each is checked in one of its games here. `benchmarks/diagnosis.py` checks each in all of them.
"""

from functools import partial

import pytest

from plyground_agents import Agent
from plyground_agents.analysis.diagnosis.examining import examine
from plyground_agents.analysis.diagnosis.findings import Problem
from plyground_agents.analysis.diagnosis.standards import read_standard
from plyground_agents.watching.watcher import watch
from plyground_app.drawing.tree.comparison import comparison_svg, comparison_text
from plyground_games import load_game
from support.student_searches import BUGS, CORRECT, Entry
from support.student_searches.correct import OWN_PIG_EVALUATION

QUICK = {"negamax_with_a_fair_die", "fail_hard", "estimate_for_the_first_seat", "rolls_summed"}
CHEAPEST_FIRST = ["pig", "connect4", "othello"]
IN_OTHELLO = {"strict_cuts_and_random_ties", "result_for_the_first_seat", "beta_never_lowered"}


def cases(entries):
    return [
        pytest.param(entry, id=entry.name, marks=[] if entry.name in QUICK else pytest.mark.slow)
        for entry in entries
    ]


def checked(make_agent, game, search, strict_ties=False):
    game = load_game(game)
    standard = read_standard(search, game, strict_ties)
    return examine(game, standard, partial(watch, make_agent, game))


def finding_for(entry):
    cheapest = min(entry.games, key=CHEAPEST_FIRST.index)
    game = "othello" if entry.name in IN_OTHELLO else cheapest
    return checked(entry.make_agent, game, entry.search)


@pytest.mark.slow
@pytest.mark.parametrize("entry", cases(CORRECT))
def test_a_correct_search_is_not_accused(entry):
    finding = finding_for(entry)
    assert finding.ok, finding.fault.detail
    assert finding.was_watched
    assert finding.positions > 0


@pytest.mark.slow
@pytest.mark.parametrize("entry", cases(BUGS))
def test_a_bug_is_caught_and_its_cause_is_named(entry):
    fault = finding_for(entry).fault
    assert fault
    if fault.agent_tree:
        assert "← differs" in comparison_text(fault)
        assert "The right search" in comparison_svg(fault)
    if entry.cause:
        assert fault.cause is entry.cause, fault.detail


@pytest.mark.slow
def test_strict_ties_require_the_first_of_equal_moves():
    first = Entry("first", "textbook")
    last = Entry("last", "random_ties", {"random.choice(best_moves)": "best_moves[-1]"})
    assert checked(first.make_agent, "connect4", first.search, strict_ties=True).ok
    assert not checked(last.make_agent, "connect4", last.search, strict_ties=True).ok


@pytest.mark.slow
def test_a_check_without_a_depth_requires_a_search_to_the_end():
    whole, shallow = (Entry("mine", "textbook", depth=depth) for depth in (9, 3))
    assert checked(whole.make_agent, "tictactoe", "alphabeta").ok
    fault = checked(shallow.make_agent, "tictactoe", "alphabeta").fault
    assert fault.problem is Problem.DEPTH
    assert "check it against alphabeta:depth=3" in fault.detail


@pytest.mark.slow
def test_an_own_evaluation_that_is_reversed_in_both_seats_gets_a_note():
    edits = OWN_PIG_EVALUATION | {"points if self.me ==": "points if self.me !="}
    finding = checked(Entry("mine", "expectiminimax", edits).make_agent, "pig", "minimax:depth=3")
    assert finding.ok
    assert any("high where the game's are low" in note for note in finding.notes)


class OwnBoard(Agent):
    """Takes a win by the game's rules, and otherwise searches Connect Four on its own board."""

    depth = 4

    def choose(self, turn):
        for move in turn.moves:
            after = turn.position.play(move)
            if not after.moves() and after.utilities()[turn.seat] > 0:
                return move
        columns = {column: [] for column in range(1, 8)}
        for ply, move in enumerate(turn.history):
            columns[int(move)].append(ply % 2)
        return max(turn.moves, key=lambda move: self.value(columns, move, turn.seat, self.depth))

    def value(self, columns, move, seat, depth):
        columns = columns | {move: [*columns[move], seat]}
        own = {(c, r) for c in columns for r, owner in enumerate(columns[c]) if owner == seat}
        for across, up in ((1, 0), (0, 1), (1, 1), (1, -1)):
            if any(all((c + i * across, r + i * up) in own for i in (1, 2, 3)) for c, r in own):
                return 1
        replies = [column for column in columns if len(columns[column]) < 6 and depth > 1]
        return -max((self.value(columns, c, 1 - seat, depth - 1) for c in replies), default=0)


@pytest.mark.slow
def test_a_search_on_its_own_board_is_judged_by_its_wins_and_losses():
    finding = checked(OwnBoard, "connect4", "minimax:depth=4")
    assert finding.ok, finding.fault.detail
    assert not finding.was_watched
    assert finding.positions > 0
    shallow = type("Shallow", (OwnBoard,), {"depth": 1})
    assert not checked(shallow, "connect4", "minimax:depth=4").ok
