"""Plays one tournament to its end, and prints how it went."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator

import typer

from plyground.v1.results_pb2 import GetLeaderboardRequest
from plyground_agents.spec import RemoteSpec
from plyground_cli import hosting
from plyground_cli.entrants import find_versions
from plyground_cli.logs import show_logs
from plyground_cli.options import NetworkOptions
from plyground_cli.output import Format, brief, count, say
from plyground_cli.plan import Plan
from plyground_cli.views import comparisons
from plyground_cli.views.incidents import Incidents
from plyground_cli.views.progress import progress, status
from plyground_cli.views.standings import show_standings
from plyground_server import queries
from plyground_server.errors import HostError, Refusal
from plyground_server.host import Access, Endpoint, Host, open_host
from plyground_server.records import Attempt, Outcome
from plyground_server.referee.tournament import Tournament
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Capacity


def play_tournament(plan: Plan, db: str, network: NetworkOptions, format: Format) -> None:
    if plan.settings.open:
        raise Refusal("An open tournament needs a referee that stays: use `plyground serve`.")
    has_remote = any(isinstance(agent, RemoteSpec) for agent in plan.everyone)
    if network.port is None and (has_remote or network != NetworkOptions()):
        raise Refusal("A remote agent needs a port to connect to. Add --port 50051.")

    async def create(host: Host) -> Tournament:
        field, agents = await find_versions(host, plan.everyone), len(plan.agents)
        seed = Seed.from_text(plan.seed)
        return await host.referee.create(plan.settings, field[:agents], seed, field[agents:])

    _play(create, db, network, plan.capacity, format)


def _play(
    begin: Callable[[Host], Awaitable[Tournament]],
    db: str,
    network: NetworkOptions,
    capacity: Capacity,
    format: Format,
) -> None:
    show_logs(everything=False)
    hosting.warn_of_overload(capacity)
    endpoint, access, incidents = Endpoint(), Access(), Incidents()
    if network.port is not None:
        endpoint = hosting.endpoint_for(network)
        access = Access(takes_remote_agents=True, join_code=hosting.join_code_for(network))

    async def play() -> int:
        """Returns how many matches could not be played."""
        async with open_host(db, endpoint, access, capacity) as host:
            await host.server.report_ready()
            store, listeners = host.referee.store, host.referee.listeners
            listeners.append(incidents.note)
            tournament = await begin(host)
            with _progress_of(tournament) as note:
                listeners.append(note)
                await tournament.ended.wait()
            if tournament.comparison and not tournament.given_up:
                comparisons.show_verdict(tournament, tournament.comparison, format)
            elif not tournament.comparison:
                request = GetLeaderboardRequest(tournament_id=tournament.id)
                show_standings(await store.read(queries.get_leaderboard, request), format)
            return tournament.given_up

    try:
        missing = hosting.run_async(play())
    except KeyboardInterrupt:
        say(f"Interrupted. The finished matches are in {db}.")
        raise typer.Exit(130) from None
    incidents.report(db)
    if missing:
        raise HostError(f"{count(missing, 'match', 'matches')} could not be played.")


@contextlib.contextmanager
def _progress_of(tournament: Tournament) -> Iterator[Callable[[Attempt], None]]:
    if comparison := tournament.comparison:
        with status(lambda: comparisons.progress_line(comparison)) as refresh:
            yield lambda _: refresh()
        return
    with progress(brief(tournament.settings.game), tournament.matches_left) as advance:
        yield lambda attempt: advance(isinstance(attempt.ending, Outcome))
