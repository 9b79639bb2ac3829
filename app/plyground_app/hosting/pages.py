"""Serves the pages, beside a referee or alone."""

import asyncio
import contextlib

from plyground_agents.transport.tokens import config_folder, keep_secret
from plyground_agents.transport.wire import Address
from plyground_app.events import notify
from plyground_app.hosting.pages_config import RefereeInfo, WebConfig
from plyground_app.hosting.pages_process import WebServer, serve_pages
from plyground_app.hosting.referees import endpoint_for
from plyground_app.hosting.settings import HostSettings
from plyground_app.reading.sources import open_database
from plyground_server.host import Host
from plyground_server.identity import Pseudonyms
from plyground_server.rpc.access import Access


def config_for(settings: HostSettings) -> WebConfig:
    endpoint_for(settings)  # It checks the certificate and its key.
    advertised = settings.advertise and "{}:{}".format(*Address(settings.advertise).host_and_port)
    return WebConfig(
        settings.db,
        settings.host,
        settings.web_port,
        tuple(settings.web_names),
        advertised or "",
        str(settings.tls_cert) if settings.tls_cert else None,
        str(settings.tls_key) if settings.tls_key else None,
        pseudonyms=Pseudonyms.chosen(settings.pseudonyms),
    )


def pages_beside(
    host: Host, access: Access, config: WebConfig | None
) -> contextlib.AbstractAsyncContextManager[WebServer | None]:
    """Serve the pages of a running referee. With no `config`, serve none."""
    if config is None:
        return contextlib.nullcontext()
    port = host.server.endpoint.port if access.takes_remote_agents else None
    teams = host.teams.settings
    has_sign_in = teams.uploads or teams.roster or access.is_private
    referee = RefereeInfo(
        str(host.server.local_endpoint),
        port,
        needs_join_code=bool(access.join_code),
        token=access.pages_token,
        is_private=access.is_private,
        takes_uploads=teams.uploads,
        has_roster=bool(teams.roster),
        upload_size=teams.upload_size,
        session_key=keep_secret(config_folder() / "session-key") if has_sign_in else "",
    )
    return serve_pages(config._replace(referee=referee))


async def serve_stored_results(settings: HostSettings, *, trust_rules: bool = False) -> None:
    """Serve the pages with no referee, until cancelled."""
    config = config_for(settings)
    # A file that is not a Plyground database is refused here, and not on each page.
    with open_database(config.db, trust_rules=trust_rules):
        pass
    async with serve_pages(config) as pages:
        notify(f"The results in {config.db} are at {pages.url} until Ctrl-C.")
        await asyncio.Event().wait()
