"""What an operator does to a referee or to a database."""

import contextlib
from pathlib import Path

from plyground_app.events import notify
from plyground_app.reading.settings import AdminSettings
from plyground_app.reading.sources import admin_token, open_referee
from plyground_app.tournaments.settings import PlanSettings
from plyground_common.errors import HostError, Refusal
from plyground_server.results.tournaments import Tournament
from plyground_server.rpc.client import RefereeClient


def open_as_admin(settings: AdminSettings) -> contextlib.AbstractContextManager[RefereeClient]:
    token = admin_token(settings.address, settings.admin_token_file)
    if not token:
        raise Refusal(
            f"No admin token that you hold is known to belong to {settings.server}. Give that "
            "referee's, with --admin-token-file or PLYGROUND_ADMIN_TOKEN."
        )
    return open_referee(settings.address, token)


def create_tournament(admin: AdminSettings, plan: PlanSettings) -> Tournament:
    """Start a tournament on a referee, among agents that the referee already knows."""
    from plyground_app.tournaments.plan import tournament_settings

    plan = plan.with_default_openness()
    default_game = None
    if plan.seeding:
        with open_referee(admin.address) as referee:
            earlier = referee.tournament(plan.seeding)
        plan, default_game = plan.with_limits_of(earlier), earlier.game
    settings = tournament_settings(plan, default_game)
    agents = [name.removeprefix("remote:") for name in plan.agents]
    references = [name.removeprefix("remote:") for name in plan.references]
    with open_as_admin(admin) as referee:
        return referee.create_tournament(settings, agents, references, plan.seed)


def back_up(db: str, copy: Path) -> None:
    from plyground_server.store.database import Database

    with contextlib.closing(Database(db)) as database:
        try:
            database.back_up(copy)
        except OSError as error:
            raise HostError(f"Cannot write {copy}: {error.strerror}.") from error
    notify(f"Wrote {copy}.")
