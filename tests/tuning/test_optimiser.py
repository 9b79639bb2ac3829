"""The ranges and the optimiser, on simulated matches."""

import json
import random
import re
from statistics import fmean

import pytest

from plyground_app.learning.work_folders import WorkFolder
from plyground_app.submissions.named import read_agent
from plyground_app.tuning.plots import plot
from plyground_app.tuning.ranges import Choices, Interval, read_ranges
from plyground_app.tuning.search import CHECKPOINT, Search
from plyground_app.tuning.settings import TuningSettings
from plyground_app.tuning.spsa import Spsa
from plyground_app.tuning.subject import Subject
from plyground_common.errors import SpecError
from plyground_common.options import Option, Seconds
from support.outside import ROOT

KNOWN = {
    "centre": Option(float, 1.0),
    "depth": Option(int, 3),
    "time": Option(Seconds),
    "prune": Option(bool, True),
}


def tuned(ranges, elo, seed, steps=55):
    optimiser, luck = Spsa(ranges, str(seed)), random.Random(seed)
    for step in range(steps):
        first, second = optimiser.ask()
        assert first != second
        chance = 1 / (1 + 10 ** ((elo(second) - elo(first)) / 400))
        optimiser.tell(fmean(1 if luck.random() < chance else -1 for _ in range(8 + 2 * step)))
    return optimiser.best()


def test_noisy_results_lead_to_the_best_numbers():
    def elo(values):
        return -40 * (float(values["x"]) - 2.2) ** 2 - 0.05 * (int(values["n"]) - 30) ** 2

    ranges = [Interval("x", -1, 4, False, 0), Interval("n", 0, 100, True, 90)]
    assert elo({"x": 0, "n": 90}) < -370
    assert all(elo(tuned(ranges, elo, seed)) > -15 for seed in range(10))


def test_noisy_results_lead_to_the_best_choice_and_the_best_of_few_whole_numbers():
    def elo(values):
        return {"a": -100, "b": 0, "c": -800}[values["style"]] - 100 * abs(int(values["n"]) - 1)

    ranges = [Choices("style", ("a", "b", "c"), "a"), Interval("n", 0, 2, True, 2)]
    assert all(tuned(ranges, elo, seed) == {"style": "b", "n": "1"} for seed in range(10))


def test_results_that_are_all_drawn_change_nothing():
    optimiser = Spsa(read_ranges(["centre=0..3", "prune=no,yes"], KNOWN), "1")
    for _ in range(5):
        optimiser.ask()
        optimiser.tell(0)
    assert optimiser.best() == {"centre": "1", "prune": "yes"}


@pytest.mark.parametrize(("low", "high"), [(0, 3), (0.95, 0.99), (-2850, -2800)])
def test_the_plot_shows_an_estimate_move_wherever_its_range_lies(low, high):
    optimiser = Spsa([Interval("x", low, high, False)], "1")
    optimiser.ask()
    optimiser.tell(1)
    line = re.search(r'<polyline points="[^,]+,(\S+) [^,]+,([^"]+)"', plot("x", optimiser))
    assert abs(float(line[1]) - float(line[2])) > 100


def test_the_time_budget_counts_the_steps_before_a_resume_and_shows_its_progress(tmp_path):
    subject = Subject("mcts", read_agent("mcts", ROOT), ["nodes=1..9"], is_sandboxed=False)
    state = {"code": [subject.code_hash, "coins"], "steps": [[0.5, 8, 8, 0, 30.0]]}
    (tmp_path / CHECKPOINT).write_text(json.dumps(state))

    def resumed(time_budget):
        settings = TuningSettings.of(vary=["nodes=1..9"], time_budget=time_budget)
        return Search(subject, settings, WorkFolder(tmp_path), "coins", seats=2)

    assert resumed("30s").is_spent
    assert not resumed("2m").is_spent
    assert "8 matches, 25% of the time budget" in resumed("2m").describe()


def test_a_range_takes_its_options_type_or_else_that_of_its_ends():
    texts = ["centre=0..3", "depth=2..6", "time=10ms..1s", "a=-2..2", "b=0..1.0", "c=0..0.00001"]
    assert [each.text_at(0.3) for each in read_ranges(texts, KNOWN)] == [
        *("0.9", "3", "0.307", "-1", "0.3", "0.000003")
    ]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("depth", "NAME=LOW..HIGH"),
        ("depth=4", "two values or more"),
        ("depth=2..6,centre=0..1", "NAME=LOW..HIGH"),
        ("depth=6..2", "from low to high"),
        ("depth=1..2.5", "annotate it as a float"),
        ("depth=1,x", "whole number"),
        ("centre=0...3", "LOW..HIGH"),
        ("centre=0..inf", "must be a number"),
        ("centre=1..1.0000000000001", "too narrow"),
        ("prune=0..1", "list its values"),
        ("other=a..z", "must be numbers"),
    ],
)
def test_a_wrong_range_is_refused(text, problem):
    with pytest.raises(SpecError, match=problem):
        read_ranges([text], KNOWN)


@pytest.mark.parametrize(
    ("typed", "vary", "expected"),
    [
        ("mcts", "nodes", "mcts:nodes=2"),
        ("m=mcts:nodes=9,exploration=1", "nodes", "m=mcts:exploration=1,nodes=2"),
        ("weighted.py:twos=1,depth=4", "twos", "weighted.py:depth=4,twos=2"),
        ("stdio:cat {n},n=1,max_seats=3", "n", "stdio:cat {n},n=2,max_seats=3"),
    ],
)
def test_the_printed_agent_is_the_one_that_was_compared(typed, vary, expected):
    spec = read_agent(typed, ROOT / "examples")
    subject = Subject(typed, spec, [f"{vary}=1..3"], is_sandboxed=False)
    assert subject.text_with({vary: "2"}) == expected
    printed = read_agent(expected, ROOT / "examples")
    assert printed.snapshot().label == subject.candidate({vary: "2"}).snapshot().label
