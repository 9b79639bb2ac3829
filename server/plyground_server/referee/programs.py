"""The stored programs that a referee launches, and how each is to run."""

import asyncio
import logging
import os
from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy.orm import Session

from plyground_common.errors import Refusal
from plyground_common.wording import brief
from plyground_games.catalogue import rules_files
from plyground_sandbox.pins import changed_pin
from plyground_server.identity import Program, Version
from plyground_server.launch.machine import Launch
from plyground_server.launch.trust import Trust, require_sandbox
from plyground_server.referee.clock import RefereeClock
from plyground_server.referee.session import LaunchedSession, ProcessConfig
from plyground_server.settings import Capacity
from plyground_server.store import agents
from plyground_server.store.threads import Store

log = logging.getLogger(__name__)


class Programs:
    def __init__(self, store: Store, trust: Trust, capacity: Capacity) -> None:
        self.trust = trust
        self._store = store
        self._capacity = capacity
        self._admitted: dict[Version, Program] = {}  # Without their files, to save memory.

    async def admit(self, versions: Iterable[Version]) -> None:
        """Refuse any version whose program cannot be run here. Call this before they play."""
        unsigned = []
        for version in versions:
            if version.is_local and await self._store.read(self._admit, version):
                unsigned.append(version.agent)
        if unsigned and self.trust.sandbox is None:
            log.warning(
                "Code that another user or Plyground 0.1.0 stored runs in the sandbox: %s.",
                brief(", ".join(unsigned), 200),
            )

    async def admit_unstored(self, version: Version, program: Program) -> None:
        """Admit a version of a trial. Its id is negative, and its files stay in memory."""
        self._admitted[version] = await asyncio.to_thread(self._checked, version, program)

    def forget(self, version: Version) -> None:
        del self._admitted[version]

    def new_session(
        self, version: Version, clock: RefereeClock, config: ProcessConfig
    ) -> LaunchedSession:
        program = self._admitted[version]
        return LaunchedSession(version, clock, self._capacity.slots, program, config)

    async def launch_for(self, session: LaunchedSession, token: str) -> Launch:
        version, program = session.version, session.program
        if version.id > 0:
            stored = await self._store.read(agents.load_program, version)
            program = await asyncio.to_thread(self.trust.applied, version.agent, stored)
        memory, has_cpu_limit, game = session.config
        return Launch(
            program,
            token,
            memory,
            has_cpu_limit,
            rules_files(game) if game else {},
            game.spec if game else "",
            session.has_process_per_match,
            {name: os.environ[name] for name in program.passed_names},
            self.trust.private,
        )

    def _admit(self, session: Session, version: Version) -> bool:
        """Return True if the program is sandboxed only because this user did not store it."""
        stored = agents.load_program(session, version)
        program = self._checked(version, stored)
        self._admitted[version] = replace(program, snapshot=b"")
        return program.is_sandboxed and not stored.is_sandboxed

    def _checked(self, version: Version, stored: Program) -> Program:
        program = self.trust.applied(version.agent, stored)
        if program.is_sandboxed and not self._capacity.ray:  # Each node checks for itself.
            require_sandbox()
        if changed := changed_pin(program.pinned):
            raise Refusal(f"{changed}.")
        return program
