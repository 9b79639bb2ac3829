import os
import re
import shlex
import subprocess
import sys

import pytest

from support.outside import ROOT, need_node_example, need_program
from support.terminal import PLYGROUND, free_port, loser, reasons


@pytest.fixture
def node_agent():
    need_node_example()
    return f"node=cmd:node {shlex.quote(str(ROOT / 'examples/node/agent.js'))}"


@pytest.fixture
def cpp_bot(terminal):
    (terminal.folder / "cpp").mkdir()
    source = ROOT / "examples/cpp/bot.cpp"
    subprocess.run([need_program("g++"), "-o", terminal.folder / "cpp/bot", source], check=True)


def test_the_node_example_plays(terminal, node_agent):
    matches = terminal.duel(node_agent, "--opening-plies", 0, game="connect4")
    assert reasons(matches) == ["rules"] * 2
    assert next(match for match in matches if match["first"] == "node")["moves"][0] == "4"


@pytest.mark.usefixtures("cpp_bot")
@pytest.mark.parametrize("agent", ["cpp=stdio:cpp/bot", "cpp"], ids=["command", "folder"])
def test_the_cpp_example_plays_coins_perfectly(terminal, agent):
    terminal.write("cpp/agent.toml", 'run = "stdio:./bot"')
    matches = terminal.duel(agent, "--slots", 2, game="coins:n=7", rival="minimax")
    assert [(match["result"], match["reason"]) for match in matches] == [("1-0", "rules")] * 2


@pytest.mark.usefixtures("cpp_bot")
def test_both_join_a_server(terminal, node_agent):
    server = terminal.serve("-g", "coins", "--rounds", 2)
    for agent in (node_agent, "cpp=stdio:cpp/bot"):
        terminal.start("agent", agent, "--server", server.address)
    server.wait_for("coins, 4 matches")
    assert reasons(terminal.read("matches")) == ["rules"] * 4


@pytest.mark.slow
@pytest.mark.posix_signals
def test_the_node_example_registers_by_itself_and_comes_back_after_a_restart(terminal, node_agent):
    terminal.write("code", "sesame")
    words, port = ["-g", "coins", "-a", "random", "--join-code-file", "code"], free_port()
    server = terminal.serve(*words, port=port)
    script, env = ROOT / "examples/node/agent.js", os.environ | {"PLYGROUND_SERVER": server.address}
    terminal.command = ("node", script)
    assert "join code is wrong" in terminal.run("js", "barley", status=1, env=env).stderr
    agent = terminal.start("js", "sesame", env=env)
    server.wait_for("js@1 entered")
    assert server.stop() == 0
    agent.wait_for("The referee is stopping")

    terminal.command = PLYGROUND
    server = terminal.serve(*words, port=port)
    server.wait_for("js@1 connected")
    agent.stop()
    terminal.command = ("node", script)
    terminal.start("js", env=env).wait_for("Connected as js")  # Its token is enough.


def line_agent(terminal, on_choose):
    script = f"""
        import sys
        for line in sys.stdin:
            print("heard", line.strip(), flush=True)
            if line.startswith("match"):
                print("ready", flush=True)
            if line.startswith("choose"):
                {on_choose}
    """
    terminal.write("lines.py", script)
    return f"lines=stdio:{shlex.quote(sys.executable)} lines.py"


def test_the_line_protocol_as_a_program_hears_it(terminal):
    agent = line_agent(terminal, r"print('move 1 value 0.5 depth 3\r', flush=True)")
    terminal.write_agent("ones.py", "return 1")
    _, second = terminal.duel(agent, "--concurrency", 1, game="coins:n=3", rival="ones.py")
    heard = re.sub(r"\d{4,}", "N", second["logs"][0]["output"].replace("heard ", ""))
    assert heard.splitlines() == [
        "end lost",
        "match coins:n=3 second N",
        "history 1",
        "view Coins left: 2",
        "state 2 second",
        "time N",
        "choose 1 2",
    ]
    assert "value +0.500, depth 3" in terminal.run("replay", second["id"]).stdout


@pytest.mark.parametrize(
    ("on_choose", "reason", "words"),
    [
        ("print('resign', flush=True)", "resigned", "resigned"),
        ("print('move 9', flush=True)", "illegal_move", "played '9'"),
        ("sys.exit('my last words')", "crash", "my last words"),
        ("print(1, flush=True)", "timeout", "| 1"),
    ],
)
def test_a_line_program_loses_for_its_own_faults(terminal, on_choose, reason, words):
    matches = terminal.duel(line_agent(terminal, on_choose), "--move-time", "1s")
    assert [(match["reason"], loser(match)) for match in matches] == [(reason, "lines")] * 2
    assert words in terminal.run("replay", 1).stdout


@pytest.mark.slow
def test_a_program_that_cannot_be_run_loses(terminal):
    terminal.write("junk", "\x7fELF, but not really").chmod(0o755)
    for agent in ("junk=cmd:./junk", "junk=stdio:./junk"):
        assert [(m["reason"], loser(m)) for m in terminal.duel(agent)] == [("crash", "junk")] * 2


def test_a_line_program_may_exit_after_each_match_and_a_second_answer_is_only_logged(terminal):
    script = """
        while read -r word _; do
            case $word in
                match) echo ready ;;
                choose) printf 'move 1\\nmove 9\\n' ;;
                end) exit ;;
            esac
        done
    """
    terminal.write("once.sh", script)
    terminal.write_agent("slow.py", "time.sleep(0.05)\nreturn 1")
    matches = terminal.duel("stdio:sh once.sh", "--rounds", 3, game="coins:n=4", rival="slow.py")
    assert reasons(matches) == ["rules"] * 6


@pytest.mark.slow
def test_a_remote_line_program_that_hangs_starts_its_next_match_afresh(terminal):
    server = terminal.serve("-g", "coins:n=2", "-a", "minimax", "--rounds", 1, "--move-time", "1s")
    agent = line_agent(terminal, "import time; time.sleep(999)")
    terminal.start("agent", agent, "--server", server.address)
    server.wait_for("coins:n=2, 2 matches")
    assert reasons(terminal.read("matches")) == ["timeout"] * 2
