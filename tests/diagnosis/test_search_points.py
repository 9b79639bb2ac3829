"""Points for a correct search, from a class's settings to the files that go back to students."""

import csv
import json
import re
import shutil

import pytest

import plyground
from plyground_app.autograding.marking import mark
from plyground_app.autograding.packing import write_autograder
from plyground_app.autograding.settings import AutograderSettings
from plyground_app.probing import workers
from plyground_app.tournaments.plan import planned
from plyground_app.tournaments.settings import RunSettings
from plyground_common.errors import HostError, PlygroundError
from support.student_searches import BUGS, CORRECT

pytestmark = pytest.mark.skipif("sys.platform != 'linux'")

SOURCES = {entry.name: entry.source for entry in BUGS}
COURSE = """
name = "Search"
game = "tictactoe"
references = ["random"]
rounds = 1
seed = "not for students to see"
search = "alphabeta:depth=3"
weights = { random = 0, search = 50 }
unaided = true
"""


def results_in(sheet):
    return {m["id"]: (m["search"]["result"], m["total"]) for m in sheet["marks"]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"references": []}, "needs --submissions and --reference"),
        ({"submissions": [], "agents": ["greedy"]}, "needs --submissions and --reference"),
        ({"search": "alfabeta"}, "alphabeta"),
        ({"search": ""}, "minimax"),
        ({"search": None, "strict_ties": True}, "goes with --search"),
        ({"unaided": None}, "Add --unaided"),
        ({"isolate": True}, "--isolate"),
        ({"weights": ["random=5"]}, "Give search a weight too"),
        ({"search": None, "weights": ["random=5", "search=5"]}, "is run with a search"),
        ({"references": ["search=random"]}, "Rename that reference"),
    ],
)
def test_settings_that_cannot_give_fair_points_are_refused(terminal, settings, message):
    usual = {"game": "connect4", "references": ["random"], "search": "alphabeta:depth=3"}
    usual |= {"submissions": [terminal.write_agent("class/a.py").parent], "unaided": True}
    with (
        pytest.raises(PlygroundError, match=message),
        planned(RunSettings.of(**usual | settings), ""),
    ):
        pass


@pytest.mark.slow
def test_searches_earn_points_that_last_until_the_code_changes(terminal, monkeypatch):
    monkeypatch.chdir(terminal.folder)
    course = terminal.write("course.toml", f'{COURSE}submissions = "class"\nteams = "teams.csv"')
    terminal.write("teams.csv", "team,member 1,member 2\nBlue,1,2\n")
    right = terminal.write("class/1.py", CORRECT[0].source)
    terminal.write("class/3.py", SOURCES["min_cuts_on_beta"])
    terminal.write("class/4.py", "import plyground_agents.search\n" + CORRECT[0].source)
    terminal.write("class/5/agent.toml", 'run = "stdio:sh bot.sh"')
    terminal.write("class/5/bot.sh", "exit 1")

    async def fail(_):
        raise OSError

    # A machine's fault leaves the marks open, and `resume` finishes them.
    with monkeypatch.context() as broken:
        broken.setattr(workers, "start_worker", fail)
        with pytest.raises(HostError, match="3 searches could not be checked"):
            plyground.run(file=course, db=terminal.db)
    assert results_in(terminal.read("report"))["3"] == ("not checked", None)
    done = terminal.run("resume", "--output", "marks.csv")
    assert re.search(r"5 has no total.* 50 if it is correct, or 0 if not", done.stderr)
    assert "faulty: wrong_cut" in done.stdout
    assert "nobody's search" not in done.stderr
    first = {
        "1": ("correct", 50),
        "2": ("correct", 50),
        "3": ("faulty", 0),
        "4": ("faulty", 0),
        "5": ("not watched", None),
    }
    assert results_in(terminal.read("report")) == first
    with (terminal.folder / "marks.csv").open(encoding="utf-8-sig") as file:
        *_, faulty, _, unwatched = csv.DictReader(file)
    assert (faulty["search_fault"], unwatched["status"]) == ("wrong_cut", "undecided")
    text, page = ((terminal.folder / f"feedback/3.{end}").read_text() for end in ("txt", "html"))
    assert re.search(r"(?s)Your search, worth 50: not a correct.*The right search.*Likely", text)
    assert re.search(r'(?s)0 of 50.*<div class="trees"><svg.*The right search.*Likely', page)
    assert "is withheld here" in (terminal.folder / "feedback/4.txt").read_text()

    terminal.read("report", "--for", "gradescope")
    uploads = {path.parent.name: path for path in terminal.folder.glob("for-gradescope/*/*.json")}
    assert uploads.keys() == {"Blue", "3", "4"}
    assert json.loads(uploads["Blue"].read_text())["tests"][-1]["score"] == 50
    unweighted = terminal.read("report", "--weight", "random=0", "search=0")
    assert results_in(unweighted)["5"] == ("not watched", 0)

    # A set mark replaces a late penalty, so the advice to set one must say so.
    terminal.read("appeal", "5", "--late-penalty", 5, "--reason", "Late.")
    assert "give any late penalty again" in terminal.run("report").stderr
    terminal.read("appeal", "5", "--mark", 50, "--reason", "It is correct.")
    terminal.read("appeal", "2", "--late-penalty", "10%", "--reason", "Late.")
    (fixed,) = terminal.json("appeal", "3", "--code", right, "--reason", "The wrong file.")
    assert (fixed["before"], fixed["after"]) == (0, 50)
    terminal.write("class/4.py", CORRECT[0].source)
    again = terminal.run("run", course, "--format", "json")
    assert "of 1 agent" in again.stderr
    assert [mark["total"] for mark in json.loads(again.stdout)["marks"]] == [50, 45, 50, 50, 50]
    assert results_in(terminal.read("report", "--sheet", 1)) == first

    # A re-mark sets the stored finding aside.
    monkeypatch.setattr(workers, "start_worker", fail)
    with pytest.raises(HostError):
        terminal.read("appeal", "Blue", "--re-mark", "--reason", "The machine was busy.")
    assert results_in(terminal.read("report"))["1"] == ("not checked", None)

    course.write_text(re.sub(r"(?m)^(search|weights) =.*", "", course.read_text()))
    assert "was run with --search" in terminal.refused("run", course)


@pytest.mark.slow
def test_a_search_that_the_whole_class_fails_is_questioned(terminal):
    course = terminal.write("course.toml", f'{COURSE}submissions = "class"')
    for student in ("1", "2"):
        terminal.write(f"class/{student}.py", CORRECT[0].source)
    done = terminal.run("run", course, "--search", "alphabeta:depth=2")
    assert "nobody's search is a correct alphabeta:depth=2" in done.stderr


@pytest.mark.slow
def test_the_autograder_gives_the_points_or_leaves_them_to_the_instructor(terminal):
    source, submission = terminal.folder / "source", terminal.folder / "submission"
    settings = AutograderSettings.of(autograder=terminal.write("course/class.toml", COURSE))
    write_autograder(terminal.folder / "autograder.zip", settings)
    shutil.unpack_archive(terminal.folder / "autograder.zip", source)

    terminal.write("submission/agent.py", CORRECT[0].source)
    results = mark(source, submission)
    assert (results["score"], results["tests"][-1]["score"]) == (50, 50)

    terminal.write("submission/agent.toml", 'run = "stdio:sh agent.py"')
    output = mark(source, submission)["output"]
    assert re.search("(?s)could not be watched.*is not your mark.*Against random", output)
