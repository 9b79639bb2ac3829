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

from plyground_common.processes import own_group
from plyground_games.kept_rules import RULES_VARIABLE
from plyground_sandbox import environment, folders
from plyground_sandbox.policy import POLICY_VARIABLE, Policy
from plyground_server.identity import SDK_COMMAND
from plyground_server.launch.machine import CannotRun, Exit, Launch, Machine, Process
from plyground_server.launch.output import OutputPipe
from plyground_server.launch.process_trees import (
    MARK_VARIABLE,
    CpuTimes,
    ProcessScanner,
    ProcessTree,
    Usage,
)
from plyground_server.launch.reaper import Reaper
from plyground_server.launch.workspace import Workspace

# How long output may trail the exit. A child that lives on can hold the pipe open for ever.
_DRAIN_SECONDS = 0.2
_PROGRAM_ERRNOS = (errno.ENOENT, errno.EACCES, errno.ENOEXEC, errno.ENOTDIR)


class LocalProcess(Process, asyncio.SubprocessProtocol):
    def __init__(self, tree: ProcessTree, scanner: ProcessScanner) -> None:
        super().__init__()
        self.tree = tree
        self._scanner = scanner
        self._workspace: Workspace | None = None
        self.has_exited = asyncio.Event()
        self._drained = asyncio.Event()
        self._pipe: OutputPipe | None = None

    @contextlib.asynccontextmanager
    async def in_workspace(self, launch: Launch, root: Path) -> AsyncIterator[Workspace]:
        try:
            self._workspace = workspace = await asyncio.to_thread(Workspace, launch, root)
            yield workspace
        finally:
            self._workspace = None
            if self._pipe:
                self._pipe.close()
            await asyncio.to_thread(folders.remove, root)

    async def spawn(self, command: Sequence[str], folder: Path, environment: dict[str, str]) -> int:
        """Start the command, and return its process id."""
        if sys.platform != "win32":  # There, output comes through `pipe_data_received`.
            self._pipe = OutputPipe(self.output, self._drained)
        elif os.path.dirname(command[0]):  # noqa: PTH120  # Path would drop "./".
            # Windows looks for a relative program in the parent's folder, and not in `cwd`.
            command = [str(folder / command[0]), *command[1:]]
        try:
            await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                *command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=self._pipe.writer if self._pipe else subprocess.PIPE,
                stderr=subprocess.STDOUT,
                **own_group(),
            )
        finally:
            if self._pipe:
                os.close(self._pipe.writer)
        return self.transport.get_pid()

    def take_output(self) -> str:
        if self._pipe:
            self._pipe.read()  # An agent may print just before its last move.
        return self.output.take()

    def measure(self, memory_limit: float) -> Usage:
        return self.tree.measure(memory_limit)

    def cpu_times(self) -> CpuTimes:
        return self.tree.cpu_times()

    def find_children(self) -> None:
        self._scanner.refresh()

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
    def __init__(self, referee: str, *, hosts_referee: bool = True) -> None:
        self._referee, self._hosts_referee = referee, hosts_referee
        self._scanner = ProcessScanner(known=set(psutil.pids()))
        self._reaper = Reaper(environment.inherited())

    @property
    def scratch(self) -> Path:
        """A folder that is removed when this machine closes, or the referee is killed."""
        return self._reaper.scratch

    def find_children(self) -> None:
        self._scanner.refresh()

    @contextlib.asynccontextmanager
    async def run(self, launch: Launch) -> AsyncIterator[Process]:
        tree = ProcessTree(secrets.token_hex(8))
        process = LocalProcess(tree, self._scanner)
        async with contextlib.AsyncExitStack() as stack:
            workspace = await stack.enter_async_context(
                process.in_workspace(launch, self._reaper.scratch / tree.mark)
            )
            command, folder, variables = self._how_to_start(launch, workspace, tree.mark)
            self._scanner.trees[tree.mark] = tree
            self._reaper.watch(tree)
            stack.push_async_callback(self._kill, tree)
            try:
                tree.root = await process.spawn(command, folder, variables)
            except OSError as error:
                # Another machine may lack an interpreter that the referee's has.
                is_machines_fault = not self._hosts_referee and os.sep not in command[0]
                if is_machines_fault or error.errno not in _PROGRAM_ERRNOS:
                    raise
                raise CannotRun(f"Cannot run {Path(command[0]).name}: {error.strerror}.") from error
            process.started_at = time.monotonic()
            tree.adopt(tree.root)
            self._reaper.watch(tree)
            try:
                yield process
            finally:
                self.find_children()  # Children are traced by their parents, so look first.
                process.kill()
                with contextlib.closing(process.transport):
                    await process.wait()

    async def close(self) -> None:
        self._reaper.close()

    def _how_to_start(
        self, launch: Launch, workspace: Workspace, mark: str
    ) -> tuple[list[str], Path, dict[str, str]]:
        """Return the command, its working folder and its environment."""
        program, bundle, command = launch.program, workspace.bundle, workspace.command()
        runner_variables = environment.inherited() | launch.runner_variables(
            self._referee, str(bundle)
        )
        common = {MARK_VARIABLE: mark, RULES_VARIABLE: str(workspace.data)}
        agent_variables = launch.agent_variables() | common
        if not program.is_sandboxed:
            direct = environment.bypassing_proxies(self._referee, agent_variables)
            return command, Path(program.folder or bundle), runner_variables | direct

        # The runner is outside the sandbox, so the agent chooses neither its folder nor a variable.
        if program.kind == "cmd":
            command = [sys.executable, *SDK_COMMAND[1:], "cmd", *command]
        readable = [str(workspace.data), *program.pinned]
        private = [*map(os.path.abspath, launch.private), str(workspace.root)]
        policy = Policy(
            str(bundle), workspace.allowance, readable, private, variables=agent_variables
        )
        return (
            command,
            workspace.root,
            runner_variables | common | {POLICY_VARIABLE: policy.to_json()},
        )

    async def _kill(self, tree: ProcessTree) -> None:
        for _ in self._scanner.kill(tree):
            await asyncio.sleep(0.01)
        del self._scanner.trees[tree.mark]
        self._reaper.forget(tree)
