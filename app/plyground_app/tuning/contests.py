"""Plays two candidates against each other, in trial matches, which the referee does not store."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from plyground_app.hosting.confinement import Confinement
from plyground_app.hosting.entrants import signed_code
from plyground_app.tournaments.incidents import Incidents
from plyground_app.tournaments.plan import Plan
from plyground_app.tuning.subject import Launched
from plyground_common.errors import HostError
from plyground_games import Mover, load_game
from plyground_games.outcomes import Outcome, Void
from plyground_server.host import Host
from plyground_server.identity import Version
from plyground_server.records import Attempt, Fixture, RankBy
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings


@dataclass(frozen=True)
class Contest:
    lead: float  # How much better the first candidate did, from −1 to 1.
    matches: int
    distinct_matches: int
    forfeits: int
    has_failed: bool  # True if every match was forfeited, and each candidate forfeited some.
    incidents: list[str]


class Contests:
    """As in a comparison, the first candidate takes each seat in turn, and the second the rest."""

    def __init__(self, host: Host, plan: Plan, confinement: Confinement) -> None:
        self._host, self._confinement = host, confinement
        self._settings = replace(plan.tournament, test=None)
        self._seed = Seed.from_text(plan.seed)
        self._traits = load_game(plan.tournament.game).traits
        capacity = plan.capacity
        self._at_once = max(1, capacity.launched_matches // capacity.cores_for(self._traits))

    async def play(self, candidates: Sequence[tuple[str, Launched]], rounds: range) -> Contest:
        """Play a rotation for each round. Incidents call each candidate by the text beside it."""
        trials = self._host.referee.trials
        codes = [await signed_code(self._host, spec, self._confinement) for _, spec in candidates]
        async with (
            trials.version_of("first candidate", codes[0]) as first,
            trials.version_of("second candidate", codes[1]) as second,
        ):
            seats = self._traits.all_seats
            fixtures = [
                Fixture(round, tuple(first if each is seat else second for each in seats))
                for round in rounds
                for seat in seats
            ]
            attempts = await self._play_all(fixtures)
        return self._summary(attempts, {first: candidates[0][0], second: candidates[1][0]})

    async def _play_all(self, fixtures: Sequence[Fixture]) -> list[Attempt]:
        attempts: list[Attempt] = []

        async def play_from(waiting: Iterator[Fixture]) -> None:
            for fixture in waiting:
                settings = self._settings_for(fixture.round)
                attempt = await self._host.referee.trials.play(settings, fixture, self._seed)
                attempts.append(attempt)
                if isinstance(attempt.ending, Void):
                    return

        shared = iter(fixtures)
        async with asyncio.TaskGroup() as players:
            for _ in range(min(self._at_once, len(fixtures))):
                players.create_task(play_from(shared))
        return attempts

    def _settings_for(self, round: int) -> TournamentSettings:
        """A trial is given only its own opening, since it would shuffle a whole book."""
        if not (book := self._settings.openings):
            return self._settings
        return replace(self._settings, openings=[book[round % len(book)]])

    def _summary(self, attempts: Sequence[Attempt], names: Mapping[Version, str]) -> Contest:
        first = next(iter(names))
        incidents, leads, at_fault = Incidents(), [], []
        for attempt in attempts:
            if isinstance(attempt.ending, Void):
                raise HostError(f"A match could not be played. {attempt.ending.cause}")
            seated = attempt.fixture.seated
            leads.append(self._lead(attempt.ending, Mover(seated.index(first))))
            at_fault.append({seated[seat] for seat in attempt.ending.forfeiters})
            renamed = tuple(Version(each.id, names[each], each.label) for each in seated)
            incidents.note(replace(attempt, fixture=attempt.fixture._replace(seated=renamed)))
        distinct = {(a.fixture.lineup, *(move.text for move in a.moves)) for a in attempts}
        return Contest(
            lead=fmean(leads),
            matches=len(attempts),
            distinct_matches=len(distinct),
            forfeits=sum(map(bool, at_fault)),
            has_failed=all(at_fault) and set().union(*at_fault) == names.keys(),
            incidents=[incident.sentence for incident in incidents.summary()],
        )

    def _lead(self, outcome: Outcome, seat: Mover) -> float:
        """A seat's lead over the others. A forfeit goes by places, so it always loses."""
        others = list(outcome.seats)
        own = others.pop(seat)
        if self._settings.rank_by is RankBy.UTILITY and not outcome.forfeiters:
            span = self._traits.max_utility - self._traits.min_utility or 1
            return fmean(own.utility - other.utility for other in others) / span
        return fmean((own.place < other.place) - (own.place > other.place) for other in others)
