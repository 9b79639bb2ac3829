"""Runs agents as processes on this machine."""

import asyncio
import contextlib
import errno
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

import psutil

from plyground_server.identity import Program
from plyground_server.launch import workspace
from plyground_server.launch.output import Output
from plyground_server.launch.trees import MARK_VARIABLE, Census, Pace, Tree, Usage

# How long output may trail the exit. A child that lives on can hold the pipe open for ever.
_DRAIN_SECONDS = 0.2
_FAULTS_OF_THE_PROGRAM = (errno.ENOENT, errno.EACCES, errno.ENOEXEC, errno.ENOTDIR)


class CannotRun(Exception):
    """The program is at fault, and not the machine."""


class Process(asyncio.SubprocessProtocol):
    def __init__(self, tree: Tree) -> None:
        self.output = Output()
        self._tree = tree
        self._exited = asyncio.Event()
        self._drained = asyncio.Event()

    def measure(self, memory_limit: float) -> Usage:
        return self._tree.measure(memory_limit)

    def pace(self) -> Pace:
        return self._tree.pace()

    def kill(self) -> None:
        self._tree.kill_members()

    async def wait(self) -> str:
        """How it ended, to complete a sentence that begins with its seat."""
        await self._exited.wait()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                await self._drained.wait()
        status = self._transport.get_returncode() or 0
        if -status in list(signal.Signals):
            return f"was ended by {signal.Signals(-status).name}"
        return f"exited with status {status}"

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.output.add(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._drained.set()

    def process_exited(self) -> None:
        self._exited.set()


class LocalMachine:
    """No process sees `secrets` in its environment, and none outlives the referee."""

    def __init__(self, secrets: list[str]) -> None:
        self._secrets = secrets
        self._census = Census(known=set(psutil.pids()))
        self._scratch = Path(tempfile.mkdtemp(prefix="plyground-"))
        self._reaper = subprocess.Popen(
            [sys.executable, "-P", "-m", "plyground_server.launch.reaper", self._scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=workspace.environment({}, secrets),
            start_new_session=True,
            bufsize=0,
        )

    def look_around(self) -> None:
        """Finds the processes that agents have started since the last look."""
        self._census.refresh()

    @contextlib.asynccontextmanager
    async def run(self, program: Program, settings: Mapping[str, str]) -> AsyncIterator[Process]:
        """When the block ends, the process and all that it started are killed."""
        tree = Tree(secrets.token_hex(8))
        async with contextlib.AsyncExitStack() as stack:
            scratch = self._scratch / tree.mark
            stack.push_async_callback(asyncio.to_thread, shutil.rmtree, scratch, ignore_errors=True)
            command, folder = await asyncio.to_thread(workspace.unpack, program, scratch)

            self._census.trees[tree.mark] = tree
            self._tell_reaper(f"+ {tree.mark} 0")
            stack.push_async_callback(self._kill, tree)
            environment = workspace.environment(
                {**settings, MARK_VARIABLE: tree.mark}, self._secrets
            )
            transport, process = await _spawn(tree, command, folder, environment)
            tree.root = transport.get_pid()
            tree.adopt(tree.root)
            self._tell_reaper(f"+ {tree.mark} {tree.root}")
            try:
                yield process
            finally:
                self.look_around()  # While parents are alive to show whose their children are.
                process.kill()
                with contextlib.closing(transport):
                    await process.wait()

    def close(self) -> None:
        self._reaper.communicate()

    async def _kill(self, tree: Tree) -> None:
        for _ in self._census.kill(tree):
            await asyncio.sleep(0.01)
        del self._census.trees[tree.mark]
        self._tell_reaper(f"- {tree.mark}")

    def _tell_reaper(self, line: str) -> None:
        assert self._reaper.stdin
        with contextlib.suppress(BrokenPipeError):
            self._reaper.stdin.write(f"{line}\n".encode())


async def _spawn(
    tree: Tree, command: list[str], folder: Path, environment: dict[str, str]
) -> tuple[asyncio.SubprocessTransport, Process]:
    try:
        return await asyncio.get_running_loop().subprocess_exec(
            lambda: Process(tree),
            *command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl-C is for the referee, which must not see a crash.
        )
    except OSError as error:
        if error.errno in _FAULTS_OF_THE_PROGRAM:
            raise CannotRun(f"Cannot run {Path(command[0]).name}: {error.strerror}.") from error
        raise
