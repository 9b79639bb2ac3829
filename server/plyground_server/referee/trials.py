"""Plays trial matches, to check code. Neither the code nor the matches are stored or shown."""

import contextlib
import itertools
from collections.abc import AsyncIterator, Callable

from plyground_server.fields import for_one_round
from plyground_server.identity import LaunchableCode, Version
from plyground_server.records import Attempt, Fixture, Progress, State
from plyground_server.referee.clock import RefereeClock
from plyground_server.referee.dispatcher import Dispatcher
from plyground_server.referee.programs import Programs
from plyground_server.referee.registry import SessionRegistry
from plyground_server.referee.tournament import TRIAL_ID, Tournament
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store.tournaments import SavedTournament


class Trials:
    """A trial does not wait for a core, so the caller must limit how many it plays at once."""

    def __init__(
        self,
        programs: Programs,
        sessions: SessionRegistry,
        dispatcher: Dispatcher,
        clock: RefereeClock,
        wake: Callable[[], None],
    ) -> None:
        self._programs = programs
        self._sessions = sessions
        self._dispatcher = dispatcher
        self._clock = clock
        self._wake = wake
        self._version_ids = itertools.count(-1, -1)

    @contextlib.asynccontextmanager
    async def version_of(self, name: str, code: LaunchableCode) -> AsyncIterator[Version]:
        """Yield a version that can play trials until the block ends."""
        id = next(self._version_ids)
        version = Version(id, name, code.label, (), code.has_fixed_budget, code.max_seats)
        await self._programs.admit_unstored(version, code.program)
        try:
            yield version
        finally:
            self._sessions.forget(version)
            self._programs.forget(version)

    async def play(self, settings: TournamentSettings, fixture: Fixture, seed: Seed) -> Attempt:
        """Return the last attempt at the fixture, which is void only if they all were."""
        field = Progress(list(dict.fromkeys(fixture.seated)))
        saved = SavedTournament(
            TRIAL_ID, for_one_round(settings), seed, State.RUNNING, False, field
        )
        trial = Tournament(saved, self._clock, is_new=True)
        trial.play_only(fixture)
        self._dispatcher.trials.append(trial)
        self._wake()
        try:
            await trial.ended.wait()
        finally:
            self._dispatcher.trials.remove(trial)
        assert trial.last_attempt
        return trial.last_attempt
