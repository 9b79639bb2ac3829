"""Creates and steers a referee's tournaments."""

from plyground_app.administration.access import open_as_admin
from plyground_app.events import notify_if_slow
from plyground_app.reading.settings import AdminSettings
from plyground_app.tournaments.settings import PlanSettings
from plyground_server.results.tournaments import Tournament
from plyground_server.rpc.client import RefereeClient

_CLOSING_SECONDS = 86_400.0  # A whole class's uploads may be waiting for their builds.


def create_tournament(admin: AdminSettings, plan: PlanSettings) -> Tournament:
    """Start a tournament on a referee, among agents that the referee already knows."""
    from plyground_app.tournaments.plan import tournament_settings

    plan = plan.with_default_openness()
    default_game = None
    if plan.seeding:
        with open_as_admin(admin) as referee:
            earlier = referee.tournament(plan.seeding)
        plan, default_game = plan.with_limits_of(earlier), earlier.game
    settings = tournament_settings(plan, default_game)
    agents = [name.removeprefix("remote:") for name in plan.agents]
    references = [name.removeprefix("remote:") for name in plan.references]
    with open_as_admin(admin) as referee:
        return referee.create_tournament(settings, agents, references, plan.seed)


def steer(referee: RefereeClient, action: str, id: int) -> Tournament:
    """`action` is pause, resume, close or cancel."""
    if action != "close":
        return referee.steer_tournament(action, id)
    usual, referee.timeout = referee.timeout, _CLOSING_SECONDS
    try:
        with notify_if_slow("Waiting for the verdicts on the uploads in the queue.", seconds=2):
            return referee.steer_tournament(action, id)
    finally:
        referee.timeout = usual
