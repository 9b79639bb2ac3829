"""What honest code can do in the sandbox, and what it is told when it meets a limit."""

import os
import shutil
import subprocess

import pytest

from plyground_sandbox import cores
from support.outside import ROOT, need_node_example, need_program, need_stockfish
from support.terminal import log_of, reasons, usage_of

HONEST = """
    import asyncio, multiprocessing, os, shutil, signal, sqlite3, subprocess, tempfile
    from concurrent.futures import ThreadPoolExecutor
    from multiprocessing import shared_memory
    from pathlib import Path
    import numpy as np
    from plyground_agents import Agent, Resign

    def square(x):
        return x * x

    class Mine(Agent):
        def choose(self, turn):
            assert Path.home() == Path(tempfile.gettempdir()) == Path.cwd()
            assert Path("book.txt").read_text() == "opening"
            assert turn.position.play(turn.moves[0]) != turn.position
            for method in ("fork", "spawn", "forkserver"):
                with multiprocessing.get_context(method).Pool(1) as pool:
                    assert pool.map(square, [2, 3]) == [4, 9]
            with multiprocessing.Manager() as manager:
                assert manager.dict(a=multiprocessing.Value("i", 7).value)["a"] == 7
            shared = shared_memory.SharedMemory(create=True, size=8)
            shared.close(), shared.unlink()
            assert ThreadPoolExecutor(4).submit(square, 3).result() == 9
            assert np.linalg.det(np.eye(3)) == 1
            asyncio.run(asyncio.sleep(0))
            sqlite3.connect("table.db").execute("CREATE TABLE scores (position)")
            Path("script").write_text("#!/bin/sh\\necho a | tr a b | tr b c")
            shutil.copy2("script", "copy")
            os.chmod("copy", 0o755)
            for _ in range(20):  # A child's exit must not spoil the shell's next fork.
                assert subprocess.check_output("./copy") == b"c\\n"
            os.waitpid(os.posix_spawn("/bin/true", ["true"], {}, resetids=True), 0)  # As `make`.
            assert subprocess.call(["timeout", "0.05", "sleep", "60"]) == 124
            helper = subprocess.Popen(["sleep", "60"], start_new_session=True)
            os.killpg(os.getpgid(helper.pid), signal.SIGTERM)
            assert helper.wait() == -signal.SIGTERM
            raise Resign
"""


@pytest.mark.slow
def test_processes_threads_numpy_files_and_own_rules_all_work(terminal):
    terminal.write("mine/agent.py", HONEST)
    terminal.write("mine/book.txt", "opening")
    matches = terminal.duel(
        "mine", "--sandbox", "--move-time", "1m", game=ROOT / "examples/kalah.py"
    )
    assert reasons(matches) == ["resigned"] * 2, matches[0]["logs"]
    assert matches[0]["first_version"].endswith("+sandbox")
    assert "+" not in matches[0]["second_version"]  # A built-in agent needs none.


@pytest.mark.slow
def test_submissions_in_other_languages_work(terminal):
    need_node_example()
    terminal.write("class/lines/agent.toml", 'run = "stdio:./bot"')
    bot = terminal.folder / "class/lines/bot"
    subprocess.run([need_program("g++"), "-o", bot, ROOT / "examples/cpp/bot.cpp"], check=True)
    terminal.write("class/grpc/agent.toml", 'run = "cmd:node examples/node/agent.js"')
    for folder in ("examples/node", "protos"):
        shutil.copytree(ROOT / folder, terminal.folder / "class/grpc" / folder)
    terminal.run(
        "run", "-g", "coins", "--submissions", "class", "--reference", "random", "--rounds", 2
    )
    assert reasons(terminal.read("matches")) == ["rules"] * 8


@pytest.mark.slow
def test_a_chess_engine_works(terminal):
    terminal.write_agent("resigns.py", "if turn.number > 4: raise Resign\nreturn turn.moves[0]")
    engine = f"uci:{need_stockfish()},depth=2"
    matches = terminal.duel(engine, "--sandbox", game="chess", rival="resigns.py")
    assert reasons(matches) == ["resigned"] * 2


@pytest.mark.slow
def test_a_refusal_is_an_ordinary_error_with_a_hint(terminal):
    secret = terminal.write("secret", "")
    cases = {
        "reads": (f"open({str(secret)!r})", "PermissionError", "its own folder"),
        "fetches": (
            "import socket\ntry: socket.socket()\nexcept OSError: raise ValueError",
            "ValueError",
            "no network",
        ),
        "writes": ("open('big', 'wb').truncate(2**27)", "too large", "may write"),
        "swarms": (
            "import threading\nfor _ in range(200): threading.Timer(9, int).start()",
            "start new thread",
            "128 processes",
        ),
        "litters": (
            "for n in range(9): open(f'{n}', 'wb').write(bytes(10**7))\ntime.sleep(9)",
            "It wrote over 64 MB",
            "limit",
        ),
        "hides": (
            "import tempfile\nfiles = [tempfile.TemporaryFile() for _ in range(9)]\n"
            "for file in files: file.write(bytes(10**7))\ntime.sleep(9)",
            "It wrote over 64 MB",
            "limit",
        ),
    }
    for name, (choose, *_) in cases.items():
        terminal.write_agent(f"class/{name}.py", choose)
    for verdict in terminal.json("check", "class", "-g", "coins", status=1):
        _, error, hint = cases.pop(verdict["agent"])
        assert verdict["problem"] == "crash"
        assert error in verdict["traceback"]
        assert hint in verdict["traceback"]
    assert not cases


@pytest.mark.slow
def test_it_gets_one_core_and_none_on_its_opponents_turn(terminal):
    spin = """
        if turn.number <= 2:
            for _ in range(3):
                if not os.fork():
                    while time.process_time() < 5: pass
                    os._exit(0)
            time.sleep(0.5)
        return 1
    """
    terminal.write_agent("ponders.py", spin)
    terminal.write_agent("slow.py", "time.sleep(0.5)\nreturn 1")
    options = ["--sandbox", "--concurrency", 1]
    match, _ = terminal.duel("ponders.py", *options, game="coins:n=4", rival="slow.py")
    used = usage_of(match, "ponders")
    assert match["reason"] == "rules"
    assert used["cpu_seconds"] < used["seconds"] + 0.3
    assert "computed on" not in terminal.last.stderr


@pytest.mark.slow
def test_a_system_with_no_sandbox_refuses_submissions(terminal, monkeypatch):
    monkeypatch.setenv("PLYGROUND_LANDLOCK_ABI", "0")
    terminal.write_agent("class/a.py")
    words = ["run", "-g", "coins", "--submissions", "class", "--reference", "random", "--rounds", 1]
    for command in (
        words,
        ["check", "--submissions", "class"],
        ["play", "class/a.py", "--sandbox"],
    ):
        said = terminal.refused(*command)
        assert all(part in said for part in ("no Landlock", "--isolate", "--no-sandbox"))
    assert not os.path.exists(terminal.db)  # noqa: PTH110
    assert "Warning" not in terminal.run(*words, "--no-sandbox").stderr
    terminal.write("given.toml", "sandbox = false")
    assert "given.toml turns the sandbox off" in terminal.run(*words, "given.toml").stderr


@pytest.mark.slow
def test_play_and_agent_take_the_sandbox(terminal):
    secret = terminal.write("secret", "")
    choose = "print('may read:', peek())\nreturn 1"
    peek = f"def peek():\n  try: return bool(open({str(secret)!r}))\n  except OSError: return False"
    terminal.write_agent("mine.py", choose, peek)
    played = terminal.run("play", "mine.py", "-g", "coins:n=3", "--sandbox", input="1\n1\n")
    assert "mine plays 1" in played.stdout
    assert "may read: False" in played.stderr

    server = terminal.serve("-g", "coins:n=3", "-a", "random", "--rounds", 2)
    agent = terminal.start("agent", "mine.py", "--sandbox", "--server", server.address)
    server.wait_for("4 matches")
    assert reasons(terminal.read("matches")) == ["rules"] * 4
    assert "may read: False" in agent.output
    assert "may read: True" not in agent.output


@pytest.mark.slow
def test_results_are_readable_by_their_owner_alone(terminal):
    terminal.write_agent("class/a.py", "print('thinking')\nreturn 1")
    words = ["-g", "coins", "--submissions", "class", "--reference", "random", "--rounds", 1]
    terminal.run("run", *words, "--output", "marks.csv", umask=0)
    assert log_of(terminal.read("replay", 1)[0], "a")["output"].startswith("thinking")
    terminal.run("backup", "copy.db", umask=0)
    for name in ("plyground.db", "copy.db", "marks.csv", "feedback", "feedback/a.txt"):
        assert (terminal.folder / name).stat().st_mode & 0o077 == 0, name


@pytest.mark.slow
def test_the_signal_that_ended_a_match_is_always_named(terminal):
    terminal.write_agent("mine.py", "os.kill(os.getpid(), 9)")
    terminal.run("run", "-g", "coins", "-a", "mine.py", "random", "--sandbox", "--rounds", 4)
    assert {m["detail"].partition(" seat ")[2] for m in terminal.read("matches")} == {
        "was ended by SIGKILL."
    }


def test_a_core_is_claimed_on_a_system_with_no_boot_id(monkeypatch, tmp_path):
    monkeypatch.setattr(cores, "_BOOT_ID", tmp_path / "missing")
    assert cores.Core().number in os.sched_getaffinity(0)
