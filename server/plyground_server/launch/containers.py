"""Runs each agent in a container that has no network, but only a socket to the referee.

The engine must be on this machine. Its processes are then measured like any others.
"""

import asyncio
import contextlib
import csv
import io
import json
import os
import secrets
import signal
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

import psutil

from plyground_sandbox import environment
from plyground_server.launch.container_limits import ContainerLimits, out_of_memory_kills
from plyground_server.launch.docker import NO_PROXIES, docker
from plyground_server.launch.local import LocalProcess
from plyground_server.launch.machine import CannotRun, Exit, Launch, Machine, MachineFault, Process
from plyground_server.launch.process_trees import ProcessScanner, ProcessTree
from plyground_server.launch.reaper import Reaper
from plyground_server.launch.workspace import Workspace

LABEL = "plyground.run"

_SOCKET, _AGENT, _DATA = "/run/plyground/referee.sock", "/agent", "/run/plyground/data"
_CONFINEMENT = (
    *("--user=65534:65534", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"),
    *("--network=none", "--tmpfs=/tmp:exec,size=64m"),
    *("--init", "--log-driver=none", "--no-healthcheck", "--ulimit=core=0"),
)
_FOLDERS = {"HOME": "/tmp", "XDG_CACHE_HOME": "/tmp/cache", "XDG_DATA_HOME": _DATA}
_OUTPUT_LAG_SECONDS = 0.03
_POLL_SECONDS = 0.03
_SIGNAL_STATUS_OFFSET = 128  # Added to a signal's number, in a container's status.


class Container(LocalProcess):
    """The local process is Docker's client, which relays output. `tree` is what runs inside."""

    reports_late = True

    def __init__(self, name: str, scanner: ProcessScanner) -> None:
        super().__init__(ProcessTree(name), scanner)
        self.name = name
        self.removal: asyncio.Future[Any] | None = None
        self._earlier_kills = out_of_memory_kills()

    async def start(self) -> None:
        await self.spawn(["docker", "start", "--attach", self.name], Path(), dict(os.environ))
        while not self.has_exited.is_set() and not self.tree.root:
            await asyncio.sleep(_POLL_SECONDS)
            self.tree.root = (await self._state())["Pid"]
        if self.tree.root:
            with contextlib.suppress(psutil.Error):
                for child in psutil.Process(self.tree.root).children(recursive=True):
                    self.tree.adopt(child.pid)
            self.tree.adopt(self.tree.root)
        self.started_at = time.monotonic()

    def kill(self) -> None:
        if not self.removal:
            removing = docker("rm", "--force", "--volumes", self.name)
            self.removal = asyncio.gather(removing, return_exceptions=True)

    async def wait(self) -> Exit:
        exit = await super().wait()
        if self.removal:
            return exit
        state = await self._state()
        if "unable to start container process: exec" in state["Error"]:
            raise CannotRun(state["Error"])
        if state["Running"] or state["Error"] or state["Status"] == "created":
            raise MachineFault(f"Docker lost hold of a container: {self.take_output().strip()}")
        code = state["ExitCode"]
        status = _SIGNAL_STATUS_OFFSET - code if code > _SIGNAL_STATUS_OFFSET else code
        # Docker can miss the kernel's event. The kernel counts a kill before it sends the signal.
        was_counted = status == -signal.SIGKILL and out_of_memory_kills() > self._earlier_kills
        return Exit(status, state["OOMKilled"] or was_counted)

    async def refresh(self) -> None:
        await asyncio.sleep(_OUTPUT_LAG_SECONDS)

    async def _state(self) -> Any:
        return json.loads(await docker("inspect", "--format", "{{json .State}}", self.name))


class Containers(Machine):
    def __init__(self, limits: ContainerLimits) -> None:
        self._limits = limits
        self._scanner = ProcessScanner(known=set(psutil.pids()))
        self._reaper, self._label = Reaper(), f"{LABEL}={secrets.token_hex(8)}"
        self._reaper.watch_containers(self._label)
        self.socket = self._reaper.scratch / "referee.sock"  # For the referee to listen on.

    def find_children(self) -> None:
        self._scanner.refresh()

    @contextlib.asynccontextmanager
    async def run(self, launch: Launch) -> AsyncIterator[Process]:
        container = Container(f"plyground-{secrets.token_hex(8)}", self._scanner)
        async with container.in_workspace(launch, self._reaper.scratch / container.name) as files:
            try:
                await asyncio.to_thread(_make_world_readable, files.root)
                await self._create(container.name, launch, files)
                self._scanner.trees[container.name] = container.tree
                await container.start()
                yield container
            finally:
                container.kill()
                assert container.removal
                await container.removal
                self._scanner.trees.pop(container.name, None)
                if hasattr(container, "transport"):
                    container.transport.close()
                    await container.has_exited.wait()

    async def _create(self, name: str, launch: Launch, files: Workspace) -> None:
        variables = NO_PROXIES | environment.DEFAULTS | _FOLDERS | launch.agent_variables()
        variables |= launch.runner_variables(f"unix://{_SOCKET}", _FOLDERS["HOME"])
        # Docker reads these from its own environment, where `ps` does not show them.
        passed = launch.passed.keys() - launch.program.variables.keys()
        hidden = {key: variables.pop(key) for key in ["PLYGROUND_TOKEN", *passed]}
        await docker(
            *("create", f"--name={name}", f"--label={self._label}", *_CONFINEMENT),
            *self._limits.options(launch.memory),
            *(f"--env={key}={value}" for key, value in variables.items()),
            *(f"--env={key}" for key in hidden),
            _mount(self.socket, _SOCKET),
            *_program_options(launch, files),
            environment=os.environ | hidden,
        )

    async def close(self) -> None:
        self._reaper.close()


def _make_world_readable(scratch: Path) -> None:
    """Let the container's user read the files. The parent folder keeps other users out."""
    for path in scratch.rglob("*"):
        path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def _program_options(launch: Launch, files: Workspace) -> Iterator[str]:
    program = launch.program
    yield from (f"--tmpfs={folder}:ro,size=4k" for folder in program.masked)
    if launch.rules:
        yield _mount(files.data, _DATA)
    words = ["python3" if word == "{python}" else word for word in program.command]
    if program.is_images_own:
        words = words[1:]
    else:
        yield from (_mount(files.bundle, _AGENT), f"--workdir={_AGENT}", "--entrypoint=")
    yield from ("--", program.image, *words)  # A stored image's name must not be read as an option.


def _mount(source: Path, target: str) -> str:
    fields = ["type=bind", f"source={source}", f"target={target}", "readonly"]
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(fields)  # Docker parses the option as CSV.
    return f"--mount={line.getvalue()}"
