"""Runs the steps of an upload's preparation in the sandbox, within limits on time and memory."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from plyground_app.hosting.confinement import NO_FILES
from plyground_common.errors import HostError, Refusal
from plyground_common.wording import megabytes, quoted
from plyground_sandbox import folders
from plyground_sandbox.policy import COMMAND_FAILED, POLICY_VARIABLE, Policy
from plyground_server.identity import Program
from plyground_server.launch.local import LocalMachine
from plyground_server.launch.machine import Launch, Process
from plyground_server.launch.process_trees import Unmeasurable

MEMORY_BYTES = 2 * 2**30
_SAMPLE_SECONDS = 0.1


class Steps:
    """No step's process or folder outlives the referee, even if the referee is killed."""

    def __init__(self) -> None:
        self._machine = LocalMachine(referee="")

    @contextlib.asynccontextmanager
    async def folder(self) -> AsyncIterator[Path]:
        folder = self._machine.scratch / f"upload-{secrets.token_hex(8)}"
        folder.mkdir(parents=True, mode=0o700)
        try:
            yield folder
        finally:
            await asyncio.to_thread(folders.remove, folder)

    async def run(self, what: str, command: Sequence[str], policy: Policy, seconds: float) -> None:
        """If the command fails, raise a `Refusal` that begins with `what` and quotes its output."""
        words = ("{python}", "-P", "-m", "plyground_sandbox", *command)
        program = Program(words, NO_FILES, variables={POLICY_VARIABLE: policy.to_json()})
        async with self._machine.run(Launch(program)) as process:
            try:
                problem = await asyncio.wait_for(self._supervise(process), seconds)
            except TimeoutError:
                problem = f"took over {seconds:g} s, which is the limit on its time"
            output = process.take_output().replace(f"{policy.folder}/", "")
        if not problem:
            return
        if folders.is_disk_full(Path(policy.folder)):
            raise HostError(f"The disk of {policy.folder} is full.")
        summary = f"{what} {problem}."
        raise Refusal(quoted(f"{summary} It printed:", output) if output.strip() else summary)

    async def close(self) -> None:
        await self._machine.close()

    async def _supervise(self, process: Process) -> str:
        """Wait for the process. Say how it failed, or return an empty text if it did not."""
        while True:
            with contextlib.suppress(TimeoutError):
                exit = await asyncio.wait_for(process.wait(), _SAMPLE_SECONDS)
                break
            process.find_children()
            with contextlib.suppress(Unmeasurable):
                if process.measure(MEMORY_BYTES).memory > MEMORY_BYTES:
                    return f"used over {megabytes(MEMORY_BYTES)}, which is the limit on its memory"
        if exit.status not in (0, COMMAND_FAILED):
            raise HostError(f"The sandbox {exit}: {process.take_output()[-500:]}")
        return "failed" if exit.status else ""
