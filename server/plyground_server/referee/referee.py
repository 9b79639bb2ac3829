"""Runs tournaments: admits agents, starts matches as they become playable, and takes orders."""

import asyncio
import contextlib
import logging
from collections import OrderedDict
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from plyground_common.errors import OverLimit, Refusal, Taken, WrongState
from plyground_games import Game
from plyground_games.own_games import differing
from plyground_server.identity import Version
from plyground_server.launch.machine import Machine
from plyground_server.launch.trust import Trust
from plyground_server.records import Attempt, Fixture, MatchSnapshot, State
from plyground_server.referee.floor import Floor
from plyground_server.referee.programs import Programs
from plyground_server.referee.pulse import Pulse
from plyground_server.referee.rater import Rater
from plyground_server.referee.roster import Roster
from plyground_server.referee.tournament import Tournament
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import Capacity, TournamentSettings, check_field
from plyground_server.store import agents, tournaments
from plyground_server.store.threads import Store
from plyground_server.tasks import Tasks

log = logging.getLogger(__name__)

_HURRIED_FAREWELL_SECONDS = 0.2
_TICK_SECONDS = 0.5  # Absences run out with no event to mark it.


class Referee:
    def __init__(
        self,
        store: Store,
        tasks: Tasks,
        machine: Machine,
        capacity: Capacity,
        trust: Trust,
        last_id: int,
    ) -> None:
        self.store = store
        self.tournaments: OrderedDict[int, Tournament] = OrderedDict()  # Those that are not over.
        self.listeners: list[Callable[[Attempt], None]] = []  # Told of each stored attempt.
        self.pulse = Pulse()
        self.programs = Programs(store, trust, capacity)
        self.roster = Roster(self.programs, tasks, self.pulse, machine, capacity)

        self.awaited_games: list[Game[Any]] = []  # Of tournaments that wait for their agents.
        self.is_stopping = False
        self._tasks, self._capacity = tasks, capacity
        self._admitted: dict[str, Version] = {}  # Each remote agent's current version.
        self.floor = Floor(store, tasks, self.roster, capacity, last_id, self._note_stored)
        self.pulse.listeners.append(self.floor.note_beat)
        self.rater = Rater(store)
        self._fields = asyncio.Lock()  # Held while a tournament's field changes.
        self._has_news = asyncio.Event()
        self._dispatcher = tasks.start(self._dispatch())
        tasks.start(self.floor.store_endings())
        tasks.start(self.rater.run())
        tasks.start(self.pulse.run())
        tasks.start(store.keep_claim())

    async def create(
        self,
        settings: TournamentSettings,
        field: Sequence[Version],
        seed: Seed,
        references: Sequence[Version] = (),
    ) -> Tournament:
        """With references, the field plays those and nobody else."""
        check_field(settings, list(map(str, field)), list(map(str, references)))
        self._capacity.check_for(settings)
        _check_games(settings, [*field, *references])
        await self.programs.admit([*field, *references])
        async with self._fields:
            saved = await self.store.write(tournaments.create, settings, seed, field, references)
            return await self._take_up(Tournament(saved, self.pulse, is_new=True))

    async def create_match(
        self,
        settings: TournamentSettings,
        fixture: Fixture,
        seed: Seed,
        references: Sequence[Version] = (),
    ) -> Tournament:
        """A tournament of one fixture."""
        await self.programs.admit(fixture[1:])
        field = [version for version in fixture[1:] if version not in references]
        saved = await self.store.write(tournaments.create, settings, seed, field, references)
        tournament = Tournament(saved, self.pulse, is_new=True)
        tournament.play_only(fixture)
        return await self._take_up(tournament)

    async def take_up(self, tournament_id: int) -> Tournament:
        """Goes on with a stored tournament."""
        async with self._fields:
            saved = await self.store.read(tournaments.load, tournament_id)
            await self.programs.admit(saved.field)
            return await self._take_up(Tournament(saved, self.pulse, is_new=False))

    def check_remote_name(self, name: str) -> None:
        for tournament in self.tournaments.values():
            if tournament.takes_latecomers and any(
                v.is_local for v in tournament.versions_of(name)
            ):
                raise Taken(f"This referee runs an agent called {name!r}. Choose another name.")

    def check_rules(self, name: str, games: Sequence[str], copies: Sequence[str]) -> None:
        """`copies` are the agent's rules, each as NAME@HASH."""
        ahead = [
            t.game for t in self.tournaments.values() if t.takes_latecomers or t.versions_of(name)
        ]
        for game in [*ahead, *self.awaited_games]:
            theirs = [c.partition("@")[2] for c in copies if c.startswith(f"{game.name}@")]
            is_played = game.rules_hash and (not games or game.name in games)
            if is_played and theirs and game.rules_hash not in theirs:
                raise WrongState(differing(game.name, theirs[0][:64], game.rules_hash))

    async def admit(self, name: str, label: str, games: Sequence[str]) -> Version:
        """Makes a remote agent's version current, and enters it in every open tournament."""
        known = self._admitted.get(name)
        is_same = known and (known.label, known.games) == (label, tuple(games))
        if known and is_same and not any(t.would_admit(known) for t in self.tournaments.values()):
            return known  # Coming back to a match must not wait for the database.
        with self.roster.arriving(name):
            async with self._fields:
                self.check_remote_name(name)
                version = await self.store.write(agents.use_version, name, label, games)
                self._admitted[name] = version
                for tournament in list(self.tournaments.values()):
                    await self._enter(tournament, [version])
                    tournament.warn_if_unexpected(version)
        return version

    async def enter(self, tournament: Tournament, versions: Sequence[Version]) -> None:
        await self.programs.admit(versions)
        async with self._fields:
            await self._enter(tournament, versions)
        self.wake()

    async def retire_agent(self, name: str) -> list[int]:
        """Returns the ids of the tournaments that it was in."""
        async with self._fields:
            places = [(t, v) for t in self.tournaments.values() for v in t.versions_of(name)]
            for tournament, version in places:
                await self._retire(tournament, version)
        self.wake()
        return sorted({tournament.id for tournament, _ in places})

    def live_matches(self, limit: int) -> list[MatchSnapshot]:
        """Return the oldest matches in play, without their moves."""
        matches = islice(self.floor.tables.values(), limit)
        return [match.snapshot(with_moves=False) for match in matches]

    def live_match(self, match_id: int) -> MatchSnapshot | None:
        match = self.floor.tables.get(match_id)
        return match.snapshot(with_moves=True) if match else None

    def wake(self) -> None:
        """A match may have become playable."""
        self._has_news.set()

    async def pause(self, tournament_id: int) -> None:
        await self._change(await self._live(tournament_id), State.PAUSED, "Paused")

    async def resume(self, tournament_id: int) -> None:
        tournament = await self._live(tournament_id)
        tournament.running_since = self.pulse.now()  # Nobody had to be here during the pause.
        await self._change(tournament, State.RUNNING, "Resumed")

    async def close(self, tournament_id: int) -> None:
        tournament = await self._live(tournament_id)
        if not tournament.settings.open:
            raise WrongState(f"Tournament {tournament_id} is not open. To end it early, cancel it.")
        tournament.closed = True
        await self._change(tournament, tournament.state, "Closed")

    async def cancel(self, tournament_id: int) -> None:
        tournament = await self._live(tournament_id)
        self._end(tournament, State.CANCELLED)
        await tournament.ended.wait()

    async def stop(self) -> None:
        """Voids the matches in play, so that the stop costs nobody anything."""
        self.is_stopping = True
        self._dispatcher.cancel()
        if self.tournaments:
            self.roster.launcher.farewell_seconds = _HURRIED_FAREWELL_SECONDS
            log.info("Stopping. Matches to be played again: %d.", len(self.floor.tables))
        await self.floor.clear("The referee stopped.")

    async def _take_up(self, tournament: Tournament) -> Tournament:
        self.tournaments[tournament.id] = tournament
        verb = "Started" if tournament.is_new else "Took up"
        log.info("%s tournament %d (%.60s).", verb, tournament.id, tournament.settings.game)
        with contextlib.suppress(OverLimit):
            for version in self.roster.remote_versions():
                if tournament.takes_latecomers and not tournament.versions_of(version.agent):
                    await self._enter(tournament, [version])
        self.wake()
        return tournament

    async def _enter(self, tournament: Tournament, versions: Sequence[Version]) -> None:
        """Each takes the place of any version of its agent that is not among them."""
        for version in filter(tournament.would_admit, versions):
            await self.store.read(tournaments.check_room, tournament.id, version)
            for earlier in set(tournament.versions_of(version.agent)) - set(versions):
                await self._retire(tournament, earlier)
            standing = await self.store.write(tournaments.enter, tournament.id, version)
            tournament.enter(version, *standing)
            log.info("%s entered tournament %d.", version, tournament.id)

    async def _retire(self, tournament: Tournament, version: Version) -> None:
        tournament.retire(version)
        await self.store.write(tournaments.retire, tournament.id, version)

    async def _live(self, tournament_id: int) -> Tournament:
        if not tournament_id:
            raise Refusal("Give the tournament's id.")
        if tournament := self.tournaments.get(tournament_id):
            return tournament
        await self.store.read(tournaments.find, tournament_id)
        raise WrongState(f"Tournament {tournament_id} is not being played here: it may be over.")

    async def _change(self, tournament: Tournament, state: State, verb: str) -> None:
        tournament.state = state
        await self.store.write(tournaments.set_state, tournament.id, state, tournament.closed)
        log.info("%s tournament %d.", verb, tournament.id)
        self.wake()

    def _end(self, tournament: Tournament, state: State) -> None:
        async def wind_up() -> None:
            await self.floor.clear("The tournament was cancelled.", tournament)
            await self.rater.catch_up()  # Whoever sees that it is over sees the final ratings.
            await self._change(tournament, state, state.capitalize())
            tournament.ended.set()

        tournament.state = state
        del self.tournaments[tournament.id]
        self._tasks.start(wind_up())

    async def _dispatch(self) -> None:
        while True:
            self._has_news.clear()
            self.floor.start_matches(self.tournaments)
            for tournament in list(self.tournaments.values()):
                if tournament.is_complete(self.roster.absent_since):
                    self._end(tournament, State.FINISHED)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_TICK_SECONDS):
                    await self._has_news.wait()

    def _note_stored(self, attempt: Attempt) -> None:
        for listener in self.listeners:
            listener(attempt)
        self.wake()


def _check_games(settings: TournamentSettings, field: Sequence[Version]) -> None:
    for version in field:
        if not version.plays(settings.game.partition(":")[0]):
            plays = ", ".join(version.games)
            raise Refusal(f"{version.agent} plays {plays}, and not {settings.game}.")
