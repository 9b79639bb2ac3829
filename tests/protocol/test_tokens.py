"""A stored token goes only to the referee that it belongs to."""

import contextlib
import hashlib
import os
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from plyground.proofs import hash_token, proof
from plyground.v1 import agents_pb2 as pb
from plyground_agents.transport.registering import register
from plyground_agents.transport.wire import Address
from support.outside import ROOT, need_node_example
from support.proxy import Proxy
from support.raw_agent import RawAgent
from support.terminal import free_port


class Stranger(grpc.GenericRpcHandler):
    """A server on loopback that agrees to every call, and keeps all that it is sent."""

    def __init__(self, port=0):
        self.heard = b""
        self._server = grpc.server(ThreadPoolExecutor(4), [self])
        self.address = f"127.0.0.1:{self._server.add_insecure_port(f'127.0.0.1:{port}')}"
        self._server.start()

    def service(self, call):
        self.heard += repr((call.method, call.invocation_metadata)).encode()
        return grpc.unary_unary_rpc_method_handler(lambda request, _: self._answer(call, request))

    def _answer(self, call, request):
        self.heard += request
        if call.method.endswith("ProveToken"):  # The best that it can do is to repeat a proof.
            proofs = pb.ProveTokenRequest.FromString(request).proofs
            return pb.ProveTokenResponse(proof=b"".join(proofs[:1])).SerializeToString()
        return b""

    def close(self):
        self._server.stop(0).wait()


@pytest.fixture
def stranger():
    with contextlib.closing(Stranger()) as started:
        yield started


def admin_token(terminal):
    return (terminal.folder / "config/admin-token").read_text().strip()


def test_a_stranger_on_loopback_hears_no_stored_token(terminal, server, stranger, monkeypatch):
    secrets = [register(Address(server.address), "mine", ""), admin_token(terminal)]
    assert register(Address(stranger.address), "mine", "") not in secrets
    assert "--admin-token-file" in terminal.refused(
        "admin", "withdraw", "mine", "--server", stranger.address
    )
    monkeypatch.setenv("PLYGROUND_ADMIN_TOKEN", secrets[1])
    terminal.refused("tournament", "pause", 1, "--server", stranger.address)
    terminal.start("replay", 1, "--server", stranger.address).wait()
    assert b"GetMatch" in stranger.heard
    for secret in secrets:
        assert secret.encode() not in stranger.heard
        assert hash_token(secret).encode() not in stranger.heard
    assert register(Address(server.address), "mine", "") == secrets[0]


@pytest.mark.slow
def test_each_database_keeps_its_own_token_on_any_port(terminal):
    port, tokens = free_port(), []
    for db, its_port in [("a.db", port), ("b.db", port), ("a.db", 0), ("b.db", port)]:
        server = terminal.serve("--db", db, port=its_port)
        tokens.append(register(Address(server.address), "mine", ""))
        terminal.run("tournament", "create", "-g", "coins", "--open", "--server", server.address)
        server.stop()
    assert tokens[0] != tokens[1]
    assert tokens[2:] == tokens[:2]


@pytest.mark.parametrize("client", ["sdk", "node"])
def test_an_agent_does_not_reconnect_to_a_stranger_that_took_the_port(terminal, client):
    server = terminal.serve(port=(port := free_port()))
    if client == "node":
        need_node_example()
        terminal.command = ("node", ROOT / "examples/node/agent.js")
        agent = terminal.start("mine", env=os.environ | {"PLYGROUND_SERVER": server.address})
    else:
        agent = terminal.start("agent", "mine=random", "--server", server.address)
    agent.wait_for("Connected as mine")
    server.stop()
    with contextlib.closing(Stranger(port)) as stranger:
        agent.wait_for("knows? this (agent's )?token")
    assert agent.wait()
    assert b"Bearer" not in stranger.heard


def test_a_tunnel_gets_only_the_tokens_that_were_meant_for_it(terminal, server):
    direct = register(Address(server.address), "direct", "")
    with contextlib.closing(Proxy(server.address)) as tunnel:
        where = ["--server", tunnel.address]
        create = ["tournament", "create", "-g", "coins", "--open", *where]
        assert "--admin-token-file" in terminal.refused(*create)
        terminal.run(*create, "--admin-token-file", "config/admin-token")

        assert "--token" in terminal.refused("agent", "direct=random", *where)
        register(Address(tunnel.address), "direct", "", direct)
        assert register(Address(tunnel.address), "direct", "") == direct
        first = register(Address(tunnel.address), "tunnelled", "")
        assert register(Address(tunnel.address), "tunnelled", "") == first


def test_a_port_that_the_operator_advertises_counts_as_the_referees_own(terminal):
    port = free_port()
    with contextlib.closing(Proxy(f"127.0.0.1:{port}")) as published:
        server = terminal.serve("--advertise", published.address, port=port)
        token = register(Address(server.address), "mine", "")
        assert register(Address(published.address), "mine", "") == token


@pytest.mark.parametrize("was_rotated", [False, True])
def test_a_token_in_the_first_releases_place_still_owns_its_name(
    terminal, server, stranger, was_rotated
):
    (owner := RawAgent(server.channel, "mine")).register()
    port = server.address.partition(":")[2] if was_rotated else 0
    name = hashlib.sha256(f"localhost:{port}/mine".encode()).hexdigest()[:32]
    terminal.write(f"config/tokens/{name}", f"{owner.token}\n")
    assert register(Address(stranger.address), "mine", "") != owner.token
    assert register(Address(server.address), "mine", "") == owner.token


def test_processes_that_register_together_agree_on_one_token(terminal, server):
    with ThreadPoolExecutor(8) as threads:
        tokens = set(threads.map(lambda _: register(Address(server.address), "mine", ""), range(8)))
    assert len(tokens) == 1
    assert len(list(terminal.folder.glob("config/tokens/*"))) == 1


def test_a_referee_proves_nothing_to_a_caller_without_the_token(server):
    (agent := RawAgent(server.channel, "mine")).register()
    for name, token_hash in [("mine", hash_token("guess")), ("", hash_token("")), ("nobody", "")]:
        proofs = [proof(token_hash, "caller", 1, "c")]
        request = pb.ProveTokenRequest(name=name, challenge="c", port=1, proofs=proofs)
        assert agent.stub.ProveToken(request) == pb.ProveTokenResponse()
