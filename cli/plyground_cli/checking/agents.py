"""Plays each agent briefly, from both seats, to find what is wrong with it."""

import asyncio
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import plyground_agents.sparring
from plyground.v1.match_pb2 import Match
from plyground.v1.results_pb2 import GetMatchRequest
from plyground_agents.failures import END_FAILED
from plyground_agents.spec.kinds import CommandSpec, ImageSpec, LocalSpec, PythonSpec
from plyground_agents.spec.parsing import parse_agent, parse_path
from plyground_agents.spec.snapshots import TooLarge
from plyground_cli.inputs.plan import capacity_of, confinement_of, named_apart, settings_of
from plyground_cli.marking.intake import Student
from plyground_cli.output import say
from plyground_cli.refereeing.confinement import Cell, Confinement, withheld_imports
from plyground_cli.refereeing.entrants import install
from plyground_cli.refereeing.hosting import scratch_host
from plyground_cli.views.intake import remarks_on
from plyground_games import SEATS, Mover, SpecError, load_game
from plyground_server import queries
from plyground_server.errors import HostError, Refusal
from plyground_server.host import Host
from plyground_server.identity import Version
from plyground_server.launch.docker import image_id
from plyground_server.records import Attempt, Fixture, Outcome, SeatRecord
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Settings

DEFAULT_GAME = "connect4"
_SPARRING_NAME = "sparring partner"

Spec = LocalSpec | ImageSpec


@dataclass
class Verdict:
    agent: str
    game: str = ""
    problem: str = ""  # Empty if there is none.
    detail: str = ""
    matches: int = 0
    slowest_move: float = 0.0
    cpu_seconds: float = 0.0  # The most in one match.
    peak_memory: int = 0
    # Of the match that went wrong.
    match: Match | None = None
    seat_record: SeatRecord = field(default_factory=SeatRecord)


def find_candidates(values: dict[str, Any], students: Sequence[Student]) -> list[Spec | Verdict]:
    """A verdict stands for an agent that cannot even be entered."""
    named = [_named(text, values["folders"]["agents"]) for text in values.get("agents", [])]
    found = [*named, *map(_submitted, students)]
    specs = iter(named_apart([spec for spec in found if not isinstance(spec, Verdict)]))
    return [candidate if isinstance(candidate, Verdict) else next(specs) for candidate in found]


def game_for(spec: Spec) -> str:
    if isinstance(spec, CommandSpec) and spec.kind == "uci":
        return "chess"
    return spec.games[0] if isinstance(spec, PythonSpec) and spec.games else DEFAULT_GAME


async def check_all(
    candidates: Sequence[Spec | Verdict], values: dict[str, Any], advance: Callable[[int], None]
) -> list[Verdict]:
    """`values` are a tournament's settings. With no game among them, each agent plays its own."""
    capacity, confinement = capacity_of(values), confinement_of(values)
    own_count = len(values.get("agents", []))  # The rest are submissions.
    confinement.check_system(len(candidates) > own_count, capacity)
    async with scratch_host(capacity, confinement.trust()) as host:
        cell = await confinement.set_up(host, load_game(values.get("game", DEFAULT_GAME)))
        cells = [cell] * own_count
        cells += [confinement.cell_for_submissions(cell)] * (len(candidates) - own_count)
        spec = replace(parse_path(Path(plyground_agents.sparring.__file__)), name=_SPARRING_NAME)
        checker = _Checker(host, await install(host, spec), confinement)
        room = asyncio.Semaphore(capacity.launched_matches)

        async def check(candidate: Spec | Verdict, cell: Cell) -> Verdict:
            async with room:
                if not isinstance(candidate, Verdict):
                    candidate = await checker.check(candidate, cell, values)
            advance(1)
            return candidate

        return await asyncio.gather(*map(check, candidates, cells))


class _Checker:
    def __init__(self, host: Host, partner: Version, confinement: Confinement) -> None:
        self._host, self._partner = host, partner
        self._confinement = confinement
        self._attempts: dict[int, Attempt] = {}  # The last of each tournament.
        host.referee.listeners.append(lambda a: self._attempts.update({a.tournament_id: a}))

    async def check(self, spec: Spec, cell: Cell, values: dict[str, Any]) -> Verdict:
        if cell.is_unaided and (found := withheld_imports(spec)):
            return Verdict(spec.name, problem="withheld", detail="\n".join(found))
        if isinstance(spec, ImageSpec):
            await image_id(spec.image)  # A missing one is the user's mistake, and not the agent's.
        try:
            settings = settings_of({"game": game_for(spec)} | values)
            if reason := spec.refusal(load_game(settings.game)):
                raise SpecError(f"It cannot play {settings.game}: {reason}.")
            self._confinement.check(spec)
            version = await install(self._host, spec, cell)
        except (SpecError, Refusal) as error:
            return _refused(spec.name, error)
        verdict = Verdict(spec.name, settings.game)
        for round, seat in itertools.product(range(1, settings.rounds + 1), SEATS):
            seated = (version, self._partner) if seat is Mover.FIRST else (self._partner, version)
            await self._play(settings, Fixture(round, *seated), seat, verdict)
            if verdict.problem:
                break
        return verdict

    async def _play(
        self, settings: Settings, fixture: Fixture, seat: Mover, verdict: Verdict
    ) -> None:
        referee = self._host.referee
        tournament = await referee.create_match(settings, fixture, Seed.from_text("check"))
        await tournament.ended.wait()
        attempt = self._attempts.pop(tournament.id)
        if not isinstance(attempt.ending, Outcome):
            raise HostError(f"A match of {verdict.agent}'s was void. {attempt.ending.cause}")

        used = attempt.seats[seat]
        times = [move.seconds for move in attempt.moves if move.mover is seat]
        verdict.matches += 1
        verdict.slowest_move = max([verdict.slowest_move, *times])
        verdict.cpu_seconds = max(verdict.cpu_seconds, used.cpu_seconds or 0)
        verdict.peak_memory = max(verdict.peak_memory, used.peak_memory or 0)
        if seat in attempt.ending.at_fault:
            request = GetMatchRequest(id=attempt.id)
            verdict.match = (await referee.store.read(queries.get_match, request)).match
            verdict.problem, verdict.detail = attempt.ending.reason, attempt.ending.detail
            verdict.seat_record = used
        elif END_FAILED in used.output:
            verdict.problem, verdict.detail = "end_failed", "Its end() raised an error."
            trace = used.output.partition(END_FAILED)[2].partition("\n")[2].partition("\n\n")[0]
            verdict.seat_record = SeatRecord(traceback=trace)


def _named(text: str, folder: Path) -> Spec | Verdict:
    try:
        spec = parse_agent(text, folder)
    except TooLarge as error:
        return _refused(Path(text).stem, error)
    if not isinstance(spec, Spec):
        raise Refusal(f"Only code can be checked, and {text} names none.")
    return spec


def _submitted(student: Student) -> Spec | Verdict:
    submission = student.submission
    if student.agent:
        for remark in remarks_on([student]):
            say(remark)
        return student.agent
    problem = "too_large" if student.is_too_large else "refused"
    detail = "\n".join([submission.problem, *submission.notes])
    return Verdict(submission.student, problem=problem, detail=detail)


def _refused(name: str, error: Exception) -> Verdict:
    return Verdict(
        name, problem="too_large" if isinstance(error, TooLarge) else "refused", detail=str(error)
    )
