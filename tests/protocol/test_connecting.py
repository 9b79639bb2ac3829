"""The route to a referee, with or without a proxy, and what a failure to connect says."""

import base64
import contextlib
import os
import shlex
import socket
import subprocess
import sys

import pytest

from plyground_agents import Agent, RefereeError, connect
from plyground_agents.transport.wire import Address
from plyground_common.errors import SpecError
from plyground_sandbox.environment import bypassing_proxies
from support.network import private_network
from support.outside import ROOT, need_node_example, need_program
from support.proxy import HttpProxy
from support.terminal import free_port, reasons

FAR = "referee.invalid"  # Only the test's proxy knows this name.
PROXY = "http://proxy.invalid:3128"

# It takes gRPC's defaults, as a program in any language would.
PROGRAM = """
    import grpc, os, queue
    from plyground.v1 import agents_pb2 as pb, agents_pb2_grpc as stubs

    outbox = queue.SimpleQueue()
    say = lambda **event: outbox.put(pb.PlayRequest(events=[pb.AgentEvent(**event)]))
    say(hello=pb.Hello(version="1"))
    stub = stubs.AgentServiceStub(grpc.insecure_channel(os.environ["PLYGROUND_SERVER"]))
    token = [("authorization", "Bearer " + os.environ["PLYGROUND_TOKEN"])]
    for frame in stub.Play(iter(outbox.get, None), metadata=token):
        for event in frame.events:
            if event.HasField("match_start"):
                say(ready=pb.Ready(match_id=event.match_start.match_id))
            elif event.HasField("turn"):
                turn, move = event.turn, event.turn.legal_moves[0]
                say(reply=pb.Reply(match_id=turn.match_id, turn=turn.number, move=move))
"""
COMMAND = f"plain=cmd:{shlex.quote(sys.executable)} program.py"


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def refusing_proxy():
    with contextlib.closing(HttpProxy("127.0.0.1:0", status=403)) as proxy:
        yield proxy


def failure(server, **options):
    with pytest.raises(RefereeError) as raised:
        connect(Agent, name="mine", server=server, **options)
    return str(raised.value)


@pytest.mark.parametrize(
    ("server", "tls", "variables", "expected"),
    [
        (FAR, True, {}, None),
        (FAR, True, {"https_proxy": PROXY, "http_proxy": "other:1"}, "proxy.invalid:3128"),
        (FAR, True, {"HTTPS_PROXY": "proxy.invalid"}, "proxy.invalid:80"),
        (FAR, True, {"http_proxy": "http://[::1]:8/"}, "[::1]:8"),
        (FAR, True, {"https_proxy": PROXY, "GRPC_PROXY": "other:1"}, "other:1"),
        (FAR, True, {"https_proxy": "socks5://proxy.invalid:1080"}, None),
        (FAR, False, {"https_proxy": PROXY, "http_proxy": PROXY}, None),
        (FAR, False, {"grpc_proxy": "other:1"}, "other:1"),
        (FAR, True, {"https_proxy": PROXY, "NO_PROXY": "a.org, .Invalid"}, None),
        (FAR, True, {"https_proxy": PROXY, "no_proxy": "*"}, None),
        (FAR, True, {"https_proxy": PROXY, "no_grpc_proxy": FAR, "no_proxy": "a.org"}, None),
        (FAR, True, {"https_proxy": "other:1", "no_proxy": "ee.invalid"}, "other:1"),
        ("192.0.2.1", True, {"https_proxy": PROXY, "NO_PROXY": "192.0.2.0/24"}, None),
        ("[2001:db8::1]", True, {"https_proxy": "other:1"}, "other:1"),
        *(
            (server, True, {"grpc_proxy": PROXY, "https_proxy": PROXY}, None)
            for server in ("localhost", "127.0.0.2:1", "[::1]:1", "unix:///a.b", "server:50051")
        ),
    ],
)
def test_which_proxy_is_chosen(monkeypatch, server, tls, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    proxy = Address(server, tls).proxy
    assert (proxy and proxy.server) == expected


def test_a_grpc_proxy_of_another_kind_is_refused_without_showing_it(monkeypatch):
    monkeypatch.setenv("grpc_proxy", "socks5://me:hunter2@127.0.0.1:1")
    with pytest.raises(SpecError, match="grpc_proxy as http://HOST:PORT") as raised:
        Address(FAR).open_channel()
    assert "hunter2" not in str(raised.value)


@pytest.mark.slow
def test_clients_reach_a_referee_through_a_proxy_that_needs_a_password(terminal, monkeypatch):
    need_node_example()
    make = "req -x509 -newkey rsa:2048 -nodes -keyout far.key -out far.crt -subj /CN=far -addext"
    openssl = [need_program("openssl"), *make.split(), f"subjectAltName=DNS:{FAR}"]
    subprocess.run(openssl, cwd=terminal.folder, check=True, capture_output=True)
    tls = ["--tls-cert", "far.crt", "--tls-key", "far.key"]
    server = terminal.serve(*tls, "-g", "coins", "--open", "--rounds", 1)
    with contextlib.closing(HttpProxy(server.address)) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://me%40campus:p%40ss@{proxy.address}")
        where = ["--server", FAR, "--tls-ca", "far.crt"]
        terminal.start("agent", "random", *where)
        terminal.start("agent", f"node=cmd:node {ROOT}/examples/node/agent.js", *where)
        server.wait_for("coins, 2 matches")
        assert reasons(terminal.json("matches", *where)) == ["rules"] * 2
    for request in proxy.requests:
        assert request.startswith(f"CONNECT {FAR}:50051 ")
        assert base64.b64encode(b"me@campus:p@ss").decode() in request


@pytest.mark.parametrize(("status", "cause"), [(403, "HTTP status 403"), (407, "USER:PASSWORD@")])
def test_a_proxy_that_refuses_is_named_without_its_password(monkeypatch, status, cause):
    with contextlib.closing(HttpProxy("127.0.0.1:0", status)) as proxy:
        monkeypatch.setenv("https_proxy", f"http://me:hunter2@{proxy.address}")
        message = failure(FAR, tls=True)
    assert cause in message
    assert f"through the proxy {proxy.address}. To avoid that, set no_proxy={FAR}." in message
    assert "hunter2" not in message


def test_loopback_is_reached_directly_and_a_refusal_is_named(monkeypatch, refusing_proxy):
    monkeypatch.setenv("grpc_proxy", f"http://{refusing_proxy.address}")
    server = f"127.0.0.1:{free_port()}"
    assert failure(server) == f"No referee answers at {server}. The connection was refused."
    assert not refusing_proxy.requests


def test_a_port_that_stays_silent_is_named():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = Address(f"127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(RefereeError, match="timed out"), address.calling() as channel:
            channel.unary_unary("/any/call")(b"", timeout=0.05)


@pytest.mark.slow
def test_names_are_resolved_by_the_system_and_each_failure_has_its_cause(terminal, monkeypatch):
    monkeypatch.delenv("GRPC_DNS_RESOLVER", raising=False)

    def message(server):
        return terminal.refused("games", "--server", server, status=1)

    with private_network(terminal):
        # Like a name on a VPN, this form of 127.0.0.1 is known only to the system's resolver.
        assert "The connection was refused." in message("127.1")
        assert "Network is unreachable." in message("198.51.100.1")
        monkeypatch.setenv("https_proxy", PROXY)
        unknown = message(FAR)
    assert f"The name {FAR} was not found" in unknown
    assert "It was tried without a proxy." in unknown


@pytest.mark.slow
def test_a_launched_program_plays_directly_though_it_is_given_a_proxy(terminal, refusing_proxy):
    terminal.write("program.py", PROGRAM)
    given = [f"http_proxy=http://{refusing_proxy.address}", "no_grpc_proxy=a.org"]
    assert reasons(terminal.duel(COMMAND, "--env", *given)) == ["rules"] * 2
    assert not refusing_proxy.requests


@pytest.mark.slow
def test_so_does_a_program_that_joins_on_loopback(terminal, refusing_proxy, monkeypatch):
    terminal.write("program.py", PROGRAM)
    server = terminal.serve("-g", "coins", "-a", "random", "--open", "--rounds", 1)
    monkeypatch.setenv("http_proxy", f"http://{refusing_proxy.address}")
    terminal.start("agent", COMMAND, "--server", server.address)
    server.wait_for("coins, 2 matches")
    assert reasons(terminal.read("matches")) == ["rules"] * 2
    assert not refusing_proxy.requests


def test_the_referee_joins_each_list_of_exemptions_and_the_rest_is_kept():
    given = {"HTTPS_PROXY": PROXY, "NO_PROXY": "a.org"}
    lists = dict.fromkeys(["no_grpc_proxy", "no_proxy", "NO_PROXY"], "a.org,2001:db8::1")
    assert bypassing_proxies("[2001:db8::1]:7", given) == given | lists
    everything = bypassing_proxies("192.0.2.1:7", {"http_proxy": PROXY, "no_proxy": "*"})
    assert (everything["no_proxy"], everything["no_grpc_proxy"]) == ("*", "*,192.0.2.1")
    assert bypassing_proxies("192.0.2.1:7", {"DEPTH": "3"}) == {"DEPTH": "3"}
