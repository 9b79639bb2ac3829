"""What slow rules cost the referee and the agents, beside the same rules at full speed."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from benchmarks.commands import scratch, select, serving
from benchmarks.figures import Figure

_BURN_SECONDS = 0.2
_MEASURED_SECONDS = 15
_KALAH = Path(__file__).parents[1] / "examples/kalah.py"
_VIEW = "    def view(self, position, seat):\n"
_BURN = """\
        import time

        until = time.process_time() + {seconds}
        while time.process_time() < until:
            pass
"""


class _Times(NamedTuple):
    answer: float  # The median time of a health check.
    charged: float  # The mean time that an agent was charged for a move.


def measure() -> Iterator[Figure]:
    quick, slow = _play(0), _play(_BURN_SECONDS)
    work = f"Rules that compute for {_BURN_SECONDS * 1000:.0f} ms in each move, beside quick ones"
    yield Figure(f"{work}: the referee's answer to a call", _compared(slow.answer, quick.answer))
    yield Figure(f"{work}: the time charged for a move", _compared(slow.charged, quick.charged))


def _compared(slow: float, quick: float) -> str:
    return f"{slow * 1000:.2f} ms against {quick * 1000:.2f} ms: {slow / quick:.1f} times"


def _play(burn_seconds: float) -> _Times:
    with scratch() as folder:
        source = _KALAH.read_text().replace(_VIEW, _VIEW + _BURN.format(seconds=burn_seconds))
        (folder / "kalah.py").write_text(source)
        words = ["-g", "kalah.py:seeds=1", "-a", "random", "random", "--rounds", 100_000]
        with serving(folder, *words, "--concurrency", 1) as (_, address):
            answer = statistics.median(_health_check_times(address))
        moves = "matches, json_each(moves) AS move WHERE move.key >= opening_plies"
        ((charged,),) = select(folder, f"SELECT avg(json_extract(move.value, '$[2]')) FROM {moves}")
    return _Times(answer, charged)


def _health_check_times(address: str) -> Iterator[float]:
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        stub: Any = health_pb2_grpc.HealthStub(channel)
        until = time.monotonic() + _MEASURED_SECONDS
        while (began := time.monotonic()) < until:
            stub.Check(health_pb2.HealthCheckRequest())
            yield time.monotonic() - began
            time.sleep(0.05)
