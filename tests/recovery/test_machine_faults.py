"""A fault of the machine or the rules may void a match, but never decides one."""

import re
import shutil
import signal
import time

import pytest

from support.outside import need_program, need_root
from support.terminal import PLYGROUND, reasons, wait_until

ONE_AT_A_TIME = ["--concurrency", 1]


def write_rules(terminal, old="", new=""):
    terminal.run("init", "race.py", "--rules")
    rules = terminal.folder / "race.py"
    assert old in rules.read_text()
    rules.write_text(rules.read_text().replace(old, new, 1))


def write_waiter(terminal, name, then):
    """An agent that waits in its first turn for a file called go."""
    wait = f"""
        open({str(terminal.folder / "waiting")!r}, "w")
        while not os.path.exists({str(terminal.folder / "go")!r}): time.sleep(0.01)
        {then}
        return turn.moves[0]
    """
    terminal.write_agent(name, wait)


@pytest.mark.slow
@pytest.mark.parametrize("vanishing", ["data", "scratch"], ids=["kept rules", "temporary folder"])
def test_a_folder_that_vanishes_costs_nobody_a_match(terminal, monkeypatch, vanishing):
    (terminal.folder / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(terminal.folder / "scratch"))
    write_rules(terminal)
    write_waiter(terminal, "mine.py", "open('note', 'w').write(str(turn.position))")
    words = ["-g", "race.py:goal=4", "-a", "a=mine.py", "b=mine.py", "--reference", "greedy"]
    running = terminal.start("run", *words, "--rounds", 1, *ONE_AT_A_TIME, "--max-processes", 2)
    wait_until((terminal.folder / "waiting").exists)
    shutil.rmtree(terminal.folder / vanishing)
    terminal.write("go", "")
    assert running.wait() == 0, running.output
    assert reasons(terminal.read("matches")) == ["rules"] * 4
    assert ("files were removed" in running.output) == (vanishing == "scratch")


@pytest.mark.slow
def test_a_turn_too_large_for_a_frame_is_void(terminal):
    write_rules(terminal, 'return f"The total is', 'return "x" * 5_000_000 + f"')
    words = ["run", "-g", "race.py", "-a", "random", "random", "--rounds", 1]
    assert "the limit on a frame is 4 MB" in terminal.run(*words, status=1).stderr
    assert terminal.read("matches") == []


def on_a_small_disk(terminal, prepare=":"):
    """Gives the terminal's commands a temporary folder of 4 MB, in a namespace of their own."""
    need_root()
    (disk := terminal.folder / "disk").mkdir()
    script = f'mount -t tmpfs -o size=4m tmpfs "$0" && {prepare} && TMPDIR=$0 exec "$@"'
    terminal.command = (need_program("unshare"), "--mount", "sh", "-c", script, disk, *PLYGROUND)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["'debug.log'", "f'{time.time()}.log'"], ids=["one", "many"])
def test_one_students_log_does_not_stop_the_class(terminal, name):
    on_a_small_disk(terminal)
    terminal.write_agent("class/a.py", f"while True: open({name}, 'ab', 0).write(bytes(2**16))")
    terminal.write_agent("class/b.py", "open('note', 'ab', 0).write(b'moved')\nreturn 1")
    words = ["-g", "coins", "--submissions", "class", "--reference", "random", "--rounds", 2]
    terminal.run("run", *words, *ONE_AT_A_TIME)
    assert reasons(terminal.read("matches", "--agent", "a")) == ["crash"] * 4
    assert reasons(terminal.read("matches", "--agent", "b")) == ["rules"] * 4


@pytest.mark.slow
def test_a_disk_that_others_have_filled_is_not_an_agents_fault(terminal):
    on_a_small_disk(terminal, 'head -c 4000000 /dev/zero > "$0/filler"')
    terminal.write_agent("class/a.py", "open('table', 'wb').write(bytes(500_000))\nreturn 1")
    words = ["-g", "coins", "--submissions", "class", "--reference", "random", "--rounds", 1]
    assert "/disk is full" in terminal.run("run", *words, status=1).stderr
    assert terminal.read("matches") == []


LOOP = "    def play(self, step):\n        while True:\n            open({stuck!r}, 'w').close()\n"


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
def test_rules_that_loop_do_not_keep_a_run_from_stopping(terminal, stop):
    stuck = terminal.folder / "stuck"
    write_rules(terminal, "    def play(self, step):\n", LOOP.format(stuck=str(stuck)))
    running = terminal.start("run", "-g", "race.py", "-a", "random", "random", *ONE_AT_A_TIME)
    wait_until(stuck.exists)
    assert running.stop(stop) == 130
    assert re.search(r"did not return within \d+ s, in play, at line", running.output)
    assert "plyground resume 1" in running.output
    assert terminal.read("matches") == []


@pytest.mark.slow
@pytest.mark.parametrize("gap", [0.005, 0.05, 0.15, 0.3])
def test_a_second_ctrl_c_prints_no_traceback(terminal, gap):
    terminal.write_agent("slow.py", "time.sleep(0.02)\nreturn 1")
    words = ["run", "-g", "coins", "-a", "slow.py", "random", "--rounds", 500]
    running = terminal.start(*words, close_fds=True)  # Not a fork, which skips Python's own exit.
    running.wait_for("0 of")
    wait_until(lambda: terminal.read("matches"))
    running.process.send_signal(signal.SIGINT)
    time.sleep(gap)  # The gap's length is the point.
    assert running.stop(signal.SIGINT) == 130
    assert "Traceback" not in running.output
