"""Starting the pages from the command line."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator

from plyground_agents.wire import Address
from plyground_cli.options import NetworkOptions, WebOptions, db_option
from plyground_cli.output import say
from plyground_cli.refereeing import hosting, signals
from plyground_cli.sources import open_database
from plyground_server.host import Host
from plyground_server.identity import Pseudonyms
from plyground_server.rpc.access import Access
from plyground_web.config import Config, Referee
from plyground_web.process import serve_pages

_LAST_LOOK_SECONDS = 2.0  # For open pages to fetch the final standings.


def config_for(db: str, network: NetworkOptions, web: WebOptions) -> Config:
    hosting.endpoint_for(network)  # It checks the certificate and its key.
    advertised = web.advertise and "{}:{}".format(*Address(web.advertise).host_and_port)
    return Config(
        db,
        network.host,
        web.web_port,
        tuple(web.web_names or ()),
        advertised or "",
        str(network.tls_cert or "") or None,
        str(network.tls_key or "") or None,
        pseudonyms=Pseudonyms.chosen(web.pseudonyms),
    )


def beside(host: Host, access: Access, config: Config) -> Config:
    port = host.server.endpoint.port if access.takes_remote_agents else None
    referee = Referee(str(host.server.local_endpoint), port, bool(access.join_code))
    return config._replace(referee=referee)


def show_results(config: Config) -> None:
    """Until it is interrupted."""

    async def serve() -> None:
        async with serve_pages(config) as pages:
            say(f"The results in {config.db} are at {pages.url} until Ctrl-C.")
            await asyncio.Event().wait()

    with open_database(config.db):  # A file that is not ours is refused here, and not on each page.
        pass
    with contextlib.suppress(signals.Terminated):
        signals.run_async(serve())


class RunPages:
    """The pages of a command that plays one tournament, if they were asked for."""

    def __init__(self, db: str, network: NetworkOptions, web: WebOptions) -> None:
        self._config = config_for(db, network, web) if web.is_asked_for else None
        self._stays = sys.stdin is not None and sys.stdin.isatty()  # A script cannot press Ctrl-C.

    @contextlib.asynccontextmanager
    async def during(self, host: Host, access: Access) -> AsyncIterator[None]:
        if not self._config:
            yield
            return
        async with serve_pages(beside(host, access, self._config)) as pages:
            self._config = self._config._replace(port=pages.port)
            say(f"Watch it at {pages.url}")
            yield
            await asyncio.sleep(0 if self._stays else _LAST_LOOK_SECONDS)

    def afterwards(self) -> None:
        if self._config and self._stays:
            with contextlib.suppress(KeyboardInterrupt):
                show_results(self._config)
        elif self._config:
            say(f"To see the pages again: plyground serve --read-only{db_option(self._config.db)}")
