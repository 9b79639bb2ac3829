"""Unpacks, builds and checks an upload, each in the sandbox."""

import asyncio
import contextlib
import os
import pickle
import sys
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

import plyground_app
import plyground_server
from plyground_agents.bundles.entry_rules import EntryRules
from plyground_agents.runner.policies import for_agent
from plyground_agents.spec.kinds import CommandSpec, PythonSpec
from plyground_agents.unaided import UNAIDED_VARIABLE
from plyground_app.checking.findings import AgentCheck
from plyground_app.checking.trials import AgentTrials, open_trials
from plyground_app.hosting.confinement import Confinement
from plyground_app.hosting.entrants import signed_code
from plyground_app.serving import unpacking
from plyground_app.serving.steps import Steps
from plyground_app.serving.unpacking import FINDINGS, RULES, Findings
from plyground_common.errors import Refusal
from plyground_games import load_game
from plyground_sandbox.policy import Policy
from plyground_server.host import Host
from plyground_server.records import UploadState
from plyground_server.settings import TournamentSettings
from plyground_server.store.uploads import Job
from plyground_server.teams.queue import NoteState, Passed

_FOLDER_BYTES = 256 * 2**20  # What unpacking, or a build, may write.
_UNPACKING_SECONDS = 60
_FINDINGS = TypeAdapter(Findings)


class UploadExaminer:
    def __init__(
        self,
        host: Host,
        tournament: TournamentSettings,
        confinement: Confinement,
        rules: EntryRules,
        steps: Steps,
        trials: AgentTrials,
    ) -> None:
        self._host = host
        self._tournament = tournament
        self._confinement = confinement
        self._rules = rules
        self._steps = steps
        self._trials = trials
        self._snapshotting = asyncio.Lock()  # A snapshot takes several times its size in memory.

    async def examine(self, job: Job, content: bytes, note_state: NoteState) -> Passed:
        notes: list[str] = []
        try:
            async with self._steps.folder() as folder:
                spec = await self._prepare(job, content, folder, notes, note_state)
                await asyncio.to_thread(_check_links, spec, folder)
                async with self._snapshotting:
                    code = await signed_code(self._host, spec, self._confinement)
            await note_state(UploadState.CHECKING)
            found = await self._trials.check(job.team, code, self._tournament, rounds=1)
            if not found.ok:
                raise Refusal(repr(found))
        except Refusal as refusal:
            raise Refusal("\n".join([str(refusal), *notes])) from None
        return Passed(code, "\n".join(notes))

    async def _prepare(
        self, job: Job, content: bytes, folder: Path, notes: list[str], note_state: NoteState
    ) -> PythonSpec | CommandSpec:
        await note_state(UploadState.UNPACKING)
        file, work = folder / job.file_name, folder / "work"
        work.mkdir()
        await asyncio.to_thread(file.write_bytes, content)
        (work / RULES).write_bytes(pickle.dumps(self._rules))
        found = await self._inspect("unpack", file, work)
        notes += found.notes
        if found.build and not found.problem:
            await note_state(UploadState.BUILDING)
            await self._build(found.build, found.entry.parent)
            found = await self._inspect("describe", found.entry, work)
        if not found.agent:
            raise Refusal(found.problem)
        if self._confinement.is_unaided and found.withheld:
            detail = "\n".join(found.withheld)
            raise Refusal(repr(AgentCheck(job.team, problem="withheld", detail=detail)))
        if isinstance(found.agent, PythonSpec):
            found.agent = found.agent.wrapped_by(self._rules.adapter)
        if reason := found.agent.refusal(load_game(self._tournament.game)):
            raise Refusal(f"The agent cannot play {self._tournament.game}: {reason}.")
        return replace(found.agent, name=job.team)

    async def _inspect(self, step: str, path: Path, work: Path) -> Findings:
        own_code = [*plyground_app.__path__, *plyground_server.__path__]
        uploaded = [str(path)] if step == "unpack" else []
        policy = self._policy(work, [*own_code, *uploaded], {})
        command = [sys.executable, "-P", "-m", unpacking.__name__, step, str(path)]
        await self._steps.run("Reading the upload", command, policy, _UNPACKING_SECONDS)
        return _FINDINGS.validate_json(await asyncio.to_thread((work / FINDINGS).read_bytes))

    async def _build(self, command: str, folder: Path) -> None:
        variables = self._confinement.given_variables()
        if self._confinement.is_unaided:
            variables[UNAIDED_VARIABLE] = "1"
        policy, seconds = self._policy(folder, [], variables), self._host.teams.settings.build_time
        await self._steps.run("The build", ["sh", "-c", command], policy, seconds)

    def _policy(self, folder: Path, readable: list[str], variables: dict[str, str]) -> Policy:
        private = list(map(os.path.abspath, self._host.referee.programs.trust.private))
        return for_agent(Policy(str(folder), _FOLDER_BYTES, readable, private, [], variables), "")


def _check_links(spec: PythonSpec | CommandSpec, folder: Path) -> None:
    """This process reads the files next. A link through /proc/self leads elsewhere from here."""
    for name, path in spec.files.items():
        if not path.resolve().is_relative_to(folder.resolve()):
            raise Refusal(f"{name} is a link out of the agent's folder. Put a copy in its place.")


@contextlib.asynccontextmanager
async def open_examiner(
    host: Host, tournament: TournamentSettings, confinement: Confinement, rules: EntryRules
) -> AsyncIterator[UploadExaminer]:
    steps = Steps()
    try:
        async with open_trials(host) as trials:
            yield UploadExaminer(host, tournament, confinement, rules, steps, trials)
    finally:
        await steps.close()
