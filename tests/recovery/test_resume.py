"""Interruptions cost nothing: Ctrl-C, SIGKILL, a locked database, a full disk."""

import csv
import random
import re
import resource
import shlex
import signal
import subprocess
import sys
import textwrap
import time

import psutil
import pytest

from support.outside import ROOT
from support.postgres import PASSWORD, write_lock
from support.processes import live_children
from support.raw_agent import begin_match
from support.terminal import PLYGROUND, by_fixture, reasons, wait_until

RUN = ["run", "-g", "pig:goal=15", "-a", "mine.py", "random", "greedy", "--seed", 1]
# It holds a tournament up for as long as a test needs.
DAWDLER = """
    if os.path.exists({!r}):
        time.sleep(0.01)
    return turn.rng.choice(turn.moves)
"""


@pytest.fixture
def slow(terminal):
    flag = terminal.write("slow", "")
    terminal.write_agent("mine.py", DAWDLER.format(str(flag)))
    return flag


def stored(terminal):
    return terminal.read("leaderboard")["matches"]


def started(terminal, *words, **options):
    running = terminal.start(*words, **options)
    running.wait_for("0 of|evidence")
    return running


@pytest.mark.slow
def test_killed_at_any_moment_it_resumes_to_the_matches_of_an_unbroken_run(terminal, slow, db):
    rng, words = random.Random(1), [*RUN, "--rounds", 60]
    for _ in range(4):
        running, enough = started(terminal, *words), stored(terminal) + rng.randint(1, 20)
        wait_until(lambda: stored(terminal) >= enough)  # noqa: B023
        running.stop(signal.SIGKILL)
        words = ["resume"]

        board, exported = terminal.read("leaderboard"), terminal.run("export", "--format", "csv")
        rows = list(csv.DictReader(exported.stdout.splitlines()))
        seats = sum(row[key] for row in board["standings"] for key in ("wins", "draws", "losses"))
        assert board["matches"] == len(rows) == seats / 2 < 360

    slow.unlink()
    terminal.write_agent("mine.py", "raise Resign")  # The stored code is what goes on.
    resumed = terminal.json("resume")
    matches = terminal.read("matches")
    assert terminal.json("resume") == resumed
    terminal.write_agent("mine.py", DAWDLER.format(str(slow)))
    assert terminal.json(*RUN, "--rounds", 60)["standings"] == resumed["standings"]
    assert by_fixture(terminal.read("matches")) == by_fixture(matches)
    assert terminal.json("verify")["ok"]


@pytest.mark.slow
def test_with_four_seats_too_and_with_forfeits(terminal, db):
    flag = terminal.write("slow", "")
    choose = textwrap.dedent(DAWDLER.format(str(flag))).strip()
    terminal.write(
        "mine.py",
        "import os, time\nfrom plyground_agents import Agent\n\n"
        "class Mine(Agent):\n    max_seats = 4\n\n    def choose(self, turn):\n"
        "        assert turn.rng.random() > 0.05\n" + textwrap.indent(choose, " " * 8),
    )
    field = ["mine.py", *(f"{name}=random" for name in "abcd")]
    run = ["run", "-g", "tron:seats=4,size=7", "-a", *field, "--rounds", 3, "--seed", 1]
    for words in (run, ["resume"]):
        running, enough = started(terminal, *words), stored(terminal) + 7
        wait_until(lambda: stored(terminal) >= enough)  # noqa: B023
        running.stop(signal.SIGKILL)
    assert stored(terminal) < 60
    flag.unlink()

    def played():
        matches = terminal.read("matches")
        return {(m["round"], str(m["seats"])): m["moves"] for m in matches}

    resumed, matches = terminal.json("resume"), played()
    assert terminal.json(*run)["standings"] == resumed["standings"]
    assert played() == matches
    assert len(matches) == 60
    assert any("forfeit" in moves for moves in matches.values())
    assert terminal.json("verify")["ok"]


@pytest.mark.slow
def test_a_comparison_resumes_to_the_same_verdict(terminal, slow, db):
    words = ["compare", "greedy", "mine.py", "-g", "connect4", "--seed", 1]
    running = started(terminal, *words)
    wait_until(lambda: len(terminal.json("tournament", "list", "--db", db)))
    wait_until(lambda: stored(terminal) >= 4)
    running.stop(signal.SIGKILL)
    slow.unlink()
    assert terminal.json("resume") | {"tournament": 2} == terminal.json(*words)


def test_ctrl_c_in_a_long_think_costs_nobody_anything_and_says_how_to_go_on(terminal):
    thinking = terminal.folder / "thinking"
    choose = (
        f"if not os.path.exists({str(thinking)!r}):\n open({str(thinking)!r}, 'w'); time.sleep(60)"
    )
    stubborn = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)"
    terminal.write_agent("deep.py", f"{choose}\nreturn 1", before=stubborn)
    words = ["-g", "coins:n=5", "-a", "deep.py", "random", "--rounds", 1, "--move-time", "2m"]
    running = started(terminal, "run", *words, "--concurrency", 1, "--db", "my results.db")
    wait_until(thinking.exists)
    running.process.send_signal(signal.SIGINT)
    assert running.process.wait(2) == 130

    command = running.wait_for(r"To go on: plyground (.*)")[1]
    assert command == "resume 1 --db 'my results.db' --concurrency 1"
    terminal.run(*shlex.split(command))
    assert reasons(terminal.json("matches", "--db", "my results.db")) == ["rules"] * 2


@pytest.mark.slow
def test_a_write_lock_of_ten_seconds_loses_no_result_and_blames_nobody(terminal, slow, db):
    running = started(terminal, *RUN, "--rounds", 30, "--move-time", "1s", "--startup-time", "8s")
    wait_until(lambda: stored(terminal))
    with write_lock(db):
        slow.unlink()
        time.sleep(10)  # The lock's length is the point.
        running.wait_for("Waiting for another process to unlock")
    assert running.wait() == 0
    assert reasons(terminal.read("matches")) == ["rules"] * 180


@pytest.mark.slow
def test_restarts_of_the_database_lose_nothing(terminal, slow, postgres, monkeypatch):
    words = [*RUN, "--rounds", 40, "--move-time", "1s"]
    terminal.db = postgres.new_database()
    running = started(terminal, *words, "--db", terminal.db)
    for restarts in (1, 2):
        enough = stored(terminal) + 10
        wait_until(lambda: stored(terminal) >= enough)  # noqa: B023
        postgres.crash()
        try:
            running.wait_for(f"(?s)(to come back.*){{{restarts}}}")
        finally:
            postgres.start()
    slow.unlink()
    assert running.wait() == 0, running.output
    assert PASSWORD not in running.output
    assert terminal.read("verify")["ok"]
    terminal.run(*words)
    assert by_fixture(terminal.read("matches")) == by_fixture(terminal.json("matches"))


def test_an_agent_reconnects_to_its_match_while_the_database_is_locked(terminal, db):
    server = terminal.serve("-g", "coins")
    server.wait_for("Started")
    first, second = begin_match(*(server.join(name, process_id=name) for name in "ab"))
    first.expect("turn")
    with write_lock(db):
        first.drop()
        first.open(process_id=first.name)
        first.expect("welcome"), first.expect("match_start")
        first.answer(first.expect("turn"))
        assert second.expect("turn").number == 2


@pytest.mark.slow
def test_a_shutdown_that_reaches_the_agents_first_is_not_their_crash(terminal, slow, db):
    running = started(terminal, *RUN, "--rounds", 1000)
    wait_until(lambda: stored(terminal))
    agents = live_children(running.process.pid, "plyground_agents")
    for agent in agents:
        agent.terminate()
    wait_until(lambda: not any(agent.is_running() for agent in agents))
    running.stop()
    assert set(reasons(terminal.read("matches"))) == {"rules"}


@pytest.mark.slow
def test_a_restarted_server_does_not_play_a_finished_tournament_again(terminal, db):
    words = ["-g", "coins", "-a", "random", "greedy", "--rounds", 1]
    (server := terminal.serve(*words)).wait_for("Finished")
    server.stop()
    terminal.serve(*words).wait_for("Tournament 1 has played that already")


@pytest.mark.slow
def test_damaged_settings_get_a_message_and_the_file_is_left_as_it_is(terminal):
    terminal.duel("greedy")
    (path := terminal.folder / "plyground.db").write_bytes(
        damaged := path.read_bytes().replace(b'"rounds":', b'"rounds"!')
    )
    for words in (["resume"], ["verify"], ["backup", "a.db"], ["serve", "--port", 0]):
        assert "is damaged" in terminal.refused(*words, status=1)
    assert path.read_bytes() == damaged


@pytest.mark.slow
def test_when_its_file_can_grow_no_more_it_stops_with_the_cause_and_resumes_later(terminal, slow):
    running = started(terminal, *RUN, "--rounds", 100)
    wait_until(lambda: stored(terminal))
    psutil.Process(running.process.pid).rlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
    slow.unlink()
    assert running.wait() == 1
    assert re.search(
        "Error: Cannot write .* The disk may be full.* plyground resume 1", running.output
    )
    assert "Traceback" not in running.output
    assert terminal.json("resume")["matches"] == 600
    assert set(reasons(terminal.read("matches"))) == {"rules"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "cause"),
    [("--db small/a.db", "database or disk is full"), ("--db a.db", "No space left on device")],
    ids=["the database's", "the agents'"],
)
def test_when_a_disk_fills_it_stops_with_the_cause_and_resumes_later(terminal, options, cause):
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        pytest.skip("this user may not make a mount namespace")
    terminal.write_agent("mine.py", before="# " + "x" * 700_000 * ("small" not in options))
    command, run = shlex.join(PLYGROUND), shlex.join(map(str, RUN))
    script = f"""
        mkdir small && mount -t tmpfs -o size=600k small small
        {"" if "small" in options else "TMPDIR=small"} {command} {run} --rounds 50 {options}
        echo "exit $?"
        mount -o remount,size=50m small
        {command} resume {options} && {command} verify {options}
    """
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script], cwd=terminal.folder, capture_output=True, text=True
    )
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert "forfeited" not in done.stderr
    assert re.match(r"exit 1\n.* 300 matches\n(?s:.*)all agree", done.stdout)


def test_what_cannot_be_resumed_says_why(terminal):
    assert "no database" in terminal.refused("resume")
    server = terminal.serve("-g", "coins")
    server.wait_for("Started")
    server.join("a"), server.join("b")
    for _ in range(2):
        terminal.run(
            "tournament", "create", "-g", "pig", "-a", "a", "b", "--server", server.address
        )
    terminal.run("tournament", "cancel", 3, "--server", server.address)
    assert "Another referee" in terminal.refused("resume", 2, "--port", 0, status=1)
    server.stop()
    for id, message in [
        (1, "plyground serve"),
        (2, "Add --port"),
        (3, "cancelled"),
        (4, "latest is 3"),
    ]:
        assert message in terminal.refused("resume", id)


@pytest.mark.slow
def test_a_short_soak():
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.soak", "8"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
