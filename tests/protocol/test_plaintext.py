"""Beyond loopback, a secret needs TLS or --plaintext. Each test has a network of its own."""

import os
import sys

import pytest

from support.network import HOST, private_network
from support.outside import ROOT, need_node_example
from support.terminal import reasons

WHERE = ["--server", f"{HOST}:50051"]
SERVE = ["serve", "--host", HOST, "--no-web", "--join-code-file", "code", "-g", "coins"]


@pytest.fixture
def inside(terminal):
    terminal.write("code", "sesame")
    with private_network(terminal) as enter:
        yield enter


@pytest.mark.slow
@pytest.mark.usefixtures("inside")
def test_a_referee_refuses_to_listen_in_the_clear(terminal):
    run = ["run", "-g", "coins", "-a", "random", "remote:far", "--port", 0, "--host", "0.0.0.0"]
    for words in (SERVE, run):
        assert "--tls-cert and --tls-key; or --plaintext" in terminal.refused(*words)
    assert not (terminal.folder / "plyground.db").exists()


@pytest.mark.slow
def test_clients_send_secrets_in_the_clear_only_when_told_to(terminal, inside, monkeypatch):
    server = terminal.start(*SERVE, "--plaintext", "-a", "random", "--open", "--rounds", 1)
    server.wait_for("Started")
    agent = ["agent", "far=random", *WHERE, "--join-code", "sesame"]
    token_file = ["--admin-token-file", "config/admin-token"]
    pause = ["tournament", "pause", 1, *WHERE, *token_file]
    for words in (agent, pause, ["replay", 1, *WHERE, *token_file]):
        assert "in the clear" in terminal.refused(*words)

    terminal.start(*agent, "--plaintext")
    server.wait_for("coins, 2 matches")
    assert reasons(terminal.json("matches", *WHERE)) == ["rules"] * 2  # Results are no secret.
    assert "Logs are left out" in terminal.run("replay", 1, *WHERE).stderr
    monkeypatch.setenv("PLYGROUND_PLAINTEXT", "0")
    assert "in the clear" in terminal.refused(*pause)
    monkeypatch.setenv("PLYGROUND_PLAINTEXT", "1")
    assert terminal.json(*pause)["state"] == "paused"
    monkeypatch.delenv("PLYGROUND_PLAINTEXT")

    connect = (
        "from plyground_agents import *; "
        "connect(Agent, name='sdk', server='{}', join_code='sesame', plaintext={})"
    ).format
    terminal.command = (*inside, sys.executable, "-c")
    assert "in the clear" in terminal.run(connect(WHERE[1], False), status=1).stderr
    terminal.start(connect(WHERE[1], True))
    server.wait_for("sdk@1 connected")


@pytest.mark.slow
def test_so_does_the_node_example(terminal, inside):
    need_node_example()
    server = terminal.start(*SERVE, "--plaintext")
    server.wait_for("Started")
    script = ROOT / "examples/node/agent.js"
    program = ["agent", f"run=cmd:node {script}", *WHERE, "--join-code", "sesame", "--plaintext"]
    terminal.start(*program).wait_for("Connected as run")

    terminal.command, env = (*inside, "node", script), os.environ | {"PLYGROUND_SERVER": WHERE[1]}
    assert "in the clear" in terminal.run("js", "sesame", status=1, env=env).stderr
    terminal.start("js", "sesame", env=env | {"PLYGROUND_PLAINTEXT": "1"}).wait_for("Connected as")


def test_the_variable_alone_does_not_make_a_run_ask_for_a_port(terminal, monkeypatch):
    monkeypatch.setenv("PLYGROUND_PLAINTEXT", "1")
    terminal.run("run", "-g", "coins:n=3", "-a", "random", "greedy", "--rounds", 1)
