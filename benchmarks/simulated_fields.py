"""Simulated fields of known strength, played through the real schedules and the real fit."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from plyground_games import Traits
from plyground_games.outcomes import Outcome
from plyground_server.identity import Version
from plyground_server.ratings.elo import fit_ratings
from plyground_server.ratings.evidence import evidence_of
from plyground_server.ratings.scale import AVERAGE_ELO, ELO_PER_LOGIT, Method
from plyground_server.ratings.totals import Rotation
from plyground_server.records import Fixture, Progress, StoredResult
from plyground_server.schedule.base import Schedule, rotated
from plyground_server.schedule.kinds import new_schedule
from plyground_server.settings import TournamentSettings

_TRAITS = Traits(max_moves=1)
_WINS = [Outcome.of(_TRAITS, utilities) for utilities in [(-1, 1), (1, -1)]]
_FIRST_MOVE = 30  # Its worth in Elo.
_AT_ONCE = 8  # Matches in play, whose results the schedule does not yet know.


class Quality(NamedTuple):
    matches_each: float
    place_error: float  # The mean distance from an agent's true place.
    coverage: float  # Of the Elo intervals.
    place_coverage: float  # Of the intervals of places.
    names_the_best: float


class Field:
    """Agents whose strengths are normal, with `spread` Elo as their standard deviation."""

    def __init__(self, size: int, spread: float, seed: int) -> None:
        self._seed, self._rng = seed, np.random.default_rng(seed)
        self.strengths = self._rng.normal(0, spread, size)
        self.versions = [Version(id, f"agent {id}", "1") for id in range(1, size + 1)]

    def play(self, fixture: Fixture) -> StoredResult:
        first, second = (self.strengths[id - 1] for id in fixture.lineup)
        chance = 1 / (1 + np.exp((second - first - _FIRST_MOVE) / ELO_PER_LOGIT))
        return StoredResult(fixture, _WINS[int(self._rng.random() < chance)])

    def schedule(self, **options: Any) -> Schedule:
        settings = TournamentSettings.of(game="coins", schedule="ladder", **options)
        schedule = new_schedule(settings, _TRAITS, seed=self._seed)
        schedule.restore(Progress(self.versions))
        return schedule

    def ladder(self, **options: Any) -> Quality:
        schedule = self.schedule(**options)
        everyone, in_play, results = set(self.versions), deque[Fixture](), []
        while (fixture := schedule.take(everyone)) or in_play:
            in_play += [fixture] if fixture else []
            if not fixture or len(in_play) == _AT_ONCE:
                results.append(self.play(in_play.popleft()))
                schedule.note_result(results[-1])
        return self._quality(results, Method(estimates_spread=True))

    def at_random(self, matches_each: float) -> Quality:
        """Part of a round robin: pairs in a random order, evenly shared and with no rematch.

        It is fitted as a ladder is, so that only the pairing differs.
        """
        pairs = list(self._round_robin(round(matches_each * len(self.versions) / 4)))
        fixtures = (Fixture(n, each) for n, pair in enumerate(pairs) for each in rotated(pair))
        return self._quality(map(self.play, fixtures), Method(estimates_spread=True))

    def _round_robin(self, pairs: int) -> Iterator[tuple[Version, ...]]:
        fixed, *moving = self.versions
        half = len(self.versions) // 2
        for number in range(pairs):
            turn, place = divmod(number, half)
            turn %= len(moving)
            order = [fixed, *moving[turn:], *moving[:turn]]
            yield order[place], order[-1 - place]

    def _quality(self, results: Iterable[StoredResult], method: Method) -> Quality:
        rotations = defaultdict(list)
        for fixture, outcome, _ in results:
            match = (fixture.lineup, outcome.places, outcome.utilities)
            rotations[fixture.round, frozenset(fixture.lineup)].append(match)
        field = {version.id: version.agent for version in self.versions}
        totals = Counter(map(Rotation.of, rotations.values()))
        fitted = fit_ratings(field, evidence_of(list(field), 2, totals, Counter()), method)
        ratings = [fitted.by_version[id] for id in field]

        # The scale is fixed by the mean of the ratings that are not bounds.
        is_settled = np.array([not rating.is_bound for rating in ratings])
        truth = AVERAGE_ELO + self.strengths - self.strengths[is_settled].mean()
        true_places = 1 + np.argsort(np.argsort(-truth))
        places = 1 + np.argsort(np.argsort([-rating.elo for rating in ratings]))
        covered = [r.low <= elo <= r.high for r, elo in zip(ratings, truth, strict=True)]
        placed = [
            (rating.best_place or 0) <= place <= (rating.worst_place or 0)
            for rating, place in zip(ratings, true_places, strict=True)
        ]
        return Quality(
            2 * fitted.matches / len(field),
            float(np.abs(places - true_places).mean()),
            float(np.mean(covered)),
            float(np.mean(placed)),
            float(places[truth.argmax()] == 1),
        )


def mean_of(qualities: Iterable[Quality]) -> Quality:
    return Quality(*np.mean(list(qualities), axis=0).tolist())
