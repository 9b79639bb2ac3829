"""An agent's process on this machine."""

import asyncio
import contextlib
import io
import os
import signal
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping, Sequence

from plyground_server.identity import Program

_TAIL_BYTES = 4000
# How long output may trail the exit. A child that lives on can hold the pipe open for ever.
_DRAIN_SECONDS = 0.2


class _Watcher(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.tail = b""
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.tail = (self.tail + data)[-_TAIL_BYTES:]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set()

    def process_exited(self) -> None:
        self.exited.set()


async def run_program(program: Program, settings: Mapping[str, str]) -> tuple[int, str]:
    """Runs a program to its end, and returns its exit status and the last of its output.

    Cancelling this kills the process. `settings` replace all our own in its environment.
    """
    command = [sys.executable if word == "{python}" else word for word in program.command]
    with tempfile.TemporaryDirectory(prefix="plyground-", ignore_cleanup_errors=True) as folder:
        if program.snapshot:
            zipfile.ZipFile(io.BytesIO(program.snapshot)).extractall(folder)
        return await _run(command, folder, settings)


async def _run(command: Sequence[str], folder: str, settings: Mapping[str, str]) -> tuple[int, str]:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("PLYGROUND_")}
    transport, watcher = await asyncio.get_running_loop().subprocess_exec(
        _Watcher,
        *command,
        cwd=folder,
        env={**inherited, **settings},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # Ctrl-C is for the referee, which must not see a crash.
    )
    try:
        await watcher.exited.wait()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(watcher.drained.wait(), _DRAIN_SECONDS)
        return transport.get_returncode() or 0, watcher.tail.decode(errors="replace")
    finally:
        _kill_group(transport.get_pid())
        await watcher.exited.wait()
        transport.close()


def _kill_group(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)
