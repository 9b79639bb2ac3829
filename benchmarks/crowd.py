"""A thousand agents in one round robin, each on a connection of its own, thinking 100 ms a move."""

import asyncio
import random
import re
import resource
import secrets
import urllib.request
from collections.abc import Iterator
from statistics import fmean
from typing import Any

import grpc
import psutil

from benchmarks.commands import peak_megabytes, scratch, select, serving
from benchmarks.figures import Figure
from plyground.v1 import agents_pb2 as pb
from plyground.v1.agents_pb2_grpc import AgentServiceStub

AGENTS = 1000
THINK_SECONDS = 0.1
SECONDS = 60
_OWN_CONNECTION = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]


def measure() -> Iterator[Figure]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 4 * AGENTS), most_files))
    words = ["-g", "connect4", "--open", "--move-time", "500ms", "--metrics-port", 0]
    with scratch() as folder:
        with serving(folder, *words) as (referee, address):
            (url,) = re.findall(r"(http://\S+)\.", (folder / "log").read_text())
            samples, megabytes = asyncio.run(_crowd(address, url, referee))
        ((matches, forfeits),) = select(
            folder, "SELECT count(*), sum(reason != 'rules') FROM matches"
        )
    live, moves = (
        fmean(sample[name] for sample in samples) for name in ("live_matches", "moves_per_second")
    )
    yield Figure(
        f"{AGENTS:,} agents for {SECONDS} s, each thinking 100 ms of a 500 ms limit",
        f"{live:.0f} matches live, {moves:,.0f} moves a second; {forfeits} of {matches:,} matches "
        f"forfeited; {megabytes:.0f} MB",
        "no loss on time, and under 500 MB",
        not forfeits and megabytes < 500,
    )


async def _crowd(
    address: str, url: str, referee: psutil.Popen
) -> tuple[list[dict[str, float]], float]:
    """Return each second's metrics once all agents have connected, and the peak memory."""
    async with asyncio.TaskGroup() as group:
        agents = [group.create_task(_play(address, f"agent {n}")) for n in range(AGENTS)]
        async with asyncio.timeout(300):
            while (await asyncio.to_thread(_metrics, url))["agent_streams"] < AGENTS:  # noqa: ASYNC110
                await asyncio.sleep(1)
        samples = []
        for _ in range(SECONDS):
            await asyncio.sleep(1)
            samples.append(await asyncio.to_thread(_metrics, url))
        megabytes = peak_megabytes(referee)
        referee.terminate()  # First, or the agents would lose by leaving.
        for agent in agents:
            agent.cancel()
    return samples, megabytes


async def _play(address: str, name: str) -> None:
    token = secrets.token_hex(16)
    async with grpc.aio.insecure_channel(address, _OWN_CONNECTION) as channel:
        stub: Any = AgentServiceStub(channel)
        await stub.Register(pb.RegisterRequest(name=name, token=token), wait_for_ready=True)
        call = stub.Play(metadata=[("authorization", f"Bearer {token}")])
        await call.write(pb.PlayRequest(events=[pb.AgentEvent(hello=pb.Hello())]))
        async for frame in call:
            for event in frame.events:
                if event.HasField("match_start"):
                    ready = pb.Ready(match_id=event.match_start.match_id)
                    await call.write(pb.PlayRequest(events=[pb.AgentEvent(ready=ready)]))
                elif event.HasField("turn"):
                    await asyncio.sleep(THINK_SECONDS)
                    turn, move = event.turn, random.choice(event.turn.legal_moves)
                    reply = pb.Reply(match_id=turn.match_id, turn=turn.number, move=move)
                    await call.write(pb.PlayRequest(events=[pb.AgentEvent(reply=reply)]))


def _metrics(url: str) -> dict[str, float]:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url) as response:
        found = re.findall(r"^plyground_(\w+) (\S+)$", response.read().decode(), re.MULTILINE)
    return {name: float(value) for name, value in found}
