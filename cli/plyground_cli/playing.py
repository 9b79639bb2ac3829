"""Plays one tournament to its end, for `run` and `demo`."""

import typer

from plyground.v1.results_pb2 import GetLeaderboardRequest, GetLeaderboardResponse
from plyground_agents.spec import RemoteSpec
from plyground_cli import hosting
from plyground_cli.entrants import find_versions
from plyground_cli.logs import show_logs
from plyground_cli.options import NetworkOptions
from plyground_cli.output import Format, brief, count, say
from plyground_cli.plan import Plan
from plyground_cli.views.incidents import Incidents
from plyground_cli.views.progress import progress
from plyground_cli.views.standings import show_standings
from plyground_server import queries
from plyground_server.errors import HostError, Refusal
from plyground_server.host import Access, Endpoint, open_host
from plyground_server.records import Outcome
from plyground_server.schedule.seeds import Seed


def play_tournament(plan: Plan, db: str, network: NetworkOptions, format: Format) -> None:
    if plan.settings.open:
        raise Refusal("An open tournament needs a referee that stays: use `plyground serve`.")
    has_remote = any(isinstance(agent, RemoteSpec) for agent in plan.agents)
    if network.port is None and (has_remote or network != NetworkOptions()):
        raise Refusal("A remote agent needs a port to connect to. Add --port 50051.")
    show_logs(everything=False)
    hosting.warn_of_overload(plan.capacity)
    incidents = Incidents()
    try:
        board = hosting.run_async(_play(plan, db, network, incidents))
    except KeyboardInterrupt:
        say(f"Interrupted. The finished matches are in {db}.")
        raise typer.Exit(130) from None
    show_standings(board, format)
    incidents.report(db)
    if missing := _size(plan) - board.matches:
        raise HostError(f"{count(missing, 'match', 'matches')} could not be played.")


def _size(plan: Plan) -> int:
    return len(plan.agents) * (len(plan.agents) - 1) * plan.settings.rounds


async def _play(
    plan: Plan, db: str, network: NetworkOptions, incidents: Incidents
) -> GetLeaderboardResponse:
    endpoint, access = Endpoint(), Access()
    if network.port is not None:
        endpoint = hosting.endpoint_for(network)
        access = Access(takes_remote_agents=True, join_code=hosting.join_code_for(network))
    async with open_host(db, endpoint, access, plan.capacity) as host:
        await host.server.report_ready()
        field = await find_versions(host, plan.agents)
        with progress(brief(plan.settings.game), _size(plan)) as advance:
            host.referee.listeners += [
                incidents.note,
                lambda attempt: advance(isinstance(attempt.ending, Outcome)),
            ]
            tournament = await host.referee.create(plan.settings, field, Seed.from_text(plan.seed))
            await tournament.ended.wait()
        request = GetLeaderboardRequest(tournament_id=tournament.id)
        return await host.referee.store.read(queries.get_leaderboard, request)
