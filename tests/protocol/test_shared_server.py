"""What keeps the users of one server from each other."""

import subprocess
import sys

import pytest

from plyground.v1 import agents_pb2 as pb
from plyground.v1 import results_pb2
from plyground_agents.transport.wire import bearer
from support.documents import block_with
from support.outside import need_program
from support.raw_agent import RawAgent, begin_match
from support.terminal import PLYGROUND, reasons, refusal


@pytest.fixture
def server(terminal):
    started = terminal.serve("-g", "coins", "--rounds", 1)
    started.wait_for("Started")
    return started


def admin(terminal, server, *words):
    return terminal.run("admin", *words, "--server", server.address)


def test_nobody_can_take_the_name_of_an_agent_that_the_referee_launches(terminal):
    terminal.run("run", "-g", "coins", "-a", "reference=random", "random", "--rounds", 1)
    server = terminal.serve("--join-code-file", "code")
    code = (terminal.folder / "code").read_text()
    assert "is taken" in refusal(RawAgent(server.channel, "reference").register, join_code=code)


def test_nobody_can_move_in_anothers_match(server):
    first, second = begin_match(server.join("a", process_id="p"), server.join("b", process_id="p"))
    turn = first.expect("turn")
    intruder = server.join("c", games=["pig"], process_id="p")
    intruder.answer(turn, "3")
    intruder.send(resign=pb.Resign(match_id=turn.match_id))
    intruder.send(crash=pb.Crash(match_id=turn.match_id))
    intruder.send(hello=pb.Hello())  # Its refusal shows that the rest has been read.
    refusal(intruder.next_event)
    second.answer(turn, "2")
    first.answer(turn, "1")
    assert second.expect("turn").new_moves == ["1"]


def test_a_log_is_for_its_owner_and_the_admin(terminal, server):
    terminal.write_agent("mine.py", "raise ValueError('my secret plan')")
    rival = server.join("rival")
    terminal.start("agent", "mine.py", "--server", server.address)
    if rival.get_ready().seat == 1:
        rival.answer(rival.expect("turn"))
    end = rival.expect("match_end")
    request = results_pb2.GetMatchLogsRequest(id=1)
    read = server.results.GetMatchLogs

    assert "UNAUTHENTICATED" in refusal(read, request)
    assert "UNAUTHENTICATED" in refusal(read, request, metadata=bearer("guess"))
    stranger = server.join("stranger", games=["pig"])
    assert "PERMISSION_DENIED" in refusal(read, request, metadata=bearer(stranger.token))
    assert not read(request, metadata=bearer(rival.token)).logs
    assert "secret" not in f"{end}{server.results.GetMatch(results_pb2.GetMatchRequest(id=1))}"

    replay, config = ["replay", 1, "--server", server.address], terminal.folder / "config"
    (config / "admin-token").rename(terminal.folder / "admin-token")
    assert "my secret plan" in terminal.run(*replay).stdout
    config.rename(terminal.folder / "hidden")
    assert "my secret plan" not in terminal.run(*replay).stdout
    assert "my secret plan" in terminal.run(*replay, "--admin-token-file", "admin-token").stdout


def test_a_rotated_token_replaces_the_old_one_at_once(terminal, server):
    thief, rival = server.join("mine"), server.join("rival")
    first, _ = begin_match(thief, rival)
    first.expect("turn")
    token = admin(terminal, server, "rotate-token", "mine").stdout.strip()
    assert "replaced this agent's token" in refusal(thief.next_event)
    assert not rival.expect("match_end").HasField("outcome")
    thief.open()
    assert "UNAUTHENTICATED" in refusal(thief.next_event)
    assert "ALREADY_EXISTS" in refusal(thief.register)

    join = ["agent", "mine=random", "--server", server.address]
    assert "is taken" in terminal.refused(*join)
    for words in ([*join, "--token", token], join):
        owner = terminal.start(*words)
        owner.wait_for("Connected as mine")
        owner.stop()


def test_a_withdrawn_agent_is_out_and_its_results_stay(terminal, server):
    agents = [
        terminal.start("agent", f"{name}=random", "--server", server.address) for name in "ab"
    ]
    server.wait_for("coins, 2 matches")
    assert "from 1 tournament" in admin(terminal, server, "withdraw", "a").stderr
    assert agents[0].wait() == 2
    assert "withdrawn" in agents[0].output
    assert "withdrawn" in terminal.refused("agent", "a=random", "--server", server.address)
    assert "ALREADY_EXISTS" in refusal(RawAgent(server.channel, "a").register)

    terminal.start("agent", "c=random", "--server", server.address)
    server.wait_for("coins, 4 matches")
    played = {
        r["agent"]: r["wins"] + r["losses"] for r in terminal.read("leaderboard")["standings"]
    }
    assert played == {"a": 2, "b": 4, "c": 2}
    token = admin(terminal, server, "rotate-token", "a").stdout.strip()
    terminal.start("agent", "a=random", "--server", server.address, "--token", token)
    server.wait_for("coins, 6 matches")


def test_only_the_admin_rotates_and_withdraws(server):
    agent = server.join("a")
    for call, request in [
        (agent.stub.RotateToken, pb.RotateTokenRequest(name="a")),
        (agent.stub.WithdrawAgent, pb.WithdrawAgentRequest(name="a")),
    ]:
        assert "UNAUTHENTICATED" in refusal(call, request)
        assert "PERMISSION_DENIED" in refusal(call, request, metadata=bearer(agent.token))


def make_certificate(terminal, name):
    script = block_with("docs/server.md", "sh", "openssl").splitlines(keepends=True)[:2]
    need_program("openssl")
    command = "".join(script).replace("referee.", f"{name}.")
    subprocess.run(["sh", "-ec", command], cwd=terminal.folder, check=True, capture_output=True)


@pytest.mark.slow
def test_tls(terminal):
    for name in ("ours", "other"):
        make_certificate(terminal, name)
    assert "is not the key" in terminal.refused(
        "serve", "--tls-cert", "ours.crt", "--tls-key", "other.key"
    )
    tls = ["--tls-cert", "ours.crt", "--tls-key", "ours.key"]
    server = terminal.serve(*tls, "-g", "coins", "-a", "random", "--rounds", 1, web=True)
    where = ["--server", server.address.replace("127.0.0.1", "localhost")]

    terminal.start("agent", "minimax", *where, "--tls-ca", "ours.crt")
    server.wait_for("coins, 2 matches")
    assert reasons(terminal.json("matches", *where, "--tls-ca", "ours.crt")) == ["rules"] * 2
    assert (
        terminal.json("tournament", "pause", 1, *where, "--tls-ca", "ours.crt")["state"] == "paused"
    )

    assert "add --tls" in terminal.refused("leaderboard", *where, status=1)
    for trust in (["--tls"], ["--tls-ca", "other.crt"]):
        assert "not trusted" in terminal.refused("agent", "random", *where, *trust, status=1)
    by_number = ["--server", server.address, "--tls-ca", "ours.crt"]
    assert "another host name" in terminal.refused("leaderboard", *by_number, status=1)
    pages_port = server.wait_for(r"pages are at \S+:(\d+)")[1]
    pages = ["--server", f"localhost:{pages_port}", "--tls-ca", "ours.crt"]
    assert "not that of its web pages" in terminal.refused("leaderboard", *pages, status=1)
    plain = terminal.serve("--db", "plain.db")
    assert "not use TLS" in terminal.refused("games", "--server", plain.address, "--tls", status=1)


@pytest.mark.slow
def test_a_server_restarts_without_a_launched_agent_that_was_withdrawn(terminal):
    options = ["-g", "coins", "-a", "random", "minimax", "--open", "--db", "class.db"]
    server = terminal.serve(*options)
    server.wait_for("Started")
    admin(terminal, server, "withdraw", "minimax")
    server.stop()
    server = terminal.serve(*options)
    server.wait_for("minimax is left out")
    assert server.join("late").expect("match_start").opponent == "random"


@pytest.mark.slow
def test_standings_that_a_server_has_printed_are_what_a_query_gets(terminal):
    words = ["-g", "coins:n=5", "--reference", "random", "--rounds", 1]
    first = terminal.serve(*words)
    terminal.start("agent", "one=greedy", "--server", first.address)
    first.wait_for("coins:n=5, 2 matches")
    first.stop()

    # It refits as it starts, and then puts off the next, as it does for a large field.
    patient = "import plyground_server.referee.rater as r; r._LEAST_PAUSE_SECONDS = 3600"
    terminal.command = [sys.executable, "-c", f"{patient}; import plyground_cli.app as a; a.main()"]
    server = terminal.serve(*words)
    terminal.command = PLYGROUND
    terminal.start("agent", "two=greedy", "--server", server.address)
    server.wait_for("coins:n=5, 4 matches")
    assert server.results.GetLeaderboard(results_pb2.GetLeaderboardRequest()).matches == 4
    assert len(server.results.GetCrossTable(results_pb2.GetCrossTableRequest()).rows) == 3
