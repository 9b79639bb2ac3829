"""Plays one tournament to its end: a new one, or one that was interrupted."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from plyground_agents.spec.kinds import AgentSpec, RemoteSpec
from plyground_app.events import notify, progress, status
from plyground_app.hosting import referees
from plyground_app.hosting.confinement import (
    Confinement,
    check_sandbox,
    confinement_for_agents,
    trust_for,
    trust_for_stored_code,
)
from plyground_app.hosting.entrants import prepare, store_versions
from plyground_app.hosting.pages import config_for, pages_beside
from plyground_app.hosting.settings import HostSettings, NetworkSettings
from plyground_app.marking.grade_sheet import GradeSheet
from plyground_app.marking.settings import MarkSettings
from plyground_app.reading.settings import db_option
from plyground_app.reading.sources import open_database
from plyground_app.remarking.evidence import Evidence
from plyground_app.remarking.remarks import Remark
from plyground_app.remarking.runs import remarks_after
from plyground_app.submissions.intake import remarks_on
from plyground_app.tournaments.comparisons import ComparisonResult, progress_line, result_of
from plyground_app.tournaments.forecast import in_words
from plyground_app.tournaments.incidents import Incident, Incidents
from plyground_app.tournaments.names import entry_name
from plyground_app.tournaments.new_databases import removed_if_unused
from plyground_app.tournaments.plan import Plan
from plyground_app.tournaments.search_checks import check_searches
from plyground_app.tournaments.settings import ResumeSettings
from plyground_common import shell
from plyground_common.errors import HostError, Refusal, StoppedWaiting
from plyground_common.wording import brief, count
from plyground_games import load_game
from plyground_games.outcomes import Outcome
from plyground_server.host import Host, open_host
from plyground_server.identity import Pseudonyms
from plyground_server.launch.trust import Trust
from plyground_server.queries.pairings import read_cross_table
from plyground_server.queries.standings import read_leaderboard
from plyground_server.records import Attempt, RankBy, ScheduleKind, State
from plyground_server.referee.tournament import Tournament
from plyground_server.results.cross_tables import CrossTable
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.rpc.access import Access
from plyground_server.rpc.server import Endpoint
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Capacity, TournamentSettings
from plyground_server.store import classes, tournaments

_FINAL_REFRESH_SECONDS = 2.0  # For open pages to fetch the final standings.
_MOST_IN_A_MATRIX = 12  # A payoff matrix of more agents is wider than a terminal.


@dataclass(frozen=True)
class Played:
    """The results of a tournament that was played in this process."""

    tournament: int
    leaderboard: Leaderboard | None  # None for a comparison.
    comparison: ComparisonResult | None  # For a comparison that was played to its end.
    sheet: GradeSheet | None  # For a class.
    incidents: list[Incident]
    failure: str  # An error message, if the rules failed or some matches could not be played.
    payoffs: CrossTable | None  # For a small field that is ranked by utility.
    remarks: Sequence[Remark] = ()
    web_port: int | None = None  # Where the pages were served.


async def play(plan: Plan, hosting: HostSettings, continues: int | None = None) -> Played:
    """`continues` is the class's tournament to go on with, if the user has named one."""
    for remark in remarks_on(plan.students):
        notify(remark)
    has_remote = any(isinstance(agent, RemoteSpec) for agent in plan.everyone)
    _check_hosting(plan.tournament, has_remote, hosting)
    isolation = plan.isolation
    check_sandbox(isolation, plan.capacity, bool(plan.students))

    async def create(host: Host) -> Tournament:
        await prepare(host, plan.everyone, plan.tournament.game)
        confinement = await confinement_for_agents(host, isolation, load_game(plan.tournament.game))
        agents = await store_versions(host, plan.named, confinement)
        agents += await store_versions(host, plan.submitted, confinement.for_submissions(isolation))
        references = await store_versions(host, plan.references, Confinement.of_settings(isolation))
        versions = dict(zip(map(entry_name, [*plan.named, *plan.submitted]), agents, strict=True))
        agents = [versions[entry_name(agent)] for agent in plan.agents]
        if plan.submissions:
            from plyground_app.tournaments.enrolling import enrol

            return await enrol(host, plan, agents, references, continues)
        seed = Seed.from_text(plan.seed)
        return await host.referee.create(plan.tournament, agents, seed, references)

    named = [*plan.named, *plan.references]
    run = _Run(hosting, plan.capacity, trust_for(isolation), plan.marking, named=named)
    with removed_if_unused(hosting):
        return await run.play(create)


async def resume(
    id: int | None,
    settings: ResumeSettings,
    hosting: HostSettings,
    *,
    trust_rules: bool = False,
    change: Callable[[Host], Awaitable[None]] | None = None,
) -> Played:
    """Finish a stored tournament: with no id, the latest.

    `change` alters the tournament first, once the database is locked. No sheet is then written.
    """
    trust, capacity = trust_for_stored_code(settings), settings.part(Capacity)
    with open_database(hosting.db, trust_rules=trust_rules) as source:
        row = tournaments.find(source.session, id or tournaments.last_id(source.session))
        stored = TournamentSettings.of(**row.settings)
        others = sorted(set(tournaments.unfinished_ids(source.session)) - {row.id})
        entries = tournaments.entries(source.session, row.id)
    if row.state == State.CANCELLED:
        raise Refusal(f"Tournament {row.id} was cancelled.")
    remote = [str(e.version) for e in entries if not (e.version.is_local or e.retired)]
    _check_hosting(stored, bool(remote) and row.state != State.FINISHED, hosting)
    capacity.check_for(stored)

    async def restore(host: Host) -> Tournament:
        if change:
            await change(host)
        tournament = await host.referee.restore(row.id)
        if tournament.matches_left and remote:
            _check_hosting(stored, True, hosting)  # A finished one may have matches to try again.
            notify(f"Waiting for {', '.join(remote)} to connect to {host.server.endpoint}.")
        # A paused tournament goes on, and a finished one tries again what could not be played.
        await host.referee.resume(row.id)
        return tournament

    run = _Run(hosting, capacity, trust, settings.part(MarkSettings), writes_sheet=not change)
    played = await run.play(restore)
    if others and not id:
        notify(f"Still unfinished: {', '.join(f'tournament {other}' for other in others)}.")
    return played


def shows_payoffs(board: Leaderboard) -> bool:
    return board.rank_by is RankBy.UTILITY and len(board.standings) <= _MOST_IN_A_MATRIX


def _check_hosting(tournament: TournamentSettings, has_remote: bool, hosting: HostSettings) -> None:
    if tournament.open:
        raise Refusal("An open tournament needs a referee that stays: use `plyground serve`.")
    is_for_agents = hosting.asks_for_remote_agents and not hosting.asks_for_pages
    if hosting.port is None and (has_remote or is_for_agents):
        raise Refusal("A remote agent needs a port to connect to. Add --port 50051.")


@dataclass
class _Run:
    """A referee that lasts for one tournament."""

    hosting: HostSettings
    capacity: Capacity
    trust: Trust
    marking: MarkSettings
    writes_sheet: bool = True
    named: Sequence[AgentSpec] = ()  # The agents whose code the user named.
    tournament: Tournament | None = None

    async def play(self, start: Callable[[Host], Awaitable[Tournament]]) -> Played:
        try:
            return await self._play(start)
        except (asyncio.CancelledError, StoppedWaiting):
            if self.tournament and self.tournament.rules_fault:
                notify(self.tournament.rules_fault)
            notify(f"Interrupted.{self._resume_hint()}")
            raise
        except HostError as error:
            raise HostError(f"{error}{self._resume_hint()}") from error

    async def _play(self, start: Callable[[Host], Awaitable[Tournament]]) -> Played:
        hosting, incidents, evidence = self.hosting, Incidents(), Evidence()
        pages_config = config_for(hosting) if hosting.asks_for_pages else None
        referees.warn_of_overload(self.capacity)
        endpoint, access = Endpoint(), Access(pseudonyms=Pseudonyms.chosen(hosting.pseudonyms))
        if hosting.port is not None:
            endpoint = referees.endpoint_for(hosting)
            join_code = referees.join_code_for(hosting)
            access = replace(access, takes_remote_agents=True, join_code=join_code)

        async with (
            open_host(hosting.db, endpoint, access, self.capacity, self.trust) as host,
            pages_beside(host, access, pages_config) as pages,
        ):
            if pages:
                notify(f"Watch it at {pages.url}")
            await host.server.report_ready()
            host.referee.listeners.append(incidents.note)
            self.tournament = tournament = await start(host)
            with _progress_of(tournament) as advance:
                host.referee.listeners.append(advance)
                await tournament.ended.wait()
            unchecked = await check_searches(host.referee, tournament, self.capacity)
            played = await self._result(host, tournament, incidents, unchecked)
            remarks = await remarks_after(host, tournament, evidence, self.named)
            if pages:
                await asyncio.sleep(_FINAL_REFRESH_SECONDS)
            return replace(played, remarks=remarks, web_port=pages.port if pages else None)

    async def _result(
        self, host: Host, tournament: Tournament, incidents: Incidents, unchecked: int
    ) -> Played:
        store, id = host.referee.store, tournament.id
        leaderboard = comparison = sheet = payoffs = None
        if not tournament.comparison:
            leaderboard = await store.read(read_leaderboard, id)
            submissions = await store.read(classes.submissions_of, id)
            if submissions:
                from plyground_app.marking.appeals.record import note_totals

                await store.write(note_totals, id)
            if self.writes_sheet and (submissions or self.marking.asks_for_marks):
                from plyground_app.marking.reporting import report

                sheet = await store.read(report, id, self.marking)
            elif shows_payoffs(leaderboard):
                payoffs = await store.read(read_cross_table, leaderboard)
        elif not tournament.given_up:
            comparison = result_of(tournament, tournament.comparison)
        failure = ""
        if tournament.given_up:
            missing = count(tournament.given_up, "match", "matches")
            failure = f"{missing} could not be played.{self._resume_hint()}"
        elif unchecked:
            searches = count(unchecked, "search", "searches")
            failure = f"{searches} could not be checked.{self._resume_hint()}"
        if tournament.rules_fault:
            failure = f"{tournament.rules_fault} {failure}".strip()
        return Played(id, leaderboard, comparison, sheet, incidents.summary(), failure, payoffs)

    def _resume_hint(self) -> str:
        """The `resume` command with this run's options, once there is a tournament to resume."""
        if not self.tournament or self.hosting.is_temporary:
            return ""
        options = self.hosting.part(NetworkSettings).changed()
        options |= self.marking.given_paths()
        options |= self.capacity.changed()
        options["web"] = self.hosting.asks_for_pages or None
        options["pseudonyms"] = self.hosting.pseudonyms
        options["sandbox"] = self.trust.sandbox
        words = "".join(f" {as_option(k, v)}" for k, v in options.items() if v is not None)
        database = db_option(self.hosting.db)
        return f" To go on: plyground resume {self.tournament.id}{database}{words}"


def as_option(name: str, value: object) -> str:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    return f"--{flag} {shell.quote(str(value))}"


@contextlib.contextmanager
def _progress_of(tournament: Tournament) -> Iterator[Callable[[Attempt], None]]:
    if comparison := tournament.comparison:
        with status(lambda: progress_line(comparison)) as refresh:
            yield lambda _: refresh()
        return
    settings, title = tournament.settings, brief(tournament.settings.game)
    if settings.time_budget:
        played, budget = 0, in_words(settings.time_budget)

        def describe() -> str:
            return f"{title}: {count(played, 'match', 'matches')} so far, in a budget of {budget}."

        def note(attempt: Attempt) -> None:
            nonlocal played
            played += isinstance(attempt.ending, Outcome)
            refresh()

        with status(describe) as refresh:
            yield note
        return
    is_estimate = settings.schedule is not ScheduleKind.ROUND_ROBIN
    left = (lambda: tournament.matches_left) if is_estimate else None
    with progress(title, tournament.matches_left, left=left) as advance:
        # A void attempt is played again, so it does not count.
        yield lambda attempt: advance(1 if isinstance(attempt.ending, Outcome) else 0)
