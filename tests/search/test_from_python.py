"""Solving, tracing and learning, called as functions."""

from xml.etree import ElementTree

import pytest

from plyground_app.analysis.settings import PositionSettings, TreeSettings
from plyground_app.analysis.solutions import solve
from plyground_app.analysis.trees import tree
from plyground_app.events import Notice, Progress, listening
from plyground_app.learning.evolution import evolve
from plyground_app.learning.settings import EvolveSettings
from plyground_games import load_game


def test_a_solution_shows_its_fields():
    solution = solve(load_game("coins:n=4"), PositionSettings())
    assert repr(solution).startswith("Solution(value=1, score=1, exact=True,")
    assert solution.best_moves == ["3"]


def test_a_tree_prints_as_text_and_is_a_picture_only_while_it_is_narrow():
    narrow, wide = (tree(load_game("tictactoe"), TreeSettings(depth=depth)) for depth in (2, 3))
    assert repr(narrow).startswith("alphabeta on tictactoe, to depth 2\n")
    assert narrow.leaves + narrow.pruned_leaves == 72
    assert ElementTree.fromstring(narrow._repr_svg_()).tag.endswith("svg")
    assert wide._repr_svg_() is None


def test_an_interrupted_run_raises_prints_nothing_and_keeps_its_work(tmp_path, capsys):
    events = []

    def interrupt_at_progress(event):
        events.append(event)
        if isinstance(event, Progress):
            raise KeyboardInterrupt

    settings = EvolveSettings.of(game="tictactoe", output=tmp_path / "m.json", cores=1)
    with listening(interrupt_at_progress), pytest.raises(KeyboardInterrupt):
        evolve(settings)
    assert any(isinstance(event, Notice) and "to resume" in event.text for event in events)
    assert (tmp_path / "m.json.work/command.txt").exists()
    assert capsys.readouterr() == ("", "")
