"""Runs the web server in a child process, so that visitors cannot slow the referee down."""

import asyncio
import contextlib
import logging
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator

from plyground_app.hosting.pages_config import WebConfig
from plyground_common.errors import HostError
from plyground_common.processes import own_group
from plyground_sandbox.environment import bypassing_proxies

log = logging.getLogger(__name__)

_STOP_SECONDS = 1.0
_RESTART_SECONDS = 1.0


class WebServer:
    def __init__(self, config: WebConfig) -> None:
        self._config = config
        self._process: Process | None = None
        self.port = 0

    @property
    def url(self) -> str:
        host = self._config.host.strip("[]")
        if host in ("0.0.0.0", "::", "127.0.0.1"):
            host = "localhost"
        elif ":" in host:
            host = f"[{host}]"
        scheme = "https" if self._config.tls_cert else "http"
        return f"{scheme}://{host}:{self.port}"

    async def start(self) -> None:
        """Start the process, and return once it has bound its port."""
        referee = self._config.referee
        self._process = process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "plyground_web"),
            env=bypassing_proxies(referee.address, dict(os.environ)) if referee else None,
            stdin=PIPE,
            stdout=PIPE,
            # Linux would give a new session an equal share of the CPU, whatever its priority.
            **own_group(is_new_session=False),
        )
        assert process.stdin
        assert process.stdout
        process.stdin.write(pickle.dumps(self._config))
        answer = (await process.stdout.readline()).decode().strip()
        if not answer.isdecimal():
            raise HostError(answer or "The web server could not start.")
        self.port = int(answer)
        self._config = self._config._replace(port=self.port)

    async def keep_running(self) -> None:
        while self._process:
            status = await self._process.wait()
            log.warning("The web server ended with status %d. Starting it again.", status)
            await asyncio.sleep(_RESTART_SECONDS)
            with contextlib.suppress(HostError, OSError):
                await self.start()

    async def stop(self) -> None:
        process = self._process
        if process and process.stdin:
            process.stdin.close()
            try:
                await asyncio.wait_for(process.wait(), _STOP_SECONDS)
            except TimeoutError:
                process.kill()
                await process.wait()


@contextlib.asynccontextmanager
async def serve_pages(config: WebConfig) -> AsyncIterator[WebServer]:
    async with contextlib.AsyncExitStack() as stack:
        server = WebServer(config)
        stack.push_async_callback(server.stop)
        await server.start()
        stack.callback(asyncio.create_task(server.keep_running()).cancel)
        yield server
