"""Plays one tournament to its end, and prints how it went."""

import contextlib
import shlex
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import asdict, dataclass, field, replace

import typer

from plyground.v1.results_pb2 import GetLeaderboardRequest
from plyground_agents.spec.kinds import RemoteSpec
from plyground_cli.inputs.plan import Plan
from plyground_cli.logs import show_logs
from plyground_cli.marking.enrolling import enrol
from plyground_cli.marking.reporting import Marking, report
from plyground_cli.options import NetworkOptions, WebOptions, db_option
from plyground_cli.output import Format, say, show_json
from plyground_cli.refereeing import hosting
from plyground_cli.refereeing.entrants import find_versions, prepare
from plyground_cli.refereeing.pages import RunPages
from plyground_cli.refereeing.signals import run_async
from plyground_cli.sources import open_database
from plyground_cli.views import comparisons
from plyground_cli.views.incidents import Incidents
from plyground_cli.views.marks import sheet_record, show_sheet
from plyground_cli.views.progress import progress, status
from plyground_cli.views.standings import board_record, show_standings
from plyground_games import load_game
from plyground_games.wording import brief, count
from plyground_server import queries
from plyground_server.errors import HostError, Refusal, StoppedWaiting
from plyground_server.host import Host, open_host
from plyground_server.identity import Pseudonyms
from plyground_server.launch.trust import Trust
from plyground_server.records import Attempt, Outcome, State
from plyground_server.referee.tournament import Tournament
from plyground_server.rpc.access import Access
from plyground_server.rpc.server import Endpoint
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Capacity, Settings
from plyground_server.store import classes, tournaments


@dataclass(frozen=True)
class Venue:
    """Where a tournament is stored, joined and watched."""

    db: str
    network: NetworkOptions = field(default_factory=NetworkOptions)
    web: WebOptions = field(default_factory=WebOptions)
    marking: Marking = field(default_factory=Marking)  # If it is a class's.


def play_tournament(plan: Plan, venue: Venue, format: Format) -> None:
    _check(plan.settings, any(isinstance(agent, RemoteSpec) for agent in plan.everyone), venue)
    confinement = plan.confinement
    confinement.check_system(bool(plan.students), plan.capacity)

    async def create(host: Host) -> Tournament:
        await prepare(host, plan.everyone, plan.settings.game)
        cell = await confinement.set_up(host, load_game(plan.settings.game))
        agents = await find_versions(host, plan.own_agents, cell)
        agents += await find_versions(host, plan.submitted, confinement.cell_for_submissions(cell))
        references = await find_versions(host, plan.references, confinement.cell_for_references())
        if plan.students:
            return await enrol(host, plan, agents, references, venue.marking.names_for(plan))
        seed = Seed.from_text(plan.seed)
        return await host.referee.create(plan.settings, agents, seed, references)

    _play(create, venue, plan.capacity, confinement.trust(), format)


def resume_tournament(
    id: int, venue: Venue, capacity: Capacity, trust: Trust, format: Format
) -> None:
    with open_database(venue.db) as source:
        row = tournaments.find(source.session, id)
        settings, others = (
            Settings.of(**row.settings),
            set(tournaments.unfinished_ids(source.session)),
        )
        entries = tournaments.entries(source.session, row.id)
    if row.state == State.CANCELLED:
        raise Refusal(f"Tournament {row.id} was cancelled.")
    remote = [
        str(entry.version) for entry in entries if not (entry.version.is_local or entry.retired)
    ]
    _check(settings, bool(remote) and row.state != State.FINISHED, venue)
    capacity.check_for(settings)

    async def take_up(host: Host) -> Tournament:
        tournament = await host.referee.take_up(row.id)
        if tournament.matches_left and remote:
            _check(settings, True, venue)  # Also a finished one, if it has matches to try again.
            say(f"Waiting for {', '.join(remote)} to connect to {host.server.endpoint}.")
        # One that was paused goes on, and one that finished tries again what could not be played.
        await host.referee.resume(row.id)
        return tournament

    _play(take_up, venue, capacity, trust, format)
    if not id and (others := others - {row.id}):
        say(f"Still unfinished: {', '.join(f'tournament {other}' for other in sorted(others))}.")


def _check(settings: Settings, has_remote: bool, venue: Venue) -> None:
    if settings.open:
        raise Refusal("An open tournament needs a referee that stays: use `plyground serve`.")
    is_for_agents = venue.network != NetworkOptions() and not venue.web.is_asked_for
    if venue.network.port is None and (has_remote or is_for_agents):
        raise Refusal("A remote agent needs a port to connect to. Add --port 50051.")


def _play(
    begin: Callable[[Host], Awaitable[Tournament]],
    venue: Venue,
    capacity: Capacity,
    trust: Trust,
    format: Format,
) -> None:
    db, network = venue.db, venue.network
    showing = RunPages(db, network, venue.web)
    show_logs(everything=False)
    hosting.warn_of_overload(capacity)
    endpoint, access, incidents = Endpoint(), Access(), Incidents()
    if network.port is not None:
        endpoint = hosting.endpoint_for(network)
        access = Access(takes_remote_agents=True, join_code=hosting.join_code_for(network))
    access = replace(access, pseudonyms=Pseudonyms.chosen(venue.web.pseudonyms))

    tournament: Tournament | None = None

    async def play() -> None:
        nonlocal tournament
        async with (
            open_host(db, endpoint, access, capacity, trust) as host,
            showing.during(host, access),
        ):
            await host.server.report_ready()
            listeners = host.referee.listeners
            listeners.append(incidents.note)
            tournament = await begin(host)
            with _progress_of(tournament) as note:
                listeners.append(note)
                await tournament.ended.wait()
            await _show_result(host, tournament, venue.marking, format)

    def way_on() -> str:
        return (
            f" To go on: {_resume_command(tournament, venue, capacity, trust)}"
            if tournament
            else ""
        )

    try:
        run_async(play())
    except (KeyboardInterrupt, StoppedWaiting):
        say(f"Interrupted.{way_on()}")
        raise typer.Exit(130) from None
    except HostError as error:
        raise HostError(f"{error}{way_on()}") from error
    incidents.report(db)
    if tournament and tournament.given_up:
        missing = count(tournament.given_up, "match", "matches")
        raise HostError(f"{missing} could not be played.{way_on()}")
    showing.afterwards()


async def _show_result(
    host: Host, tournament: Tournament, marking: Marking, format: Format
) -> None:
    store, request = host.referee.store, GetLeaderboardRequest(tournament_id=tournament.id)
    if tournament.comparison:
        if not tournament.given_up:
            comparisons.show_verdict(tournament, tournament.comparison, format)
        return
    board = await store.read(queries.get_leaderboard, request)
    submissions = await store.read(classes.submissions_of, tournament.id)
    if not (submissions and tournament.references) and marking == Marking():
        show_standings(board, format)
        return
    sheet = await store.read(report, tournament.id, marking)
    if format is Format.JSON:
        show_json(board_record(board) | sheet_record(sheet))
    else:
        show_sheet(sheet, format)


def _resume_command(tournament: Tournament, venue: Venue, capacity: Capacity, trust: Trust) -> str:
    usual = asdict(NetworkOptions())
    given = {key: value for key, value in asdict(venue.network).items() if value != usual[key]}
    given.pop("plaintext", None)
    files = {key: getattr(venue.marking, key) for key in ("roster", "feedback", "output")}
    given |= {key: path for key, path in files.items() if path != getattr(Marking, key)}
    given |= capacity.model_dump(exclude_defaults=True)
    options = "".join(f" --{k.replace('_', '-')} {shlex.quote(str(v))}" for k, v in given.items())
    options += " --web" * venue.web.is_asked_for
    if venue.network.plaintext:
        options += " --plaintext"
    if venue.web.pseudonyms is not None:
        options += " --pseudonyms" if venue.web.pseudonyms else " --no-pseudonyms"
    if trust.sandbox is not None:
        options += " --sandbox" if trust.sandbox else " --no-sandbox"
    return f"plyground resume {tournament.id}{db_option(venue.db)}{options}"


@contextlib.contextmanager
def _progress_of(tournament: Tournament) -> Iterator[Callable[[Attempt], None]]:
    if comparison := tournament.comparison:
        with status(lambda: comparisons.progress_line(comparison)) as refresh:
            yield lambda _: refresh()
        return
    with progress(brief(tournament.settings.game), tournament.matches_left) as advance:
        yield lambda attempt: advance(isinstance(attempt.ending, Outcome))
