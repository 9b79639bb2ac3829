"""Runs the application under uvicorn."""

import asyncio
import contextlib
import os
import socket
import sys
import threading

import uvicorn

from plyground_app.hosting.pages_config import Config
from plyground_server.http_connections import http_config
from plyground_server.limits import allow_many_files
from plyground_server.store.database import Database
from plyground_web import limits
from plyground_web.app import make_app
from plyground_web.site import Site


def serve(config: Config, listener: socket.socket) -> None:
    allow_many_files()
    with contextlib.closing(Database(config.db)) as database:
        asyncio.run(_serve(database, config, listener))


async def _serve(database: Database, config: Config, listener: socket.socket) -> None:
    site, loop = Site(database.reading, config), asyncio.get_running_loop()
    settings = http_config(
        make_app(site),
        limits.CONNECTIONS,
        timeout_graceful_shutdown=1,
        ssl_certfile=config.tls_cert,
        ssl_keyfile=config.tls_key,
    )
    server = uvicorn.Server(settings)

    async def stop() -> None:
        await site.close()
        server.should_exit = True

    def stop_with_the_command() -> None:
        os.read(sys.stdin.fileno(), 1)
        asyncio.run_coroutine_threadsafe(stop(), loop)

    threading.Thread(target=stop_with_the_command, daemon=True).start()
    await server.serve([listener])
