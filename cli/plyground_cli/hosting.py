"""What `run` and `serve` share: starting a referee, and finding a plan's agents for it."""

import asyncio
import contextlib
import io
import signal
import zipfile
from collections.abc import Coroutine
from typing import Any, TypeVar

from plyground_agents.spec import AgentSpec, BuiltInSpec, FileSpec, RemoteSpec
from plyground_agents.tokens import config_folder, keep_secret
from plyground_cli.options import NetworkOptions
from plyground_cli.output import say
from plyground_server.host import Endpoint, Host
from plyground_server.identity import LOCAL_PREFIX, Program, Version
from plyground_server.referee.referee import count_cores
from plyground_server.settings import Capacity
from plyground_server.store import agents

T = TypeVar("T")

# -P keeps the working folder off the import path, where an agent's `random.py` would break us.
_PYTHON_AGENT = ("{python}", "-P", "-m", "plyground_agents")


class Terminated(Exception):
    """The process was asked to stop by a signal other than Ctrl-C."""


def run_async(work: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but SIGTERM and a closed terminal stop it in order, as Ctrl-C does."""

    async def main() -> T:
        task = asyncio.current_task()
        assert task is not None
        with contextlib.suppress(NotImplementedError):  # Windows has neither signal.
            loop = asyncio.get_running_loop()
            loop.add_signal_handler(signal.SIGTERM, task.cancel)
            if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As under nohup.
                loop.add_signal_handler(signal.SIGHUP, task.cancel)
        return await work

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise Terminated from None


def join_code_for(network: NetworkOptions) -> str:
    if not network.join_code_file and Endpoint(network.host).is_loopback:
        return ""
    path = network.join_code_file or config_folder() / "join-code"
    code = keep_secret(path)
    say(f"Agents need the join code, which is in {path}.")
    return code


def warn_of_overload(capacity: Capacity) -> None:
    thinking = -(-(capacity.concurrency or 0) // capacity.slots)
    if thinking > (cores := count_cores()):
        say(f"Warning: {thinking} agents may think at once on {cores} cores, which slows them all.")


async def find_versions(host: Host, specs: list[AgentSpec]) -> list[Version]:
    """Stores the code of those that we launch, and waits for the remote ones to connect."""
    found = {
        spec.name: await host.referee.store.write(
            agents.add_program, spec.name, LOCAL_PREFIX + spec.version, _program(spec)
        )
        for spec in specs
        if not isinstance(spec, RemoteSpec)
    }
    announced: list[str] = []
    while True:
        here = {v.agent: v for v in reversed(host.referee.roster.remote_versions())} | found
        missing = [spec.name for spec in specs if spec.name not in here]
        if not missing:
            return [here[spec.name] for spec in specs]
        if missing != announced:
            say(f"Waiting for {', '.join(missing)} to connect to {host.server.endpoint}.")
            announced = missing
        await asyncio.sleep(0.1)


def _program(spec: BuiltInSpec | FileSpec) -> Program:
    if isinstance(spec, BuiltInSpec):
        return Program((*_PYTHON_AGENT, spec.text))
    with zipfile.ZipFile(snapshot := io.BytesIO(), "w") as archive:
        archive.writestr(spec.path.name, spec.code)
    return Program((*_PYTHON_AGENT, f"./{spec.path.name}"), snapshot.getvalue())
