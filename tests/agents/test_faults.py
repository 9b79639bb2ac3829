"""A broken agent hurts only itself."""

import signal
import sys

import pytest

from plyground_server.launch import output
from support.processes import is_alive
from support.terminal import log_of, loser, reasons, usage_of, wait_until

ONLY_THE_FIRST_TIME = """
def is_first_time():
    try:
        open({flag!r}, "x")
    except FileExistsError:
        return False
    return True
"""


@pytest.mark.parametrize(
    "hang",
    ["while True: pass", "time.sleep(999)", "os.kill(os.getpid(), 19)"],
    ids=["spin", "sleep", "stop"],
)
def test_an_agent_that_hangs_loses_on_time_and_starts_its_next_match_afresh(terminal, hang):
    before = ONLY_THE_FIRST_TIME.format(flag=str(terminal.folder / "flag"))
    choose = f"print(os.getpid())\nif is_first_time():\n    {hang}\nreturn 1"
    terminal.write_agent("mine.py", choose.replace("19", str(int(signal.SIGSTOP))), before)
    hung, next_match = terminal.duel("mine.py", "--move-time", "1s", "--concurrency", 1)
    assert (hung["reason"], loser(hung), next_match["reason"]) == ("timeout", "mine", "rules")
    pids = [int(log_of(match, "mine")["output"].split()[0]) for match in (hung, next_match)]
    assert pids[0] != pids[1]
    assert not any(map(is_alive, pids))


def test_an_agent_is_not_blamed_for_still_thinking_when_its_opponent_died(terminal):
    terminal.write_agent(
        "dies.py", "import threading\nthreading.Timer(0.2, os._exit, [1]).start()\nreturn 1"
    )
    terminal.write_agent("thinker.py", "if turn.number > 1: time.sleep(999)\nreturn 1")
    limits = ["--move-time", "20m", "--startup-time", "5s", "--concurrency", 1]
    matches = terminal.duel("dies.py", *limits, rival="thinker.py")
    assert [(match["reason"], loser(match)) for match in matches] == [("crash", "dies")] * 2


STUBBORN = """
    trap '' TERM INT HUP
    note() { echo "$1" >> "$OUT"; }
    sleep 999 & note $!
    ( sleep 999 & note $! )
    ( "$PYTHON" -c 'import os, time; os.setsid(); time.sleep(999)' & note $! )
    env -i sleep 999 & note $!
    note $$
    while read -r keyword first rest; do
        case $keyword in
            match) echo ready ;;
            choose) while [ ! -e "$OUT.go" ]; do sleep 0.05; done; echo "move $first" ;;
        esac
    done
    sleep 999
"""


@pytest.mark.parametrize("end", [None, signal.SIGINT, signal.SIGKILL], ids=["end", "int", "kill"])
def test_nothing_of_a_script_that_forks_and_ignores_signals_lives_on(terminal, monkeypatch, end):
    noted, scratch = terminal.write("pids", ""), terminal.folder / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    terminal.write("bot.sh", STUBBORN)
    options = ["-g", "coins:n=5", "--rounds", 1, "--concurrency", 1]
    options += ["--env", f"OUT={noted}", f"PYTHON={sys.executable}"]
    running = terminal.start("run", "-a", "stdio:sh bot.sh", "random", *options)
    wait_until(lambda: len(noted.read_text().split()) == 5)
    pids = list(map(int, noted.read_text().split()))
    assert all(map(is_alive, pids))

    if end is None:
        terminal.write("pids.go", "")
        assert running.wait() == 0
    else:
        running.stop(end)
    if end is signal.SIGKILL:  # Then it falls to a helper process, which takes a moment.
        wait_until(lambda: not any(scratch.iterdir()))
    assert not any(map(is_alive, pids))
    assert not any(scratch.iterdir())


PONDERS = """
    import subprocess, sys
    from plyground_agents import Agent

    BURN = "import time\\nwhile time.process_time() < 1.5: pass\\nopen({done!r}, 'w')"

    class Mine(Agent):
        def start(self, match):
            subprocess.Popen([sys.executable, "-S", "-c", BURN])

        def choose(self, turn):
            return 1
"""


@pytest.mark.slow
def test_cpu_burnt_on_the_opponents_turn_is_charged_and_reported(terminal):
    done = str(terminal.folder / "done")
    terminal.write("ponders.py", PONDERS.format(done=done))
    waits = f"while turn.number <= 2 and not os.path.exists({done!r}): time.sleep(0.05)"
    terminal.write_agent("slow.py", f"{waits}\nif turn.number <= 2: os.remove({done!r})\nreturn 1")
    for match in terminal.duel(
        "ponders.py", "--concurrency", 1, "--move-time", "1m", rival="slow.py"
    ):
        assert (
            usage_of(match, "ponders")["cpu_seconds"] > 0.4 > usage_of(match, "slow")["cpu_seconds"]
        )
    assert "ponders computed on its opponent's turn" in terminal.last.stderr
    assert "slow computed" not in terminal.last.stderr

    matches = terminal.duel("ponders.py", "--cpu-time", "300ms", rival="slow.py", game="coins")
    assert [(match["reason"], loser(match)) for match in matches] == [("timeout", "ponders")] * 2
    assert "used over 0.3 s of CPU" in matches[0]["detail"]


@pytest.mark.slow
def test_a_built_in_search_keeps_inside_its_cpu_time(terminal):
    matches = terminal.duel("alphabeta:depth=40", "--cpu-time", "1s", game="connect4")
    assert reasons(matches) == ["rules"] * 2


# It stops by itself well past the limit, in case the referee does not stop it.
HOARD = (
    "import time; hoard = [time.sleep(0.005) or b'x' * 10**7 for _ in range(100)]; time.sleep(9)"
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "choose",
    [f"exec({HOARD!r})", f"import subprocess\nsubprocess.run([sys.executable, '-c', {HOARD!r}])"],
    ids=["itself", "its child"],
)
def test_an_agent_that_allocates_without_end_loses_by_memory(terminal, choose):
    terminal.write_agent("hog.py", choose)
    for match in terminal.duel("hog.py", "--memory", "200MB"):
        assert (match["reason"], loser(match)) == ("memory", "hog")
        peaks = [usage_of(match, name)["peak_memory_bytes"] / 2**20 for name in ("random", "hog")]
        assert 10 < peaks[0] < 200 < peaks[1]


@pytest.mark.slow
def test_a_system_that_will_not_measure_says_so(terminal):
    script = """
        import psutil
        from plyground_cli.app import main

        def deny(process):
            raise psutil.AccessDenied(process.pid)

        psutil.Process.memory_info = deny
        main()
    """
    terminal.command = (sys.executable, terminal.write("denied.py", script))
    assert reasons(terminal.duel("minimax")) == ["rules"] * 2
    assert terminal.last.stderr.count("will not measure minimax") == 1


@pytest.mark.slow
def test_a_flood_of_output_is_capped_marked_and_safe_to_show(terminal):
    flood = r"""
        if turn.number <= 2:
            print("first words \x1b[2J \udcff")
            for _ in range(500):
                sys.stdout.buffer.write(b"\xff\x00\x1b]0;title\x07\r" * 8000)
            print("last words", file=sys.stderr)
        return 1
    """
    terminal.write_agent("loud.py", flood)
    matches = terminal.duel("loud.py")
    assert reasons(matches) == ["rules"] * 2
    assert (terminal.folder / "plyground.db").stat().st_size < 1_000_000
    shown = terminal.run("replay", matches[0]["id"]).stdout
    assert all(words in shown for words in ["first words \\x1b[2J", "bytes cut]", "last words"])
    assert shown.replace("\n", "").isprintable()


@pytest.mark.parametrize("size", [0, 5, output.MAX_BYTES, output.MAX_BYTES + 1])
def test_output_is_cut_only_beyond_its_cap(size):
    kept = output.Output()
    for _ in range(size):
        kept.add(b"x")
    text = kept.take()
    assert text.count("x") == min(size, output.MAX_BYTES)
    assert ("[1 bytes cut]" in text) == (size > output.MAX_BYTES)
    assert kept.take() == ""


@pytest.mark.slow
def test_one_command_shows_a_failure_and_how_to_rerun_it(terminal):
    terminal.write_agent(
        "mine.py", "print('turn', turn.number)\nreturn 1 if turn.number < 7 else {}['key']"
    )
    terminal.write_agent("ones.py", "return 1")
    match = next(m for m in terminal.duel("mine.py", rival="ones.py") if m["first"] == "mine")
    assert "KeyError: 'key'. See: plyground replay" in terminal.last.stderr

    shown = terminal.run("replay", match["id"])
    wanted = [
        "Coins left: 3",
        "Moves: 1 1 1 1 1 1",
        "| turn 7",
        'File "mine.py", line 7, in choose',
    ]
    assert all(words in shown.stdout for words in wanted), shown.stdout
    assert "plyground_agents" not in shown.stdout
    rerun = shown.stderr.partition("To play it again: plyground ")[2].split()
    assert "KeyError: 'key'" in terminal.run(*rerun).stdout


def test_a_syntax_error_loses_from_either_seat_and_two_broken_agents_go_unrated(terminal):
    terminal.write("one.py", "def choose(:")
    terminal.write("two.py", "import sys; sys.exit(0)")
    board = terminal.json("run", "-g", "coins", "-a", "one.py", "two.py", "random", "--rounds", 1)
    assert [(r["agent"], r["wins"], r["losses"]) for r in board["standings"]] == [
        ("random", 4, 0),
        ("one", 0, 2),
        ("two", 0, 2),
    ]
    results = {(m["first"], m["second"]): m["result"] for m in terminal.read("matches")}
    assert (results["one", "random"], results["random", "one"]) == ("0-1", "1-0")
    assert results["one", "two"] == results["two", "one"] == "0-0"


@pytest.mark.slow
def test_live_processes_are_capped(terminal):
    counts = """
        import psutil
        template, runner, referee, *_ = psutil.Process().parents()
        listed = psutil.process_iter(["ppid", "status"])  # It skips those that exit meanwhile.
        peers = [p.info for p in listed if p.info["ppid"] == referee.pid]
        peers = [peer for peer in peers if peer["status"] != "zombie"]
        print(len(peers) - 1)  # One is the referee's own helper.
        return 1
    """
    terminal.write_agent("counts.py", counts)
    agents = [f"{name}=counts.py" for name in "abcde"]
    terminal.run("run", "-g", "coins:n=1", "-a", *agents, "--rounds", 1, "--max-processes", 3)
    matches = [terminal.json("replay", id)[0] for id in (5, 12, 20)]
    assert reasons(terminal.read("matches")) == ["rules"] * 20
    assert all(2 <= int(match["logs"][0]["output"]) <= 3 for match in matches)
