"""`check --search`, as a command and in Python."""

import csv
import io
import re
import textwrap

import pytest

import plyground
from plyground_agents import Agent
from plyground_agents.analysis.diagnosis.findings import Problem, SearchFault, SearchFinding
from plyground_app.checking.findings import AgentCheck, check_records
from plyground_app.checking.requests import read_request
from plyground_games import load_game
from support.outside import ROOT
from support.student_searches import BUGS, CORRECT

SOURCES = {entry.name: entry.source for entry in [*CORRECT, *BUGS]}
SEARCH = ["--game", "coins:n=7", "--search", "alphabeta:depth=3"]
FAULTY_PLAY = "def play(self, pit):\n        1 / (pit - 6)"


def pasted_turn(shown):
    """Run a finding's code where nothing has been imported."""
    names = {}
    exec(textwrap.dedent(re.search(r"this turn[^:]*:\n((?:    .*\n)+)", shown + "\n")[1]), names)
    return names["turn"]


def test_a_notebook_is_refused_with_the_way_to_make_a_file(terminal):
    terminal.write("work.ipynb", "{}")
    assert "%%writefile mine.py" in terminal.refused("check", "work.ipynb", *SEARCH)


def test_a_fault_is_shown_with_its_turn_and_its_trees(terminal):
    terminal.write("mine.py", SOURCES["always_maximises"])
    shown = terminal.run("check", "mine.py", *SEARCH, "-o", "trees.svg", status=1).stdout
    for words in ("in the second seat", "first node that differs", "Your search", "Likely cause"):
        assert words in shown
    turn = pasted_turn(shown)
    assert all(line in shown for line in turn.view.splitlines())
    assert "The right search" in (terminal.folder / "trees.svg").read_text(encoding="utf-8")


@pytest.mark.slow
def test_each_of_several_agents_has_its_own_verdict(terminal):
    terminal.write("right.py", SOURCES["max_value_and_min_value"])
    terminal.write("broken.py", "import missing")
    terminal.write("course.toml", 'game = "coins:n=7"\nsearch = "alphabeta:depth=3"')
    names = ["course.toml", "right.py", "broken.py"]
    shown = terminal.run("check", *names, "--rounds", 1, "--format", "csv", status=1).stdout
    right, broken = csv.DictReader(io.StringIO(shown))
    assert (right["ok"], right["search_verdict"]) == ("True", "ok")
    assert (broken["problem"], broken["search_verdict"]) == ("crash", "")


def test_a_class_in_python_is_checked_without_matches():
    class Greedy(Agent):
        def choose(self, turn):
            return min(turn.moves, key=lambda move: len(turn.position.play(move).moves()))

    found = plyground.check(Greedy, game="coins:n=7", search="minimax:depth=3")
    assert (bool(found), found.problem, found.matches) == (False, "search", 0)
    assert "<svg" in found._repr_html_()

    program = plyground.check("stdio:python", game="coins:n=7", search="minimax:depth=3")
    assert "Only the search of a Python agent" in program.detail
    assert not program


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["random", "--search", "alphabta"], "Did you mean alphabeta"),
        (["random", "--search", "alphabeta:depth=3", "--game", "dilemma"], "A check of a search"),
        (["random", *SEARCH, "--isolate"], "--sandbox in place of"),
        (["random", "greedy", *SEARCH, "-o", "trees.svg"], "one agent"),
        (SEARCH, "Name the agent"),
    ],
)
def test_a_wrong_request_is_refused(terminal, words, message):
    assert message in terminal.refused("check", *words)


@pytest.mark.slow
def test_an_error_in_the_rules_is_not_the_agents_unless_its_move_was_illegal(terminal):
    rules = (ROOT / "examples/kalah.py").read_text()
    terminal.write("kalah.py", rules.replace("def play(self, pit):", FAULTY_PLAY))
    terminal.write_agent("mine.py", "turn.position.play(6)")
    terminal.write_agent("wrong.py", "turn.position.play(None)")
    check = ["check", "mine.py", "--game", "kalah.py", "--search", "minimax:depth=2"]
    for words in (check, ["solve", "kalah.py", "--with", "mine.py"]):
        error = terminal.refused(*words, status=1)
        assert re.search(r"The rules of kalah raised ZeroDivisionError.*, in play, at line", error)
    error = terminal.run("solve", "coins", "--with", "wrong.py", status=2).stderr
    assert "wrong failed" in error
    assert "recorder.py" not in error


def test_matches_are_played_too_for_a_tournaments_file_or_with_rounds(terminal):
    file = str(terminal.write("course.toml", 'game = "coins"\nrounds = 50'))
    search = {"search": "minimax"}
    assert not read_request(["random"], search).plays_matches
    assert read_request(["random"], search | {"rounds": 1}).plays_matches
    assert read_request([file, "random"], search).plays_matches


def test_a_search_that_was_not_seen_is_not_plainly_ok():
    found = AgentCheck("mine", "coins", ok=True)
    found.add_search(SearchFinding(search="minimax", positions=9, was_watched=False))
    assert found.verdict == check_records([found])[0]["search_verdict"] != "ok"
    assert "could not be seen" in repr(found)


@pytest.mark.parametrize(("search", "is_noted"), [("minimax", True), ("minimax:depth=2", False)])
def test_a_fault_says_if_no_depth_was_given(search, is_noted):
    fault = SearchFault(problem=Problem.MOVE, detail="", seat="first", moves=[], position="")
    found = AgentCheck("mine", "coins", ok=True)
    found.add_search(SearchFinding(search=search, positions=1, fault=fault))
    assert ("without a depth" in repr(found)) == is_noted


def test_an_agents_text_stays_text_and_a_turn_with_dice_is_reproduced():
    game = load_game("pig")
    roll = next(iter(game.moves_by_text(game.start())))
    rolled = game.start().play(game.parse_move(game.start(), roll))
    moves = [roll, list(game.moves_by_text(rolled))[-1]]
    fault = SearchFault(
        problem=Problem.CRASH,
        detail="It failed.",
        seat="first",
        moves=moves,
        position="",
        traceback="\x1b[2J\nmine: ok",
    )
    found = AgentCheck("mine", "pig", ok=True)
    found.add_search(SearchFinding(search="expectimax:depth=2", positions=1, fault=fault))
    shown = repr(found)
    assert "\x1b" not in shown
    assert "| mine: ok" in shown
    turn = pasted_turn(shown)
    assert list(turn.history) == moves
