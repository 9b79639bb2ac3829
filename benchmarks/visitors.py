"""The referee at full speed while 200 visitors watch its leaderboard, and while nobody does."""

import asyncio
import re
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil

from benchmarks.commands import count_moves, random_matches, scratch, select
from benchmarks.figures import Figure

VISITORS = 200
ROUNDS = 10_000
_RUNS = 3


def measure() -> Iterator[Figure]:
    runs = [(_play(0), _play(VISITORS)) for _ in range(_RUNS)]
    alone = median(moves_per_second for (moves_per_second, _), _ in runs)
    watched = median(moves_per_second for _, (moves_per_second, _) in runs)
    waits = [wait for _, (_, its_waits) in runs for wait in its_waits]
    yield Figure(
        f"{2 * ROUNDS:,} matches, 256 at once, with {VISITORS} visitors and with none",
        f"{watched:,.0f} moves a second against {alone:,.0f}: {watched / alone:.2f}. The visitors "
        f"got {len(waits) // _RUNS:,} pages, each in {median(waits):.2f} s at the median",
        "at least 0.9",
        watched >= 0.9 * alone,
    )


def _play(visitors: int) -> tuple[float, list[float]]:
    """Return the moves a second, and the seconds that each page took to arrive."""
    with scratch() as folder:
        began = time.perf_counter()
        referee = random_matches(folder, ROUNDS, 256, "--web-port", 0)
        waits = asyncio.run(_visit_until_the_end(folder, referee, visitors))
        seconds = time.perf_counter() - began
        referee.wait()
        return count_moves(folder, ROUNDS) / seconds, waits


async def _visit_until_the_end(folder: Path, referee: psutil.Popen, visitors: int) -> list[float]:
    log, waits = folder / "log", list[float]()
    while "connect4: 0 of" not in log.read_text() and referee.poll() is None:  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    (port,) = map(int, re.findall(r"http://localhost:(\d+)", log.read_text()))
    visits = [asyncio.create_task(_visit(port, waits)) for _ in range(visitors)]
    while select(folder, "SELECT state FROM tournaments") != [("finished",)]:
        if referee.poll() is not None or any(visit.done() for visit in visits):
            raise RuntimeError(f"A visitor or the referee stopped early.\n{log.read_text()}")
        await asyncio.sleep(0.2)
    for visit in visits:
        visit.cancel()
    await asyncio.gather(*visits, return_exceptions=True)
    return waits


async def _visit(port: int, waits: list[float]) -> None:
    """Follow the stream of changes, and fetch the leaderboard after each, as a browser does."""
    has_changed = asyncio.Event()

    async def follow() -> None:
        while True:  # The server ends a stream after a while.
            reader, writer = await _request(port, "/api/events")
            async for line in reader:
                if line.startswith(b"data:"):
                    has_changed.set()
            writer.close()

    async with asyncio.TaskGroup() as group:
        group.create_task(follow())
        while await has_changed.wait():
            has_changed.clear()
            began = time.perf_counter()
            reader, writer = await _request(port, "/tournaments/1")
            if not (page := await reader.read()).startswith(b"HTTP/1.1 200"):
                raise RuntimeError(page[:200])
            waits.append(time.perf_counter() - began)
            writer.close()


async def _request(port: int, path: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n".encode())
    return reader, writer
