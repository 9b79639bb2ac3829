"""Turns an agent's code into a function that puts probes to it."""

import asyncio
import concurrent.futures
import contextlib
import os
import secrets
import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plyground_agents.analysis.diagnosis.log import Log
from plyground_agents.spec.kinds import AgentSpec, BuiltInSpec, PythonSpec
from plyground_agents.watching.probes import Ask, Observation, Probe
from plyground_app.hosting.confinement import Confinement
from plyground_app.hosting.entrants import program_of
from plyground_app.hosting.settings import IsolationSettings
from plyground_app.probing.observations import position_of, read_observation
from plyground_app.probing.prober import Prober
from plyground_app.probing.rules_errors import blaming_rules, try_rules
from plyground_common.errors import Refusal
from plyground_games import Game
from plyground_games.catalogue import rules_files
from plyground_server.identity import SDK_COMMAND, Program
from plyground_server.launch.machine import Launch
from plyground_server.launch.trust import Trust, require_sandbox
from plyground_server.settings import Limits

_USUAL_LIMITS = Limits()
_NOT_IN_CONTAINERS = (
    "A search cannot be watched in a container. Use --sandbox in place of --isolate or --image."
)


def refuse_isolation(settings: IsolationSettings) -> None:
    if settings.is_isolated:
        raise Refusal(_NOT_IN_CONTAINERS)


def watchable_program(spec: AgentSpec, confinement: Confinement, trust: Trust) -> Program:
    """Return the program of an agent that this user has named."""
    if not isinstance(spec, PythonSpec | BuiltInSpec):
        raise _not_python(spec.name)
    _, program = program_of(spec, confinement)
    return trust.signed(program)


@contextlib.contextmanager
def asking(
    name: str, program: Program, game: Game[Any], trust: Trust, limits: Limits = _USUAL_LIMITS
) -> Iterator[Ask]:
    """Yield a function that any one thread may call. When the block ends, no process is left.

    The function raises `OutOfTime` when the agent has had all of its time, and `HostError` if the
    machine fails. A call that the end of the block interrupts raises `CancelledError`. An error in
    the rules, anywhere in the block, becomes a `HostError`.
    """
    launch = _launch(name, program, game, trust, limits)
    thread = _ProberThread(Prober(launch, game.spec, limits))
    with contextlib.closing(thread), blaming_rules(game):

        def ask(probe: Probe) -> Observation:
            seen = read_observation(thread.ask(probe), game, probe)
            if seen.failure:
                try_rules(game, Log(game, position_of(game, probe), seen))
            return seen

        yield ask


def _launch(name: str, stored: Program, game: Game[Any], trust: Trust, limits: Limits) -> Launch:
    if stored.kind not in ("python", "built-in"):
        raise _not_python(name)
    if stored.image:
        raise Refusal(_NOT_IN_CONTAINERS)
    program = trust.applied(name, stored)
    if program.is_sandboxed:
        require_sandbox()
    command = (*SDK_COMMAND, "watch", *program.command[len(SDK_COMMAND) :])
    return Launch(
        replace(program, command=command),
        token=secrets.token_hex(16),
        memory=limits.memory,
        rules=rules_files(game),
        game=game.spec,
        has_process_per_match=True,
        passed={variable: os.environ[variable] for variable in program.passed_names},
        private=trust.private,
    )


def _not_python(name: str) -> Refusal:
    return Refusal(f"Only the search of a Python agent can be watched, and {name} is not one.")


class _ProberThread:
    """Runs a prober on an event loop of its own, since the caller's thread may already have one."""

    def __init__(self, prober: Prober) -> None:
        self._prober = prober
        self._loop = asyncio.new_event_loop()
        self._lock = threading.Lock()
        self._is_closed = False
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def ask(self, probe: Probe) -> dict[str, Any]:
        with self._lock:
            if self._is_closed:
                raise concurrent.futures.CancelledError
            answer = asyncio.run_coroutine_threadsafe(self._prober.ask(probe), self._loop)
        return answer.result()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _stop(self) -> None:
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)
        await self._prober.close()
