"""Runs tournaments: admits agents, starts matches, and carries out the admin's commands."""

import asyncio
import contextlib
import logging
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from plyground_common.errors import Denied, OverLimit, Refusal, Taken, WrongState
from plyground_games import Game
from plyground_server.fields import (
    check_copies,
    check_field,
    check_games,
    check_plays,
    check_references,
    fitted_to,
)
from plyground_server.identity import Version, normalized_name
from plyground_server.launch.machine import Machine
from plyground_server.launch.trust import Trust
from plyground_server.records import Fixture, ScheduleKind, State
from plyground_server.referee.clock import RefereeClock
from plyground_server.referee.dispatcher import Dispatcher
from plyground_server.referee.programs import Programs
from plyground_server.referee.rater import Rater
from plyground_server.referee.registry import SessionRegistry
from plyground_server.referee.tournament import Tournament
from plyground_server.referee.trials import Trials
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Capacity, TournamentSettings
from plyground_server.store import agents, tournaments
from plyground_server.store.threads import Store
from plyground_server.tasks import Tasks

log = logging.getLogger(__name__)

_EXIT_SECONDS_WHEN_STOPPING = 0.2
_TICK_SECONDS = 0.5  # No event marks the moment at which an agent has been absent too long.


class Referee:
    def __init__(
        self,
        store: Store,
        tasks: Tasks,
        clock: RefereeClock,
        machine: Machine,
        capacity: Capacity,
        trust: Trust,
        last_id: int,
    ) -> None:
        self.store = store
        self.tournaments: OrderedDict[int, Tournament] = OrderedDict()  # The unfinished ones.
        self.clock = clock
        self.programs = Programs(store, trust, capacity)
        self.sessions = SessionRegistry(self.programs, tasks, clock, machine, capacity)

        self.awaited_games: list[Game[Any]] = []  # Of tournaments that wait for their agents.
        self.awaited_agents: list[str] = []  # The names that must connect before those start.
        self.is_stopping = False
        self._tasks = tasks
        self._capacity = capacity
        self._admitted: dict[str, Version] = {}  # Each remote agent's current version.
        self.dispatcher = Dispatcher(store, tasks, self.sessions, capacity, last_id, self.wake)
        self.trials = Trials(self.programs, self.sessions, self.dispatcher, clock, self.wake)
        self.listeners = self.dispatcher.listeners  # Called with each stored attempt.
        self.clock.listeners.append(lambda _: self.dispatcher.poll_cpu_waits())
        self.rater = Rater(store, clock)
        self._field_lock = asyncio.Lock()  # Held while a tournament's field changes.
        self._wakeup = asyncio.Event()
        self._dispatching = tasks.start(self._dispatch())
        tasks.start(self.dispatcher.recorder.run())
        tasks.start(self.rater.run())
        tasks.start(self.clock.run())
        tasks.start(store.keep_claim())

    async def create(
        self,
        settings: TournamentSettings,
        field: Sequence[Version],
        seed: Seed,
        references: Sequence[Version] = (),
        challenger: str = "",
    ) -> Tournament:
        """Start a tournament. If there are references, the field plays only against them."""
        check_field(settings, list(map(str, field)), list(map(str, references)))
        settings = fitted_to(settings, len(field))
        self._capacity.check_for(settings)
        check_games(settings, [*field, *references])
        check_references(settings, references)
        await self.programs.admit([*field, *references])
        async with self._field_lock:
            saved = await self.store.write(
                tournaments.create, settings, seed, field, references, challenger
            )
            return await self._add(Tournament(saved, self.clock, is_new=True))

    async def create_match(
        self,
        settings: TournamentSettings,
        fixture: Fixture,
        seed: Seed,
        references: Sequence[Version] = (),
    ) -> Tournament:
        """Start a tournament that has just one fixture."""
        check_games(settings, fixture.seated)
        settings = replace(
            settings, schedule=ScheduleKind.ROUND_ROBIN, time_budget=None, focus=None
        )
        await self.programs.admit(fixture.seated)
        field = [v for v in dict.fromkeys(fixture.seated) if v not in references]
        saved = await self.store.write(tournaments.create, settings, seed, field, references)
        tournament = Tournament(saved, self.clock, is_new=True)
        tournament.play_only(fixture)
        return await self._add(tournament)

    async def restore(self, tournament_id: int) -> Tournament:
        """Load a stored tournament, and continue it."""
        async with self._field_lock:
            saved = await self.store.read(tournaments.load, tournament_id)
            await self.programs.admit(saved.progress.field)
            return await self._add(Tournament(saved, self.clock, is_new=False))

    def check_remote_name(self, name: str) -> None:
        for tournament in self.tournaments.values():
            is_launched = any(version.is_local for version in tournament.versions_of(name))
            if not (tournament.takes_latecomers and is_launched):
                continue
            if name in self.dispatcher.cores.teams:
                raise Taken(f"{name!r} is a team that plays its upload, so it cannot connect.")
            raise Taken(f"This referee runs an agent called {name!r}. Choose another name.")

    def check_rules(self, name: str, games: Sequence[str], copies: Sequence[str]) -> None:
        """Refuse an agent whose `copies` of rules, each NAME@HASH, differ from a tournament's."""
        upcoming = [
            t.game for t in self.tournaments.values() if t.takes_latecomers or t.versions_of(name)
        ]
        for game in [*upcoming, *self.awaited_games]:
            check_copies(game, games, copies)

    async def admit(self, name: str, label: str, games: Sequence[str], max_seats: int) -> Version:
        """Make a remote agent's version current, and enter it in every open tournament."""
        if name in self.awaited_agents:  # Once admitted, it would stop the whole tournament.
            for game in self.awaited_games:
                check_plays(game, Version(0, name, label, games=tuple(games), max_seats=max_seats))
        known = self._admitted.get(name)
        said = (label, tuple(games), max_seats)
        is_same = known and (known.label, known.games, known.max_seats) == said
        if known and is_same and not any(t.would_admit(known) for t in self.tournaments.values()):
            return known  # Coming back to a match must not wait for the database.
        with self.sessions.admitting(name):
            async with self._field_lock:
                self.check_remote_name(name)
                version = await self.store.write(agents.use_version, name, *said)
                self._admitted[name] = version
                for tournament in list(self.tournaments.values()):
                    await self._enter(tournament, [version])
                    tournament.warn_if_unexpected(version)
        return version

    async def enter(self, tournament: Tournament, versions: Sequence[Version]) -> None:
        await self.programs.admit(versions)
        async with self._field_lock:
            await self.store.read(agents.check_not_withdrawn, [v.agent for v in versions])
            await self._enter(tournament, versions)
        self.wake()

    async def withdraw(self, name: str) -> list[int]:
        """Withdraw an agent, and return the ids of the tournaments that it was removed from."""
        name = normalized_name(name)
        await self.store.write(agents.withdraw, name)
        async with self._field_lock:
            entries = [(t, v) for t in self.tournaments.values() for v in t.versions_of(name)]
            for tournament, version in entries:
                await self._retire(tournament, version)
        self.wake()
        self.sessions.expel(name, Denied(agents.WITHDRAWN))
        return sorted({tournament.id for tournament, _ in entries})

    def wake(self) -> None:
        """Check soon whether a match can start, or a tournament has finished."""
        self._wakeup.set()

    async def pause(self, tournament_id: int) -> None:
        tournament = await self._find_unfinished(tournament_id)
        tournament.restart_timing()
        await self._change(tournament, State.PAUSED, "Paused")

    async def resume(self, tournament_id: int) -> None:
        tournament = await self._find_unfinished(tournament_id)
        tournament.restart_timing()  # Nobody had to be here during the pause.
        await self._change(tournament, State.RUNNING, "Resumed")

    async def close(self, tournament_id: int) -> None:
        tournament = await self._find_unfinished(tournament_id)
        if not tournament.settings.open:
            raise WrongState(f"Tournament {tournament_id} is not open. To end it early, cancel it.")
        tournament.closed = True
        await self._change(tournament, tournament.state, "Closed")

    async def cancel(self, tournament_id: int) -> None:
        tournament = await self._find_unfinished(tournament_id)
        self._end(tournament, State.CANCELLED)
        await tournament.ended.wait()

    async def stop(self) -> None:
        """Void the matches in play, so that stopping costs no agent a result."""
        self.is_stopping = True
        self._dispatching.cancel()
        if self.tournaments:
            self.sessions.launcher.exit_seconds = _EXIT_SECONDS_WHEN_STOPPING
            log.info("Stopping. Matches to be played again: %d.", len(self.dispatcher.matches))
        await self.dispatcher.rules.interrupt_stuck_rules()
        await self.dispatcher.void_matches("The referee stopped.")

    async def _add(self, tournament: Tournament) -> Tournament:
        self.tournaments[tournament.id] = tournament
        verb = "Started" if tournament.is_new else "Took up"
        log.info("%s %s (%.60s).", verb, tournament, tournament.settings.game)
        with contextlib.suppress(OverLimit):
            for version in self.sessions.remote_versions():
                if tournament.takes_latecomers and not tournament.versions_of(version.agent):
                    await self._enter(tournament, [version])
                    self._tell_if_left_out(tournament, version)
        self.wake()
        return tournament

    def _tell_if_left_out(self, tournament: Tournament, version: Version) -> None:
        """End the streams of an agent that has nothing else to play, so that it hears why."""
        if reason := tournament.why_left_out(version):
            log.warning("%s", reason)
            if not any(each.versions_of(version.agent) for each in self.tournaments.values()):
                self.sessions.expel(version.agent, WrongState(reason))

    async def _enter(self, tournament: Tournament, versions: Sequence[Version]) -> None:
        """Enter the versions, and retire their agents' other versions."""
        for version in filter(tournament.would_admit, versions):
            await self.store.read(tournaments.check_room, tournament.id, version)
            for earlier in set(tournament.versions_of(version.agent)) - set(versions):
                await self._retire(tournament, earlier)
            is_reference, played = await self.store.write(tournaments.enter, tournament.id, version)
            tournament.enter(version, is_reference, played)
            log.info("%s entered tournament %d.", version, tournament.id)

    async def _retire(self, tournament: Tournament, version: Version) -> None:
        tournament.retire(version)
        await self.store.write(tournaments.retire, tournament.id, version)

    async def _find_unfinished(self, tournament_id: int) -> Tournament:
        if not tournament_id:
            raise Refusal("Give the tournament's id.")
        if tournament := self.tournaments.get(tournament_id):
            return tournament
        await self.store.read(tournaments.find, tournament_id)
        raise WrongState(f"Tournament {tournament_id} is not being played here: it may be over.")

    async def _change(self, tournament: Tournament, state: State, verb: str) -> None:
        tournament.state = state
        await self.store.write(tournaments.set_state, tournament.id, state, tournament.closed)
        log.info("%s %s.", verb, tournament)
        self.wake()

    def _end(self, tournament: Tournament, state: State) -> None:
        async def finish() -> None:
            await self.dispatcher.void_matches("The tournament was cancelled.", tournament)
            await self.rater.catch_up()  # So a finished tournament always has final ratings.
            await self._change(tournament, state, state.capitalize())
            tournament.ended.set()

        tournament.state = state
        del self.tournaments[tournament.id]
        self._tasks.start(finish())

    async def _dispatch(self) -> None:
        while True:
            self._wakeup.clear()
            self.dispatcher.start_matches(self.tournaments)
            for tournament in list(self.tournaments.values()):
                if tournament.is_complete(self.sessions.last_seen):
                    self._end(tournament, State.FINISHED)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_TICK_SECONDS):
                    await self._wakeup.wait()
