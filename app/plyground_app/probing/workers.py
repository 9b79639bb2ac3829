"""Checks searches in a worker process, so that several checks can each have a core.

A worker lasts for many agents, and so chooses a game's cases only once.
"""

import asyncio
import functools
from asyncio.subprocess import Process
from dataclasses import replace
from typing import Any, NamedTuple

from plyground_agents.analysis.diagnosis.findings import SearchFinding
from plyground_agents.analysis.diagnosis.standards import Standard
from plyground_app.probing.checks import check_search
from plyground_common.errors import HostError, PlygroundError
from plyground_games import Game, load_game
from plyground_server.identity import Program
from plyground_server.launch.trust import Trust
from plyground_server.referee.worker_processes import (
    Parent,
    Setup,
    framed,
    read_answer,
    start_worker,
    stop_worker,
)
from plyground_server.settings import Limits


class _Job(NamedTuple):
    name: str
    program: Program
    standard: Standard
    trust: Trust
    limits: Limits


class SearchWorker:
    """Starts its process when that is first needed, and again if it has ended."""

    def __init__(self, game: Game[Any], trust: Trust, limits: Limits) -> None:
        self._setup, self._limits = Setup.of(game), limits
        # The worker gets the key itself, since a temporary key would be another one there.
        self._trust = replace(trust, key=functools.partial(str, trust.key()))
        self._process: Process | None = None

    async def check(self, name: str, program: Program, standard: Standard) -> SearchFinding:
        """Any fault of the agent's is in the finding. Any other raises `HostError`."""
        try:
            answer = await self._ask(_Job(name, program, standard, self._trust, self._limits))
        except (OSError, asyncio.IncompleteReadError):
            await self.aclose()
            raise HostError("The process for the check could not start, or ended early.") from None
        if isinstance(answer, str):
            raise HostError(answer)
        return answer

    async def aclose(self) -> None:
        process, self._process = self._process, None
        if process:
            await stop_worker(process)

    async def _ask(self, job: _Job) -> SearchFinding | str:
        messages = framed(job)
        if not self._process:
            self._process = await start_worker(serve)
            messages = framed(self._setup) + messages
        assert self._process.stdin
        self._process.stdin.write(messages)
        answer: SearchFinding | str = await read_answer(self._process)
        return answer


def serve() -> None:
    """Answer each job with a finding, or with the message of an error."""
    parent = Parent()
    parent.setup.load_rules()
    game = load_game(parent.setup.game)
    while True:
        name, program, standard, trust, limits = parent.next_job()
        try:
            parent.answer(check_search(name, program, game, standard, trust, limits))
        except PlygroundError as error:
            parent.answer(str(error))
