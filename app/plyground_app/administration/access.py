"""Connects to a referee as its admin."""

import contextlib
from typing import TYPE_CHECKING

from plyground_app.reading.settings import AdminSettings
from plyground_common.errors import Refusal

if TYPE_CHECKING:
    from plyground_server.rpc.client import RefereeClient
    from plyground_server.rpc.team_client import TeamClient


def open_as_admin(settings: AdminSettings) -> contextlib.AbstractContextManager["TeamClient"]:
    from plyground_app.reading.sources import admin_token, open_teams  # --help needs no gRPC.

    token = admin_token(settings.address, settings.admin_token_file)
    if not token:
        raise Refusal(
            f"No admin token that you hold is known to belong to {settings.server}. Give that "
            "referee's, with --admin-token-file or PLYGROUND_ADMIN_TOKEN."
        )
    return open_teams(settings.address, token)


def open_for_results(settings: AdminSettings) -> contextlib.AbstractContextManager["RefereeClient"]:
    """Only a private referee needs a token, and it takes a person's as well as the admin's."""
    from plyground_app.reading.sources import open_as_reader

    if settings.admin_token_file:
        return open_as_admin(settings)
    return open_as_reader(settings.address)
