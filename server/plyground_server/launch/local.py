"""Runs agents as processes on this machine."""

import asyncio
import contextlib
import errno
import os
import secrets
import shutil
import subprocess
import time
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import cast

import psutil

from plyground_server.launch import workspace
from plyground_server.launch.machine import CannotRun, Exit, Launch, Machine, Process
from plyground_server.launch.process_trees import MARK_VARIABLE, Census, Pace, Tree, Usage
from plyground_server.launch.reaper import Reaper

# How long output may trail the exit. A child that lives on can hold the pipe open for ever.
_DRAIN_SECONDS = 0.2
_FAULTS_OF_THE_PROGRAM = (errno.ENOENT, errno.EACCES, errno.ENOEXEC, errno.ENOTDIR)


class LocalProcess(Process, asyncio.SubprocessProtocol):
    def __init__(self, tree: Tree) -> None:
        super().__init__()
        self.tree = tree
        self.has_exited = asyncio.Event()
        self._drained = asyncio.Event()

    async def spawn(self, command: Sequence[str], folder: Path, environment: dict[str, str]) -> int:
        """Returns its process id."""
        await asyncio.get_running_loop().subprocess_exec(
            lambda: self,
            *command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl-C is for the referee, which must not see a crash.
        )
        return self.transport.get_pid()

    def measure(self, memory_limit: float) -> Usage:
        return self.tree.measure(memory_limit)

    def pace(self) -> Pace:
        return self.tree.pace()

    def kill(self) -> None:
        self.tree.kill_members()

    async def wait(self) -> Exit:
        await self.has_exited.wait()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                await self._drained.wait()
        return Exit(self.transport.get_returncode() or 0)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.SubprocessTransport, transport)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.output.add(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._drained.set()

    def process_exited(self) -> None:
        self.has_exited.set()


class LocalMachine(Machine):
    """No process sees `secrets` in its environment."""

    def __init__(self, referee: str, secrets: list[str], *, is_referees: bool = True) -> None:
        self._referee, self._secrets, self._is_referees = referee, secrets, is_referees
        self._census = Census(known=set(psutil.pids()))
        self._reaper = Reaper(workspace.environment({}, secrets))

    def look_around(self) -> None:
        self._census.refresh()

    @contextlib.asynccontextmanager
    async def run(self, launch: Launch) -> AsyncIterator[Process]:
        process = LocalProcess(tree := Tree(secrets.token_hex(8)))
        async with contextlib.AsyncExitStack() as stack:
            scratch = self._reaper.scratch / tree.mark
            stack.push_async_callback(asyncio.to_thread, shutil.rmtree, scratch, ignore_errors=True)
            command, folder = await asyncio.to_thread(workspace.unpack, launch.program, scratch)
            variables = launch.variables(self._referee) | {MARK_VARIABLE: tree.mark}
            if launch.rules and not self._is_referees:
                workspace.write_files(launch.rules, data := self._reaper.scratch / "data")
                variables["XDG_DATA_HOME"] = str(data)

            self._census.trees[tree.mark] = tree
            self._reaper.watch(tree)
            stack.push_async_callback(self._kill, tree)
            try:
                environment = workspace.environment(variables, self._secrets)
                tree.root = await process.spawn(command, folder, environment)
            except OSError as error:
                # Another machine may lack an interpreter that the referee's has.
                is_machines = not self._is_referees and os.sep not in command[0]
                if is_machines or error.errno not in _FAULTS_OF_THE_PROGRAM:
                    raise
                raise CannotRun(f"Cannot run {Path(command[0]).name}: {error.strerror}.") from error
            process.started_at = time.monotonic()
            tree.adopt(tree.root)
            self._reaper.watch(tree)
            try:
                yield process
            finally:
                self.look_around()  # While parents are alive to show whose their children are.
                process.kill()
                with contextlib.closing(process.transport):
                    await process.wait()

    async def close(self) -> None:
        self._reaper.close()

    async def _kill(self, tree: Tree) -> None:
        for _ in self._census.kill(tree):
            await asyncio.sleep(0.01)
        del self._census.trees[tree.mark]
        self._reaper.forget(tree)
