"""The check of a search, on searches as students write them.

Each is checked in one of its games here. `benchmarks/diagnosis.py` checks each in all of them.
"""

from functools import partial

import pytest

from plyground_agents.analysis.diagnosis.examining import examine
from plyground_agents.analysis.diagnosis.standards import read_standard
from plyground_agents.watching.watcher import watch
from plyground_games import load_game
from support.student_searches import BUGS, CORRECT

QUICK = {"negamax_with_a_fair_die", "fail_hard", "estimate_for_the_first_seat", "rolls_summed"}
CHEAPEST_FIRST = ["pig", "connect4", "othello"]
IN_OTHELLO = {"strict_cuts_and_random_ties", "result_for_the_first_seat", "beta_never_lowered"}


def cases(entries):
    return [
        pytest.param(entry, id=entry.name, marks=[] if entry.name in QUICK else pytest.mark.slow)
        for entry in entries
    ]


def finding_for(entry):
    cheapest = min(entry.games, key=CHEAPEST_FIRST.index)
    game = load_game("othello" if entry.name in IN_OTHELLO else cheapest)
    return examine(game, read_standard(entry.search, game), partial(watch, entry.make_agent, game))


@pytest.mark.parametrize("entry", cases(CORRECT))
def test_a_correct_search_is_not_accused(entry):
    finding = finding_for(entry)
    assert finding.ok, finding.fault.detail
    assert finding.was_watched
    assert finding.positions > 0


@pytest.mark.parametrize("entry", cases(BUGS))
def test_a_bug_is_caught_and_its_cause_is_named(entry):
    fault = finding_for(entry).fault
    assert fault
    if entry.cause:
        assert fault.cause is entry.cause, fault.detail
