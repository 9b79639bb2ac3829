"""A host inside another program."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from plyground.v1 import agents_pb2, tournaments_pb2
from plyground.v1.agents_pb2_grpc import AgentServiceStub
from plyground.v1.tournaments_pb2_grpc import TournamentServiceStub
from plyground_server.host import open_host
from plyground_server.identity import Program
from plyground_server.launch.machine import Exit, Launch
from plyground_server.launch.trust import Trust
from plyground_server.rpc.access import Access
from plyground_server.rpc.server import Endpoint
from plyground_server.settings import Capacity
from plyground_server.store import agents

EMPTY_ZIP = b"PK\x05\x06" + bytes(18)


def test_it_runs_off_the_main_thread_again_and_again(tmp_path):
    async def run_a_process():
        database = str(tmp_path / "a.db")
        async with (
            open_host(database, Endpoint(), Access(), Capacity.of(), Trust()) as host,
            host.machines.run(Launch(Program(("{python}", "-c", "print(7)"), EMPTY_ZIP))) as run,
        ):
            return await run.wait(), run.take_output()

    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    for _ in range(2):
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(asyncio.run, run_a_process()).result() == (Exit(0), "7\n")
    assert [signal.getsignal(number) for number in signal.valid_signals()] == handlers


def test_a_refusal_on_the_wire_names_no_command_line_option(tmp_path):
    access = Access(takes_remote_agents=True, join_code="the-join-code", admin_token="admin")
    untrusted = Program(("bot",), EMPTY_ZIP, folder=str(tmp_path))

    async def message_of(call):
        with pytest.raises(grpc.aio.AioRpcError) as caught:
            await call
        return caught.value.details()

    async def refusals():
        database, options = str(tmp_path / "a.db"), [("grpc.enable_http_proxy", 0)]
        async with (
            open_host(database, Endpoint(), access, Capacity.of(), Trust()) as host,
            grpc.aio.insecure_channel(str(host.server.endpoint), options) as channel,
        ):
            for name in "ab":
                await host.referee.store.write(
                    agents.add_program, name, "local-1", untrusted, False, 2
                )
            register = agents_pb2.RegisterRequest(name="c", token="x" * 16)
            create = tournaments_pb2.CreateTournamentRequest(
                settings={"game": "coins"}, agents=["a", "b"]
            )
            unknown_rules = tournaments_pb2.CreateTournamentRequest(
                settings={"game": "race:rules=0123456789ab", "open": True}
            )
            admin = [("authorization", "Bearer admin")]
            return [
                await message_of(AgentServiceStub(channel).Register(register)),
                await message_of(
                    TournamentServiceStub(channel).CreateTournament(create, metadata=admin)
                ),
                await message_of(
                    TournamentServiceStub(channel).CreateTournament(unknown_rules, metadata=admin)
                ),
            ]

    no_code, not_sandboxed, no_rules = asyncio.run(refusals())
    assert no_rules.endswith("are not known here. Ask the referee's operator.")
    assert no_code.endswith("give it as join_code.")
    assert not_sandboxed.endswith("the sandbox does not allow. Ask the referee's operator.")
