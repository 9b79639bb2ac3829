"""Checks the agents and the submissions that a user named, on a referee of their own."""

import asyncio
import contextlib
import functools
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from plyground_agents.spec.kinds import ImageSpec, LocalSpec
from plyground_app.checking.findings import AgentCheck
from plyground_app.checking.searches import Searcher, check_searches, refuse_wrong_search
from plyground_app.checking.settings import DEFAULT_GAME, CheckSettings
from plyground_app.checking.trials import AgentTrials, open_trials
from plyground_app.events import notify, progress
from plyground_app.hosting.confinement import (
    Confinement,
    check_confinable,
    check_sandbox,
    confinement_for_agents,
    trust_for,
)
from plyground_app.hosting.entrants import signed_code
from plyground_app.hosting.referees import scratch_host
from plyground_app.inputs.game_inference import infer_game
from plyground_app.remarking.advice import subject_of
from plyground_app.submissions.finding import withheld_imports
from plyground_app.submissions.intake import Student, remarks_on
from plyground_app.submissions.named import read_agent
from plyground_app.tournaments.names import named_apart
from plyground_app.tournaments.plan import tournament_settings
from plyground_common.errors import Refusal
from plyground_common.user_files import TooLarge
from plyground_games import load_game
from plyground_server.host import Host
from plyground_server.launch.docker import image_id

Spec = LocalSpec | ImageSpec
Candidate = Spec | AgentCheck  # An agent that cannot even be entered has its result already.


async def check_agents(settings: CheckSettings, students: Sequence[Student]) -> list[AgentCheck]:
    """Check the named agents, then the students'. With no game set, each plays its own."""
    # A wrong setting is the user's mistake, and must not be blamed on an agent.
    game = load_game(tournament_settings(settings, DEFAULT_GAME).game)
    refuse_wrong_search(settings, game)
    candidates = _candidates(settings, students)
    check_sandbox(settings, settings, bool(students))
    with progress("Checking", len(candidates), "agents") as advance:
        async with scratch_host(settings, trust_for(settings)) as host, open_trials(host) as trials:
            confinement = await confinement_for_agents(host, settings, game)
            confinements = [confinement] * len(settings.agents)
            confinements += [confinement.for_submissions(settings)] * len(students)
            checker = _Checker(host, settings, trials, len(candidates))
            at_once = math.ceil(settings.launched_matches / settings.cores_for(game.traits))
            semaphore = asyncio.Semaphore(at_once)

            async def check(candidate: Candidate, confinement: Confinement) -> AgentCheck:
                async with semaphore:
                    if not isinstance(candidate, AgentCheck):
                        candidate = await checker.check(candidate, confinement)
                advance(1)
                return candidate

            # A forfeit is replayed here, and what own rules print must not join the results.
            with contextlib.redirect_stdout(sys.stderr):
                checks = await asyncio.gather(*map(check, candidates, confinements))
    if settings.search is not None:
        searchers = [
            Searcher(found, spec, confinement)
            for found, spec, confinement in zip(checks, candidates, confinements, strict=True)
            if found.can_run and not isinstance(spec, AgentCheck)
        ]
        await check_searches(settings, searchers)
    return checks


class _Checker:
    def __init__(
        self, host: Host, settings: CheckSettings, trials: AgentTrials, agents: int
    ) -> None:
        self._host = host
        self._settings = settings
        self._trials = trials
        self._agents = agents  # How many are checked in all.
        # This reads the files of the game and of the openings, so a class's agents share it.
        self._tournament_for = functools.cache(functools.partial(tournament_settings, settings))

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
            code = await signed_code(self._host, spec, confinement)
        except Refusal as error:
            return _refused(spec.name, error)
        if not self._settings.plays_matches:
            return AgentCheck(spec.name, settings.game, ok=True)
        subject = subject_of(code.program.kind, None if confinement.is_submission else spec)
        rounds = self._settings.rounds
        return await self._trials.check(spec.name, code, settings, rounds, subject, self._agents)


def _candidates(settings: CheckSettings, students: Sequence[Student]) -> list[Candidate]:
    found = [_named(text, settings.folder_of("agents")) for text in settings.agents]
    found += map(_submitted, students)
    specs = iter(named_apart([spec for spec in found if not isinstance(spec, AgentCheck)]))
    return [each if isinstance(each, AgentCheck) else next(specs) for each in found]


def _named(text: str, folder: Path) -> Candidate:
    try:
        spec = read_agent(text, folder)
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
