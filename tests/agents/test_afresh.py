"""Each match gets a new process, and a version does not change."""

import shlex
import sys

import pytest

from plyground_agents.spec.parsing import parse_agent
from support.terminal import log_of, loser, reasons, usage_of, wait_until

ONE_AT_A_TIME = ["--concurrency", 1]

REMEMBERS = """
    import os, random
    from pathlib import Path
    from plyground_agents import Agent
    print("imported")
    SEEN = []
    {on_import}

    class Mine(Agent):
        def start(self, match):
            assert not SEEN and not Path("made").exists()
            assert Path("book").read_text() == "opening"
            SEEN.append(Path("made").touch())
            {in_a_match}

        def choose(self, turn):
            return 1

        def end(self, ending):
            print("ended as", ending.result)
"""


@pytest.mark.parametrize(
    ("on_import", "in_a_match", "imports"),
    [
        ("", "", 1),
        ("", "Path('book').write_text('changed')", 2),
        ("BOOK = open('book')", "assert BOOK.read() == 'opening'", 2),
        (
            "from multiprocessing.pool import ThreadPool; POOL = ThreadPool(1)",
            "assert POOL.apply(int) == 0",
            2,
        ),
        ("import mmap; TABLE = mmap.mmap(-1, 1)", "assert not TABLE[0]; TABLE[0] = 1", 2),
        ("OWN = random.Random()", "OWN.random()", 2),
        ("import numpy; OWN = numpy.random.default_rng()", "OWN.random()", 2),
        ("import numpy.random", "numpy.random.random()", 1),
    ],
    ids=["plain", "edits", "file", "thread", "memory", "generator", "NumPy's own", "NumPy"],
)
def test_nothing_is_left_from_the_match_before(terminal, on_import, in_a_match, imports):
    terminal.write("mine/agent.py", REMEMBERS.format(on_import=on_import, in_a_match=in_a_match))
    terminal.write("mine/book", "opening")
    matches = terminal.duel("mine", *ONE_AT_A_TIME, game="coins:n=1")
    assert reasons(matches) == ["rules"] * 2
    logs = [log_of(match, "mine")["output"] for match in matches]
    assert "".join(logs).count("imported") == imports
    results = ["lost" if loser(match) == "mine" else "won" for match in matches]
    assert [log.removeprefix("imported\n") for log in logs] == [f"ended as {r}\n" for r in results]


@pytest.mark.parametrize("sandbox", ["--sandbox", "--no-sandbox"])
def test_a_submitted_program_is_started_for_each_match_whatever_the_slots(terminal, sandbox):
    script = """
        while read -r word rest; do
            case $word in
                match) played=x$played; echo ready ;;
                choose) echo move 1 ;;
                end) echo "played $played" ;;
            esac
        done
    """
    terminal.write("class/a/bot.sh", script)
    terminal.write("class/a/agent.toml", 'run = "stdio:sh bot.sh"')
    words = ["-g", "coins:n=2", "--submissions", "class", "--reference", "random", "--rounds", 2]
    terminal.run("run", *words, "--slots", 4, sandbox)
    for id in range(1, 5):
        assert log_of(terminal.read("replay", id)[0], "a")["output"] == "played x\n"


@pytest.mark.slow
def test_cpu_spent_in_start_is_recorded_and_counts_but_not_that_of_imports(terminal):
    burn = "def burn(seconds):\n  end = time.process_time() + seconds\n"
    burn += "  while time.process_time() < end: pass"
    for name, seconds in {"modest": 0.3, "greedy_start": 2}.items():
        path = terminal.write_agent(f"{name}.py", "return 1", f"{burn}\nburn(1 - {seconds})")
        path.write_text(f"{path.read_text()}    def start(self, match): burn({seconds})\n")
    for match in terminal.duel("modest.py", "--cpu-time", "800ms", rival="greedy_start.py"):
        assert (match["reason"], loser(match)) == ("timeout", "greedy_start")
        assert 0.28 < usage_of(match, "modest")["cpu_seconds"] < 0.8
    assert "modest computed" not in terminal.last.stderr


@pytest.mark.slow
@pytest.mark.parametrize("before", ["", "import numpy.random"], ids=["in a turn", "on import"])
def test_numpy_is_seeded_for_each_match(terminal, before):
    terminal.write_agent("mine.py", "import numpy\nprint(numpy.random.rand())\nreturn 1", before)
    matches = terminal.duel("mine.py", *ONE_AT_A_TIME, game="coins:n=5")
    first, second = (log_of(match, "mine")["output"] for match in matches)
    assert first != second
    assert log_of(terminal.json("replay", 2, "--rerun")[0], "mine")["output"] == second


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("sh bot.sh", {"bot.sh": "read move < data/move.txt", "data/move.txt": "1"}),
        ("sh in/bot.sh", {"in/bot.sh": '. "$HERE/more.sh"', "in/more.sh": "x=1"}),
        ("sh bot.sh weights", {"bot.sh": "exit", "weights": "1"}),
        ("{python} bot.py", {"bot.py": "import helper", "helper.py": "x = 1"}),
        ("{python} -m bot", {"bot.py": "import helper", "helper.py": "x = 1"}),
        ("sh bot.js", {"bot.js": "require('./helper')", "helper.js": "x = 1"}),
        ("installed", {"bin/installed": "#!/bin/sh"}),
    ],
)
def test_a_lone_programs_version_follows_the_files_that_it_uses(
    terminal, monkeypatch, command, files
):
    monkeypatch.setenv("PATH", str(terminal.folder / "bin"), prepend=":")
    *_, last = [terminal.write(name, text) for name, text in files.items()]
    last.chmod(0o755)

    def label():
        text = "stdio:" + command.format(python=shlex.quote(sys.executable))
        return parse_agent(text, terminal.folder).snapshot().label

    before = label()
    terminal.write("unrelated.txt", "x")
    assert label() == before
    last.write_text(last.read_text() + "\n# edited")
    assert label() != before


@pytest.mark.slow
def test_a_lone_program_whose_file_changes_plays_no_more_under_its_label(terminal):
    script = """
        while read -r word rest; do
            case $word in
                match) echo ready ;;
                choose) echo asked >> debug.log; while [ ! -e go ]; do sleep 0.01; done
                        echo "move $(cat move.txt)" ;;
            esac
        done
    """
    terminal.write("bot.sh", script)
    move, log = terminal.write("move.txt", "1"), terminal.write("debug.log", "from an earlier run")
    running = terminal.start("run", "-g", "coins", "-a", "stdio:sh bot.sh", "random", "--rounds", 1)
    wait_until(lambda: "asked" in log.read_text())
    move.write_text("2")
    terminal.write("go", "")
    assert running.wait() == 1
    assert terminal.read("matches") == []
    assert "move.txt has changed" in terminal.refused("resume")
    move.write_text("1")
    terminal.run("resume")
    assert reasons(terminal.read("matches")) == ["rules"] * 2
