"""One match at a time, beside a bare grpc.aio stream between two processes."""

import asyncio
import multiprocessing
import time
from collections.abc import AsyncIterator, Iterator
from multiprocessing.queues import Queue
from typing import Any

import grpc

from benchmarks.commands import random_against_random
from benchmarks.figures import Figure

ROUNDS = 1500
_ROUND_TRIPS = 20_000


def measure() -> Iterator[Figure]:
    before = _echoes_per_second()
    run = random_against_random(ROUNDS, 1)
    ours, theirs = run.moves / run.seconds, (before + _echoes_per_second()) / 2
    yield Figure(
        f"{2 * ROUNDS:,} matches, one at a time, beside an echo",
        f"{ours:,.0f} moves a second against {theirs:,.0f} round trips: {ours / theirs:.2f}",
        "at least half",
        ours >= theirs / 2,
    )


def _echoes_per_second() -> float:
    processes = multiprocessing.get_context("spawn")
    ports: Queue[int] = processes.Queue()
    server = processes.Process(target=_serve_echo, args=[ports], daemon=True)
    server.start()
    try:
        return asyncio.run(_call_echo(ports.get(timeout=60)))
    finally:
        server.kill()


def _serve_echo(ports: "Queue[int]") -> None:
    async def echo(requests: AsyncIterator[bytes], context: Any) -> None:
        async for request in requests:
            await context.write(request)

    async def serve() -> None:
        methods: dict[str, Any] = {"Echo": grpc.stream_stream_rpc_method_handler(echo)}
        server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler("Bare", methods)])
        ports.put(server.add_insecure_port("127.0.0.1:0"))
        await server.start()
        await server.wait_for_termination()

    asyncio.run(serve())


async def _call_echo(port: int) -> float:
    options = [("grpc.enable_http_proxy", 0)]
    async with grpc.aio.insecure_channel(f"127.0.0.1:{port}", options) as channel:
        await channel.channel_ready()
        call: Any = channel.stream_stream("/Bare/Echo")()
        began = time.perf_counter()
        for _ in range(_ROUND_TRIPS):
            await call.write(b"4")
            await call.read()
        return _ROUND_TRIPS / (time.perf_counter() - began)
