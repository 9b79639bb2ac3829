"""Plays each agent briefly, from every seat, to find what is wrong with it."""

import asyncio
import functools
import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import plyground_agents.builtin.sparring
from plyground_agents.bundles.snapshots import TooLarge
from plyground_agents.failures import END_FAILED
from plyground_agents.spec.kinds import ImageSpec, LocalSpec
from plyground_agents.spec.parsing import parse_agent, parse_path
from plyground_app.checking.findings import AgentCheck
from plyground_app.checking.settings import DEFAULT_GAME, CheckSettings
from plyground_app.events import notify, progress
from plyground_app.hosting.confinement import (
    Confinement,
    check_confinable,
    check_sandbox,
    confinement_for_agents,
    trust_for,
    withheld_imports,
)
from plyground_app.hosting.entrants import install
from plyground_app.hosting.referees import scratch_host
from plyground_app.inputs.game_inference import infer_game
from plyground_app.submissions.intake import Student, remarks_on
from plyground_app.tournaments.names import named_apart
from plyground_app.tournaments.plan import tournament_settings
from plyground_common.errors import HostError, Refusal
from plyground_games import Mover, load_game
from plyground_games.faults import RulesFault
from plyground_games.move_lists import positions_along
from plyground_games.outcomes import Outcome, Reason
from plyground_server.host import Host
from plyground_server.identity import Version
from plyground_server.launch.docker import image_id
from plyground_server.records import Attempt, Fixture
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings

_OPPONENT_NAME = "sparring partner"
_RESIGNATION = r"The \w+ seat resigned\. ?"  # Sparring partners resign a long match.

Spec = LocalSpec | ImageSpec
Candidate = Spec | AgentCheck  # An agent that cannot even be entered has its result already.


async def check_agents(settings: CheckSettings, students: Sequence[Student]) -> list[AgentCheck]:
    """Check the named agents, then the students'. With no game set, each plays its own."""
    # A wrong setting is the user's mistake, and must not be blamed on an agent.
    game = load_game(tournament_settings(settings, DEFAULT_GAME).game)
    candidates = _candidates(settings, students)
    check_sandbox(settings, settings, bool(students))
    with progress("Checking", len(candidates), "agents") as advance:
        async with scratch_host(settings, trust_for(settings)) as host:
            confinement = await confinement_for_agents(host, settings, game)
            confinements = [confinement] * len(settings.agents)
            confinements += [confinement.for_submissions(settings)] * len(students)
            sparring = parse_path(Path(plyground_agents.builtin.sparring.__file__))
            opponent = await install(host, replace(sparring, name=_OPPONENT_NAME))
            checker = _Checker(host, settings, opponent)
            semaphore = asyncio.Semaphore(settings.launched_matches)

            async def check(candidate: Candidate, confinement: Confinement) -> AgentCheck:
                async with semaphore:
                    if not isinstance(candidate, AgentCheck):
                        candidate = await checker.check(candidate, confinement)
                advance(1)
                return candidate

            return await asyncio.gather(*map(check, candidates, confinements))


class _Checker:
    def __init__(self, host: Host, settings: CheckSettings, opponent: Version) -> None:
        self._host = host
        self._settings = settings
        self._opponent = opponent
        # This reads the files of the game and of the openings, so a class's agents share it.
        self._tournament_for = functools.cache(functools.partial(tournament_settings, settings))
        self._attempts: dict[int, Attempt] = {}  # The last of each tournament.
        host.referee.listeners.append(lambda a: self._attempts.update({a.tournament_id: a}))

    async def check(self, spec: Spec, confinement: Confinement) -> AgentCheck:
        if confinement.is_unaided and (imports := withheld_imports(spec)):
            return AgentCheck(spec.name, problem="withheld", detail="\n".join(imports))
        if isinstance(spec, ImageSpec):
            await image_id(spec.image)  # A missing one is the user's mistake, and not the agent's.
        try:
            settings = self._tournament_for(infer_game([spec]) or DEFAULT_GAME)
            if reason := spec.refusal(load_game(settings.game)):
                raise Refusal(f"It cannot play {settings.game}: {reason}.")
            check_confinable(spec, self._settings)
            version = await install(self._host, spec, confinement)
        except Refusal as error:
            return _refused(spec.name, error)
        found = AgentCheck(spec.name, settings.game)
        seats = load_game(settings.game).traits.all_seats
        for round, seat in itertools.product(range(1, settings.rounds + 1), seats):
            seated = tuple(version if each is seat else self._opponent for each in seats)
            attempt = await self._play(settings, Fixture(round, seated))
            _add_match(found, attempt, seat)
            if found.problem:
                break
        return found

    async def _play(self, settings: TournamentSettings, fixture: Fixture) -> Attempt:
        seed = Seed.from_text("check")
        tournament = await self._host.referee.create_match(settings, fixture, seed)
        await tournament.ended.wait()
        return self._attempts.pop(tournament.id)


def _add_match(found: AgentCheck, attempt: Attempt, seat: Mover) -> None:
    """Add one match to what has been found of the agent in `seat`."""
    if isinstance(attempt.ending, RulesFault):
        raise HostError(attempt.ending.cause)
    if not isinstance(attempt.ending, Outcome):
        raise HostError(f"A match of {found.agent}'s was void. {attempt.ending.cause}")
    used = attempt.seats[seat]
    times = [round(move.seconds, 4) for move in attempt.moves if move.mover is seat]
    found.matches += 1
    found.slowest_move_seconds = max([found.slowest_move_seconds, *times])
    found.cpu_seconds = max(found.cpu_seconds, used.cpu_seconds or 0)
    found.peak_memory_bytes = max(found.peak_memory_bytes, used.peak_memory or 0)
    if seat in attempt.ending.at_fault:
        own = attempt.ending.seats[seat]
        found.problem = own.reason.value
        found.detail = re.sub(_RESIGNATION, "", attempt.ending.detail).strip()
        found.moves = [move.text for move in attempt.moves[: own.left_at]]
        found.position = _view_after(str(found.game), found.moves, seat)
        found.output, found.traceback = used.output, used.traceback
        if own.reason is Reason.ILLEGAL_MOVE and used.traceback:
            # In a game with hidden information, only the seat's own log names the move.
            found.detail, found.traceback = f"{found.detail} {used.traceback}", ""
        found.has_started = used.cpu_seconds is not None
    elif END_FAILED in used.output:
        found.problem, found.detail = "end_failed", "Its end() raised an error."
        after_heading = used.output.partition(END_FAILED)[2].partition("\n")[2]
        found.traceback = after_heading.partition("\n\n")[0]
    found.ok = not found.problem


def _view_after(spec: str, moves: Sequence[str], seat: Mover) -> str:
    game = load_game(spec)
    *_, last = positions_along(game, moves)
    return game.view(last, seat)


def _candidates(settings: CheckSettings, students: Sequence[Student]) -> list[Candidate]:
    found = [_named(text, settings.folder_of("agents")) for text in settings.agents]
    found += map(_submitted, students)
    specs = iter(named_apart([spec for spec in found if not isinstance(spec, AgentCheck)]))
    return [each if isinstance(each, AgentCheck) else next(specs) for each in found]


def _named(text: str, folder: Path) -> Candidate:
    try:
        spec = parse_agent(text, folder)
    except TooLarge as error:
        return _refused(Path(text).stem, error)
    if not isinstance(spec, Spec):
        raise Refusal(f"Only code can be checked, and {text} names none.")
    return spec


def _submitted(student: Student) -> Candidate:
    submission = student.submission
    if student.agent:
        for remark in remarks_on([student]):
            notify(remark)
        return student.agent
    problem = "too_large" if student.is_too_large else "refused"
    detail = "\n".join([submission.problem, *submission.notes])
    return AgentCheck(submission.student, problem=problem, detail=detail)


def _refused(name: str, error: Refusal) -> AgentCheck:
    problem = "too_large" if isinstance(error, TooLarge) else "refused"
    return AgentCheck(name, problem=problem, detail=str(error))
