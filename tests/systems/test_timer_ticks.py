"""The referee's clock, where timers and `time.monotonic` move in ticks, as on Windows."""

import asyncio
import math
import selectors

import pytest

from plyground_server.referee import clock

TICK = 1 / 64


class TickingLoop(asyncio.SelectorEventLoop):
    """Jumps to the first tick after each wait. Every other wait begins late in its tick."""

    def __init__(self, has_coarse_time):
        self.now, self._waits, self._has_coarse_time = 1000.0, 0, has_coarse_time
        selector = selectors.DefaultSelector()
        selector.select = self._wait
        super().__init__(selector)
        if has_coarse_time:
            self._clock_resolution = TICK

    def time(self):
        return self.now // TICK * TICK if self._has_coarse_time else self.now

    def _wait(self, timeout):
        if timeout:
            self._waits += 1
            busy = 0.008 * (self._waits % 2)
            self.now = math.ceil((self.now + busy + timeout) / TICK) * TICK
        return []


@pytest.mark.parametrize("has_coarse_time", [True, False], ids=["Python 3.11", "Python 3.13"])
def test_a_tick_is_no_stall_but_a_stall_still_is(pretend, has_coarse_time):
    pretend("win32", clock)

    async def measure():
        loop = asyncio.get_running_loop()
        referee_clock = clock.RefereeClock(loop)
        heartbeat = asyncio.create_task(referee_clock.run())
        began = referee_clock.now()
        await asyncio.sleep(10)
        assert referee_clock.now() - began == pytest.approx(10, abs=2 * TICK)
        assert referee_clock.lost_seconds == 0
        loop.now += 0.5
        await asyncio.sleep(0.1)
        assert referee_clock.lost_seconds == pytest.approx(0.5, abs=3 * TICK)
        heartbeat.cancel()

    with asyncio.Runner(loop_factory=lambda: TickingLoop(has_coarse_time)) as runner:
        runner.run(measure())
