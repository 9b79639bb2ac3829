"""Runs the application under uvicorn."""

import asyncio
import os
import socket
import threading

import uvicorn

from plyground_app.browsing.backend import Backend, open_backend
from plyground_app.hosting.pages_config import WebConfig
from plyground_common.processes import take_stdin
from plyground_server.http_connections import http_config
from plyground_server.limits import allow_many_files
from plyground_web import limits
from plyground_web.accounts.transfers import TransferConnection
from plyground_web.app import make_app


def serve(config: WebConfig, listener: socket.socket) -> None:
    allow_many_files()
    with open_backend(config) as backend:
        asyncio.run(_serve(backend, listener))


async def _serve(backend: Backend, listener: socket.socket) -> None:
    settings = http_config(
        make_app(backend),
        limits.CONNECTIONS,
        timeout_graceful_shutdown=1,
        ssl_certfile=backend.config.tls_cert,
        ssl_keyfile=backend.config.tls_key,
    )
    settings.http = TransferConnection
    server = uvicorn.Server(settings)
    loop = asyncio.get_running_loop()
    stdin = take_stdin()

    def stop() -> None:
        backend.close()
        server.should_exit = True

    def stop_when_stdin_closes() -> None:
        os.read(stdin.fileno(), 1)
        loop.call_soon_threadsafe(stop)

    threading.Thread(target=stop_when_stdin_closes, daemon=True).start()
    await server.serve([listener])
