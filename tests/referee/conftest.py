"""Runs each `async def` test here against a real referee: with fake time, streams and processes."""

import asyncio
import contextlib
import inspect
import math
import selectors
from collections import deque

import pytest

from plyground_games.outcomes import Reason
from plyground_server.identity import Program
from plyground_server.launch.machine import Exit, Machine, Process
from plyground_server.launch.process_trees import CpuTimes, Usage
from plyground_server.launch.trust import Trust
from plyground_server.referee import events
from plyground_server.referee.clock import RefereeClock
from plyground_server.referee.referee import Referee
from plyground_server.referee.welcomes import check_seats, welcome_for
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Capacity, TournamentSettings
from plyground_server.store import agents
from plyground_server.store.database import Database
from plyground_server.store.threads import Store
from plyground_server.tasks import Tasks

PATIENCE_SECONDS = 100  # Of fake time, for an expected event.


class FakeTimeLoop(asyncio.SelectorEventLoop):
    """Jumps to the next timer instead of sleeping, and does threads' work inline."""

    def __init__(self):
        self.now = 1000.0
        selector = selectors.DefaultSelector()
        selector.select = self._skip
        super().__init__(selector)

    def time(self):
        return self.now

    def run_in_executor(self, executor, function, *arguments):
        async def run():
            return function(*arguments)

        return self.create_task(run())

    def _skip(self, timeout):
        assert timeout is not None, "Nothing is left to happen."
        self.now += max(timeout, 1e-6)
        return []


class FakeAgent:
    """Plays the part of `rpc.streams.Stream`, and of the agent at its other end."""

    def __init__(self, referee, session):
        self.name = session.version.agent
        self.session = session
        self.inbox = deque()
        self.is_closed, self.refusal = False, None
        self._referee = referee
        referee.sessions.connect(
            session, self, welcome_for(session.version, referee.tournaments.values())
        )
        referee.wake()

    def send(self, event):
        self.inbox.append(event)

    def close(self, refusal=None):
        self.is_closed, self.refusal = True, self.refusal or refusal

    def drop(self):
        self._referee.sessions.disconnect(self.session, self)

    async def peek(self):
        await until(lambda: self.inbox)
        return self.inbox[0]

    async def expect(self, kind):
        assert isinstance(await self.peek(), kind), self.inbox[0]
        return self.inbox.popleft()

    async def get_ready(self):
        start = await self.expect(events.MatchStart)
        self.session.matches[start.match_id].ready(self.session)
        return start

    async def turn(self):
        return await self.expect(events.Turn)

    async def outcome(self):
        """None for a void attempt."""
        return (await self.expect(events.MatchEnd)).outcome

    def answer(self, turn, move="1"):
        if match := self.session.matches.get(turn.match_id):
            match.reply(self.session, turn.prompt.number, move, None, self._referee.clock.now())

    async def move(self, move="1", after=0):
        turn = await self.turn()
        await asyncio.sleep(after)
        self.answer(turn, move)
        return turn

    def resign(self):
        self.session.forfeit_matches(Reason.RESIGNED, "resigned")


class FakeProcess(Process):
    def __init__(self, token):
        super().__init__()
        self.token = token
        self.usage, self.times, self.machine_fault = Usage(0, 0), CpuTimes(), ""
        self.stalled_at = -math.inf
        self.exit = asyncio.get_running_loop().create_future()
        self.started_at = asyncio.get_running_loop().time()

    @property
    def age(self):
        return asyncio.get_running_loop().time() - self.started_at

    @property
    def seconds_since_stall(self):
        return asyncio.get_running_loop().time() - self.stalled_at

    def measure(self, memory_limit):
        return self.usage

    def cpu_times(self):
        return self.times

    def fault(self, has_forfeited):
        return self.machine_fault

    def kill(self):
        if not self.exit.done():
            self.exit.set_result(Exit(-9))

    async def wait(self):
        return await asyncio.shield(self.exit)


class FakeMachine(Machine):
    def __init__(self):
        self.seconds_to_start = 0
        self.unconnected = deque()

    @contextlib.asynccontextmanager
    async def run(self, launch):
        await asyncio.sleep(self.seconds_to_start)
        self.unconnected.append(process := FakeProcess(launch.token))
        yield process

    async def close(self):
        pass


class FakeHost:
    def __init__(self, path):
        self.machine, self.attempts, self._path = FakeMachine(), [], path

    @contextlib.asynccontextmanager
    async def running(self):
        with contextlib.closing(Store(Database(str(self._path), exclusive=True))) as store:
            async with Tasks() as tasks:
                clock = RefereeClock(asyncio.get_running_loop())
                trust, capacity = Trust(sandbox=False), Capacity.of(concurrency=1)
                self.referee = Referee(store, tasks, clock, self.machine, capacity, trust, 0)
                self.referee.listeners.append(self.attempts.append)
                yield
                await self.referee.stop()
                await self.referee.sessions.close()

    async def create(self, *, names="ab", launched="", references="", max_seats=None, **settings):
        """A tournament, by default of coins, with an agent for each letter of `names`."""
        versions = {}
        for name in names:
            seats = (max_seats or {}).get(name, 8)
            if name in launched:
                program = (name, "local-1", Program(("bot",), b""), False, seats)
                versions[name] = await self.referee.store.write(agents.add_program, *program)
            else:
                versions[name] = await self.referee.admit(name, "1", [], seats)
        field = [version for name, version in versions.items() if name not in references]
        self.tournament = await self.referee.create(
            TournamentSettings.of(**{"game": "coins", "rounds": 1} | settings),
            field,
            Seed.from_text("1"),
            [versions[name] for name in references],
        )

    async def connect(self, name, process_id="same", max_seats=8):
        version = await self.referee.admit(name, "1", [], max_seats)
        check_seats(version, self.referee.tournaments.values())
        return await self._welcome(self.referee.sessions.remote_session(version, 1, process_id))

    async def connect_launched(self):
        """Open the stream of the next process that the referee starts."""
        await until(lambda: self.machine.unconnected)
        token = self.machine.unconnected.popleft().token
        return await self._welcome(self.referee.sessions.launcher.session_for(token))

    async def begin(self, *, names="ab", launched="", **settings):
        """Create a tournament, and return its agents, ready and in the order of their seats."""
        await self.create(names=names, launched=launched, **settings)
        remote = [await self.connect(name) for name in names if name not in launched]
        return await self.get_ready(*remote, *[await self.connect_launched() for _ in launched])

    async def get_ready(self, *everyone):
        seats = {agent: (await agent.get_ready()).seat for agent in everyone}
        return sorted(seats, key=seats.get)

    def stall(self, seconds):
        """Let real time pass while nothing on the referee's loop runs."""
        asyncio.get_running_loop().now += seconds

    async def _welcome(self, session):
        agent = FakeAgent(self.referee, session)
        await agent.expect(events.Welcome)
        return agent


async def until(condition):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


@pytest.fixture
def host(tmp_path):
    return FakeHost(tmp_path / "plyground.db")


def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}

    async def run():
        async with arguments["host"].running():
            await test(**arguments)

    errors = []  # Those of timers, which asyncio would only log.
    with asyncio.Runner(loop_factory=FakeTimeLoop) as runner:
        runner.get_loop().set_exception_handler(lambda _, context: errors.append(context))
        runner.run(run())
    assert not errors
    return True
