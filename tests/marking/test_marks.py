"""From submissions to a grade sheet."""

import csv
import json
import shlex
import shutil
import signal

import psutil
import pytest

from support.classes import AGENT, agent_that, guides_commands, zipped
from support.outside import ROOT
from support.processes import live_children
from support.terminal import by_fixture, reasons, wait_until

RUN = ["run", "-g", "coins:n=9", "--submissions", "class", "--reference", "random", "alphabeta"]


def marks_in(result):
    return {mark["id"]: mark for mark in result["marks"]}


@pytest.mark.slow
def test_the_guide_marks_the_example_class(terminal):
    for example in ("examples/class", "examples/course"):
        shutil.copytree(ROOT / example, terminal.folder / example)
    for line in guides_commands():
        if "docker" not in line and "--isolate" not in line:
            _, *words = shlex.split(line, comments=True)
            terminal.run(*words, status=int(words[0] == "check"))
    with (terminal.folder / "marks.csv").open(encoding="utf-8-sig") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert [row["status"] for row in rows.values()] == [
        *["marked"] * 4,
        "not entered",
        "no submission",
    ]
    assert (rows["1003"]["forfeits_crash"], rows["1004"]["forfeits_crash"]) == ("0", "12")
    assert float(rows["1001"]["total"]) > 0 == float(rows["1004"]["total"])
    assert "is withheld here" in (terminal.folder / "feedback/1004.txt").read_text()
    pages = "".join(page.read_text() for page in terminal.folder.glob("site/*.html"))
    assert rows["1001"]["pseudonym"] in pages
    assert "<bdi>deep" in pages
    assert not any(f"<bdi>{id}" in pages for id in rows)
    assert "student" not in pages.lower()


@pytest.mark.slow
def test_the_sheet_adds_up_the_matches_and_feedback_is_each_students_own(terminal, db):
    terminal.write("class/plain.py", agent_that("print('plain speaks')"))
    terminal.write("class/=1+1.py", agent_that("assert turn.seat, '\x1b[2J'"))
    terminal.write("class/random.py", agent_that("return 7"))
    terminal.write("class/fussy.py", AGENT + "    games = ['pig']")
    done = terminal.run(*RUN, "--rounds", 4, "--seed", 1, "--weight", "random=8", "alphabeta=2")
    assert "sandbox" not in done.stderr

    marks, matches = marks_in(terminal.json("report")), terminal.read("matches")
    points = {"random": 0, "alphabeta": 0}
    for match in (m for m in matches if "plain" in (m["first"], m["second"])):
        seat = ["first", "second"][match["second"] == "plain"]
        rival = match["second" if seat == "first" else "first"]
        points[rival] += match["result"] == {"first": "1-0", "second": "0-1"}[seat]
    assert marks["plain"]["against"] == {
        name: {"wins": won, "draws": 0, "losses": 8 - won, "points": won * weight / 8}
        for (name, won), weight in zip(points.items(), (8, 2), strict=True)
    }
    assert marks["plain"]["total"] == points["random"] + points["alphabeta"] / 4 > 0
    assert marks["plain"]["peak_memory_bytes"] > 2**20
    assert marks["=1+1"]["forfeits"]["crash"] == 8
    assert marks["random (student)"]["forfeits"]["illegal_move"] == 16
    assert "lists only pig" in marks["fussy"]["notes"][0]
    reweighed = marks_in(terminal.json("report", "--weight", "random=80", "alphabeta=20"))
    assert reweighed["plain"]["total"] == 10 * marks["plain"]["total"]
    assert "\n'=1+1," in terminal.run("report", "--format", "csv").stdout

    assert "\n| plain | " in terminal.run("report", "--format", "markdown").stdout
    assert "\nplain & " in terminal.run("report", "--format", "latex").stdout

    feedback = {path.name: path.read_text() for path in terminal.folder.glob("feedback/*.txt")}
    assert len(feedback) == 4
    assert [name for name, text in feedback.items() if "plain" in text] == ["plain.txt"]
    assert feedback["plain.txt"].count("lost to") == 16 - sum(points.values())
    (crashed,) = (text for text in feedback.values() if "AssertionError" in text)
    assert "\x1b" not in crashed
    terminal.run("export", "--pseudonyms", "-o", "all.csv")
    assert "plain" not in (terminal.folder / "all.csv").read_text()
    assert "plain" in terminal.run("export").stdout


@pytest.mark.slow
def test_when_one_submission_changes_only_its_matches_are_played_again(terminal):
    def run(files, *more):
        (terminal.folder / "class").write_bytes(zipped(files))
        terminal.last = terminal.run(*RUN, "--rounds", 2, "--name", "A1", "--format", "json", *more)
        return marks_in(json.loads(terminal.last.stdout)), terminal.read("matches")

    files = {f"s_{n}_{n}0_agent.py": agent_that(f"{n}") for n in (1, 2, 3)}
    first, played = run(files)
    changed = {
        "s_1_11_agent-1.py": files["s_1_10_agent.py"],  # The same code, handed in again.
        "s_1_12_report.pdf": "",
        "s_2_21_agent-1.py": agent_that("return 9"),
        "s_LATE_4_40_agent.py": AGENT,
    }
    second, matches = run(changed)

    def unnamed(match):  # A name gains its version once it has two.
        seats = [seat | {"name": ""} for seat in match["seats"]]
        return match | {"first_name": "", "second_name": "", "seats": seats}

    assert list(map(unnamed, matches[:24])) == list(map(unnamed, played))
    assert "New code from 2, 4." in terminal.last.stderr
    assert {m[seat] for m in matches[24:] for seat in ("first", "second")} == {
        *("2", "4", "random", "alphabeta")
    }
    assert (len(matches), list(second)) == (40, ["1", "2", "4"])
    assert second["1"] | {"notes": []} == first["1"]
    assert second["2"]["against"]["random"] == {"wins": 0, "draws": 0, "losses": 4, "points": 0}
    assert second["2"]["code_hash"] != first["2"]["code_hash"]

    (terminal.folder / "class").write_bytes(zipped(files))
    assert "replaced, for 2. Was a" in terminal.refused(*RUN, "--rounds", 2, "--name", "A1")
    assert run(files, "--tournament", 1) == (first, matches)  # Nothing is played twice.
    assert "from an earlier run counts again for 2, 3." in terminal.last.stderr
    standings = terminal.read("leaderboard")["standings"]
    assert sorted(row["agent"] for row in standings if row["retired"]) == ["2", "4"]
    run(changed)
    assert "from an earlier run counts again for 2, 4." in terminal.last.stderr
    assert terminal.json("verify")["ok"]
    assert marks_in(terminal.json("report", "--sheet", 2)) == second
    assert "differs in name, rounds (it has 2), so" in terminal.run(*RUN, "--rounds", 1).stderr


@pytest.mark.slow
@pytest.mark.posix_signals
def test_an_interrupted_class_has_no_totals_until_it_is_finished(terminal):
    gate = terminal.write("gate", "")
    wait = f"while turn.seat and os.path.exists({str(gate)!r}): time.sleep(0.01)"
    terminal.write("class/a.py", agent_that(wait, before="import os, time"))
    running = terminal.start(*RUN, "--rounds", 1, "--output", "marks.csv")
    running.wait_for("0 of")
    assert running.stop(signal.SIGINT) == 130
    assert marks_in(terminal.json("report"))["a"]["total"] is None
    gate.unlink()
    terminal.run(*running.wait_for("To go on: plyground (.*)")[1].split())
    assert "\na,,marked," in (terminal.folder / "marks.csv").read_text()


@pytest.mark.slow
def test_a_reference_with_a_fixed_budget_has_no_clock(terminal):
    words = ["run", "-g", "connect4", "-a", "random", "--rounds", 1, "--seed", 1]
    words += ["--reference", "deep=minimax:nodes=20000"]
    terminal.run(*words, "--move-time", "1m")
    unhurried = by_fixture(terminal.read("matches"))
    assert "cut" not in terminal.run(*words, "--move-time", "0.1s").stderr
    assert by_fixture(terminal.read("matches")) == unhurried
    assert "as the stored match did" in terminal.run("replay", 4, "--rerun").stderr


@pytest.mark.slow
@pytest.mark.posix_signals
def test_a_reference_that_is_killed_hands_nobody_a_win(terminal):
    terminal.write("class/a.py", AGENT)
    words = ["-g", "connect4", "--submissions", "class", "--reference", "minimax:nodes=20000"]
    running = terminal.start("run", *words, "--rounds", 1, "--concurrency", 1)
    running.wait_for("0 of")
    (reference,) = wait_until(lambda: live_children(running.process.pid, "built-in"))
    reference.kill()
    assert running.wait() == 0
    assert "void. The reference was ended by SIGKILL" in running.output
    assert reasons(terminal.read("matches")) == ["rules"] * 2


@pytest.mark.slow
def test_nor_does_an_instructors_own_that_fails(terminal):
    terminal.write("class/a.py", AGENT)
    terminal.write("ours.py", agent_that("{}['oops']"))
    words = ["-g", "coins", "--submissions", "class", "--reference", "ours.py", "--rounds", 1]
    assert "KeyError: 'oops'" in terminal.run("run", *words, status=1).stderr
    assert marks_in(terminal.json("report"))["a"]["total"] is None


@pytest.mark.slow
def test_a_second_run_that_forgets_something_changes_no_mark(terminal):
    for name in ("class/a.py", "class/b.py", "late/c.py"):
        terminal.write(name, AGENT)
    words = [*RUN, "--rounds", 1]
    terminal.write("roster.csv", "id,name\nA,Ann\nb,Bo\nC,Cy\n")
    marking = ["--weight", "random=1", "alphabeta=2", "--roster", "roster.csv"]
    first = terminal.json(*words, "--unaided", *marking)
    assert [mark["name"] for mark in first["marks"]] == ["Ann", "Bo", "Cy"]
    assert "was run with --unaided" in terminal.refused(*words)
    assert "a --weight" in terminal.refused(*words, "--unaided", "--reference", "greedy")
    only_late = [word if word != "class" else "late" for word in words]
    assert "Give their export too" in terminal.refused(*only_late, "--unaided")
    assert "goes on with tournament 1" in terminal.run(*words, "--unaided", "--dry-run").stderr
    assert terminal.json(*words, "--unaided")["marks"] == first["marks"]
    assert terminal.json("report")["marks"] == first["marks"]
    with_late = terminal.json(*words, "--unaided", "--submissions", "late")["marks"]
    assert [(mark["id"], mark["name"]) for mark in with_late][2:] == [("c", "Cy")]
    published = terminal.run("export", "--site", "site").stderr
    assert "Wrote tournament 1 in" in published
    assert "--no-pseudonyms shows ids" in published


@pytest.mark.slow
def test_check_takes_the_game_and_the_class_from_its_file(terminal):
    terminal.write("hw/class/a.py", agent_that("turn.position.coins"))
    terminal.write("mine.py", agent_that("time.sleep(9)", before="import time"))
    settings = 'game = "coins"\nsubmissions = "class"\nmove_time = "1s"\nweights = {random = 1}'
    terminal.write("hw/class.toml", settings)
    (theirs,) = terminal.json("check", "hw/class.toml", "--rounds", 1)
    (mine,) = terminal.json("check", "hw/class.toml", "mine.py", status=1)
    assert [(v["agent"], v["game"], v["problem"]) for v in (theirs, mine)] == [
        ("a", "coins", None),
        ("mine", "coins", "timeout"),
    ]
    assert "Cannot read none.toml" in terminal.refused("check", "mine.py", "none.toml")
    terminal.write("bare.toml", 'game = "coins"')
    assert "has no agents or submissions" in terminal.refused("check", "bare.toml")


@pytest.mark.slow
def test_python_is_decoded_as_python_does_it(terminal):
    (folder := terminal.folder / "class").mkdir()
    main = agent_that("assert helper.NAME == 'Jos\\xe9'", before='"""Zoë"""\nimport helper')
    for encoding in ("utf-16", "cp1252", "utf-8-sig"):
        (folder / encoding).mkdir()
        (folder / encoding / "player.py").write_text(main, "utf-8-sig", newline="\r\n")
        helper = "# coding: cp1252\n" * (encoding == "cp1252") + "NAME = 'José'\n"
        (folder / encoding / "helper.py").write_text(helper, encoding, newline="\r\n")
    (folder / "declared.py").write_bytes(
        agent_that("assert 'é' == '\\xe9'", before="# coding: cp850").encode("cp850")
    )
    verdicts = terminal.json("check", "class", "-g", "coins:n=3", status=1)
    remedy = "Python cannot decode helper.py. In your editor, save it as UTF-8."
    assert [remedy in str(verdict) for verdict in verdicts] == [False, False, False, True]
    assert [verdict["matches"] for verdict in verdicts[:3]] == [4] * 3
    assert remedy in terminal.refused("agent", "class/utf-16")


@pytest.mark.slow
def test_an_unaided_agent_gets_the_rules_and_none_of_our_searches(terminal):
    load = "import importlib; importlib.import_module('plyground_agents.' + {!r})"
    spawn = "import subprocess, sys; subprocess.run([sys.executable, '-c', {!r}], check=True)"
    for name in ("search", "engine", "learning.training", "builtin"):
        terminal.write(f"class/{name}.py", agent_that(load.format(name)))
    terminal.write("class/child.py", agent_that(spawn.format(load.format("search"))))
    terminal.write("class/frank.py", agent_that("from plyground_agents import search"))
    terminal.write("class/honest.py", agent_that("turn.game.evaluate(turn.position)"))
    verdicts = terminal.json("check", "class", "--unaided", "--rounds", 1, status=1)
    problems = {verdict["agent"]: verdict["problem"] for verdict in verdicts}
    assert (problems.pop("honest"), problems.pop("frank")) == (None, "withheld")
    assert set(problems.values()) == {"crash"}
    done = terminal.run(
        "check", "--submissions", "class/frank.py", "class/search.py", "--rounds", 1
    )
    assert "frank.py imports our plyground_agents.search" in done.stderr


@pytest.mark.slow
def test_two_hundred_students_and_a_million_matches_start_at_once_in_few_processes(terminal):
    for number in range(200):
        terminal.write(f"class/{number}.py", AGENT)
    running = terminal.start(*RUN, "--rounds", 1250, "--max-processes", 8)
    running.wait_for("0 of 1,000,000")
    referee, seen = psutil.Process(running.process.pid), set()

    def has_played_forty():
        agents = live_children(referee.pid)
        assert len(agents) <= 8 + 2  # And two reapers.
        seen.update(agents)
        return terminal.read("leaderboard")["matches"] >= 40

    wait_until(has_played_forty)
    assert len(seen) < 30  # A student's matches of a round share a process.
    assert referee.memory_info().rss < 200 * 2**20


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--weight", "randm=1"], "Did you mean random"),
        (["--weight", "random=1"], "Give alphabeta a weight too"),
        (["--weight", "random=nan", "alphabeta=1"], "REFERENCE=POINTS"),
        (["--roster", "class/a.py"], "no column"),
        (["--output", "marks.xlsx"], "end its name with .csv"),
        (["--feedback", "class/a.py"], "is a file"),
        (["--unaided", "--agent", "docker:theirs"], "Nothing can be withheld"),
        (["--submissions", "missing.zip"], "Cannot read missing.zip"),
        (["--isolate", "--ray", "auto"], "cannot go with --ray"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_played(terminal, words, message):
    terminal.write("class/a.py", AGENT)
    assert message in terminal.refused(*RUN, *words)
    assert not (terminal.folder / "plyground.db").exists()
