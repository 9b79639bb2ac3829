"""A mark is the same for the same code, says how much luck is in it, and is never lost."""

import dataclasses
import json
import random
import statistics

import pytest

from plyground_app.marking.margins import default_rounds, margin_of
from plyground_app.marking.reporting import report_from_database
from plyground_app.marking.settings import ReportSettings
from support.classes import AGENT, agent_that
from support.postgres import connect

CLASS = ["run", "-g", "coins:n=9", "--submissions", "class", "--reference", "random"]
RUN = [*CLASS, "--rounds", 1]


def write_class(terminal, code):
    for name in "ab":
        terminal.write(f"class/{name}.py", code)


def totals(sheet):
    return [mark["total"] for mark in sheet["marks"]]


@pytest.mark.slow
def test_the_same_code_gets_the_same_dice_and_mark_and_its_rerun_does_too(terminal):
    write_class(terminal, AGENT)
    words = ["-g", "pig:goal=20", "--submissions", "class", "--reference", "random"]
    one, other = terminal.json("run", *words, "--rounds", 3)["marks"]
    assert (one["total"], one["margin"]) == (other["total"], other["margin"])
    matches = terminal.read("matches")
    played = {
        name: sorted((m["round"], m["moves"]) for m in matches if name in (m["first"], m["second"]))
        for name in "ab"
    }
    assert played["a"] == played["b"]
    assert terminal.read("verify")["ok"]
    assert "as the stored match did" in terminal.run("replay", 1, "--rerun").stderr
    assert "margin of error" in (terminal.folder / "feedback/a.txt").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("weights", [[100], [50, 50], [90, 10], [20, 30, 50]])
def test_by_default_the_margin_is_under_five_points_and_covers_the_true_mark(weights):
    rng, rounds = random.Random(1), range(default_rounds(weights))
    worth, margins, errors = dict(enumerate(weights)), [], []
    for _ in range(1000):  # An even student has the most luck.
        scores = {name: {n: rng.choice([0, 0.5, 0.5, 1]) for n in rounds} for name in worth}
        margins.append(margin_of(scores, worth))
        errors.append(sum(worth[n] * statistics.fmean(scores[n].values()) for n in worth) - 50)
    assert 4 < statistics.median(margins) < statistics.quantiles(margins, n=20)[-1] < 5
    assert sum(map(lambda error, margin: abs(error) <= margin, errors, margins)) >= 0.935 * 1000


def test_a_clean_sweep_of_a_few_rounds_is_not_called_certain():
    assert margin_of({"random": {1: 1, 2: 1}}, {"random": 100}) > 50


def test_a_class_has_its_own_default_rounds(terminal):
    write_class(terminal, AGENT)
    assert terminal.json(*CLASS, "greedy", "--dry-run")["rounds"] == default_rounds([1, 1]) == 125


@pytest.mark.slow
def test_a_second_assignment_never_replaces_the_first(terminal):
    write_class(terminal, agent_that("return (turn.position.coins - 1) % 4 or 1"))
    first = terminal.json(*RUN, "--seed", 1)
    feedback = (terminal.folder / "feedback/a.txt").read_text()
    assert min(totals(first)) > 0

    write_class(terminal, agent_that("return 9"))
    for more in ([], ["--dry-run"]):
        said = terminal.run(*RUN, *more, status=2).stderr
        assert "another assignment? Give it a --name" in said
        assert "Add --tournament 1" in said
    assert terminal.json("report")["marks"] == first["marks"]

    assert totals(terminal.json(*RUN, "--name", "Second")) == [0, 0]
    assert (terminal.folder / "feedback-earlier-1/a.txt").read_text() == feedback
    assert terminal.json("report", "--tournament", 1)["marks"] == first["marks"]

    assert "--tournament 1 --sheet 1" in terminal.run(*RUN, "--tournament", 1).stderr
    assert totals(terminal.json("report", "--tournament", 1)) == [0, 0]
    assert terminal.json("report", "--tournament", 1, "--sheet", 1)["marks"] == first["marks"]
    assert (terminal.folder / "feedback-sheet-1/a.txt").read_text() == feedback
    assert "from sheet 2 of" in (terminal.folder / "feedback/a.txt").read_text()
    assert "no sheet 3" in terminal.refused("report", "--tournament", 1, "--sheet", 3)
    assert "differs in name" in terminal.refused(*RUN, "--tournament", 2)


@pytest.mark.slow
def test_feedback_shows_some_losses_whole_and_lists_the_rest(terminal):
    terminal.write("class/a.py", agent_that("return 9"))
    terminal.run(*CLASS, "--rounds", 6)
    feedback = (terminal.folder / "feedback/a.txt").read_text()
    assert feedback.count("lost to random") == 10
    assert "Your agent lost 2 more matches: " in feedback


@pytest.mark.slow
def test_a_run_asks_before_older_code_or_older_dice_count_again(terminal):
    terminal.write("class/a.py", AGENT)
    terminal.write("class/b.py", AGENT)
    terminal.write("newer/a.py", agent_that("'newer'"))
    terminal.write("broken/a/notes.txt", "")
    for later in ([], ["--submissions", "newer"], ["--submissions", "broken"]):
        terminal.run(*RUN, *later)
    assert "code that was replaced, for a." in terminal.refused(*RUN)

    with connect(terminal.db) as database:
        database.execute("UPDATE tournaments SET seeding = 'by_match'")
    assert "begun by Plyground 0.1.0" in terminal.refused(*RUN, "--submissions", "newer")
    said = terminal.run(*CLASS, "--tournament", 1, "--dry-run").stderr
    assert "goes on with tournament 1" in said


def test_new_weights_do_not_make_a_class_with_the_default_rounds_play_afresh(terminal):
    terminal.write("class/a.py", AGENT)
    running = terminal.start(*CLASS, "greedy")
    running.wait_for("0 of 500")
    running.stop()
    said = terminal.run(*CLASS, "greedy", "--weight", "random=1", "greedy=9", "--dry-run").stderr
    assert "goes on with tournament 1" in said


def test_a_sheet_is_a_value_with_the_keys_of_the_json(terminal, monkeypatch):
    terminal.write("class/<b>.py", AGENT)
    assert "\n| \\<b\\> | " in terminal.run(*RUN, "--format", "markdown").stdout
    monkeypatch.chdir(terminal.folder)
    sheet = report_from_database(str(terminal.db), ReportSettings.of(), trust_rules=False)
    assert json.loads(json.dumps(dataclasses.asdict(sheet))) == terminal.json("report")
    assert f"{sheet!r}\n" == terminal.run("report").stdout
    assert "&lt;b&gt;</td>" in sheet._repr_html_()
