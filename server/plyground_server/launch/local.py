"""Runs agents as processes on this machine."""

import asyncio
import contextlib
import errno
import os
import secrets
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import cast

import psutil

from plyground_games.kept_rules import RULES_VARIABLE
from plyground_sandbox import environment, folders
from plyground_sandbox.policy import POLICY_VARIABLE, Policy
from plyground_server.identity import SDK_COMMAND
from plyground_server.launch.machine import CannotRun, Exit, Launch, Machine, Process
from plyground_server.launch.process_trees import MARK_VARIABLE, Census, Pace, Tree, Usage
from plyground_server.launch.reaper import Reaper
from plyground_server.launch.workspace import Workspace

# How long output may trail the exit. A child that lives on can hold the pipe open for ever.
_DRAIN_SECONDS = 0.2
_FAULTS_OF_THE_PROGRAM = (errno.ENOENT, errno.EACCES, errno.ENOEXEC, errno.ENOTDIR)


class LocalProcess(Process, asyncio.SubprocessProtocol):
    def __init__(self, tree: Tree, census: Census) -> None:
        super().__init__()
        self.tree = tree
        self._census = census
        self._workspace: Workspace | None = None
        self.has_exited = asyncio.Event()
        self._drained = asyncio.Event()

    @contextlib.asynccontextmanager
    async def in_workspace(self, launch: Launch, root: Path) -> AsyncIterator[Workspace]:
        try:
            self._workspace = workspace = await asyncio.to_thread(Workspace, launch, root)
            yield workspace
        finally:
            self._workspace = None
            await asyncio.to_thread(folders.remove, root)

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

    def look_around(self) -> None:
        self._census.refresh()

    def fault(self, has_forfeited: bool) -> str:
        return self._workspace.fault(has_forfeited) if self._workspace else ""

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
    def __init__(self, referee: str, *, is_referees: bool = True) -> None:
        self._referee, self._is_referees = referee, is_referees
        self._census = Census(known=set(psutil.pids()))
        self._reaper = Reaper(environment.inherited())

    def look_around(self) -> None:
        self._census.refresh()

    @contextlib.asynccontextmanager
    async def run(self, launch: Launch) -> AsyncIterator[Process]:
        process = LocalProcess(tree := Tree(secrets.token_hex(8)), self._census)
        async with contextlib.AsyncExitStack() as stack:
            workspace = await stack.enter_async_context(
                process.in_workspace(launch, self._reaper.scratch / tree.mark)
            )
            command, folder, variables = self._how_to_start(launch, workspace, tree.mark)
            self._census.trees[tree.mark] = tree
            self._reaper.watch(tree)
            stack.push_async_callback(self._kill, tree)
            try:
                tree.root = await process.spawn(command, folder, variables)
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

    def _how_to_start(
        self, launch: Launch, workspace: Workspace, mark: str
    ) -> tuple[list[str], Path, dict[str, str]]:
        """Returns the command, its working folder and its environment."""
        program, bundle, command = launch.program, workspace.bundle, workspace.command()
        runners = environment.inherited() | launch.runner_variables(self._referee, str(bundle))
        common = {MARK_VARIABLE: mark, RULES_VARIABLE: str(workspace.data)}
        agents = launch.agent_variables() | common
        if not program.is_sandboxed:
            return command, Path(program.folder or bundle), runners | agents

        # The runner is outside the sandbox, so the agent chooses neither its folder nor a variable.
        if program.kind == "cmd":
            command = [sys.executable, *SDK_COMMAND[1:], "cmd", *command]
        readable, private = (
            [str(workspace.data), *program.pinned],
            [*map(os.path.abspath, launch.private), str(workspace.root)],
        )
        policy = Policy(str(bundle), workspace.allowance, readable, private, variables=agents)
        return command, workspace.root, runners | common | {POLICY_VARIABLE: policy.to_json()}

    async def _kill(self, tree: Tree) -> None:
        for _ in self._census.kill(tree):
            await asyncio.sleep(0.01)
        del self._census.trees[tree.mark]
        self._reaper.forget(tree)
