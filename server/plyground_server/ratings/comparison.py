"""Is one version stronger than another? A sequential test that takes whole rotations, in order."""

import enum
import math
from collections import Counter
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from plyground_games import Mover, Traits
from plyground_games.outcomes import Outcome, Result
from plyground_server.ratings.scale import ELO_PER_LOGIT
from plyground_server.ratings.sprt import SCORES, expected_score, log_likelihood_ratio
from plyground_server.ratings.totals import Record
from plyground_server.records import RankBy
from plyground_server.settings import Hypotheses

STALE_ROUNDS = 30  # The test gives up after this many rounds in a row that only repeat matches.
_TWO_SEATS = Traits(max_moves=1)
# A test stops when luck has run one way, so the usual 1.96 would cover the truth too seldom.
_Z_AFTER_STOPPING = 2.6


class Verdict(enum.StrEnum):
    STRONGER = "stronger"
    NOT_STRONGER = "not_stronger"
    INCONCLUSIVE = "inconclusive"


class ComparedMatch(NamedTuple):
    """One match of a rotation. The baseline has every seat but one."""

    round: int
    seat: Mover  # Of the version under test.
    outcome: Outcome
    fingerprint: int


class Comparison:
    """The state of a sequential test.

    Rotations are counted in round order, since short matches finish first and may favour one side.
    Each has a score from 0 to 1. By Elo, that is the share of the points against the other seats.
    By utility, it is the lead in mean utility, scaled so that the greatest possible lead is 1.
    """

    def __init__(
        self, hypotheses: Hypotheses, traits: Traits = _TWO_SEATS, rank_by: RankBy | None = None
    ) -> None:
        self.hypotheses = hypotheses
        self.seats = traits.seats
        self.rank_by = rank_by or RankBy.ELO
        self.verdict = Verdict.INCONCLUSIVE
        self.ratio = 0.0  # The log of the likelihood ratio.
        self.forfeits = 0
        self._utility_range = traits.max_utility - traits.min_utility or 1
        self._own, self._baseline = (_Earnings(traits.min_utility) for _ in range(2))
        # How many rotations had each score.
        self._scores = {way: Counter[float](dict.fromkeys(SCORES, 0)) for way in RankBy}
        self._endings: Counter[str] = Counter()
        self._fingerprints: set[int] = set()
        self._waiting: dict[int, list[ComparedMatch]] = {}
        self._round = self._last_new_round = 0

    @property
    def matches(self) -> int:
        return self._endings.total()

    @property
    def distinct_matches(self) -> int:
        return len(self._fingerprints)

    @property
    def record(self) -> Record:
        return Record(self._endings["won"], self._endings["drawn"], self._endings["lost"])

    @property
    def pairs(self) -> list[int]:
        """How many pairs had each of the five scores. Empty with more than two seats."""
        return [self._scores[RankBy.ELO][score] for score in SCORES if self.seats == 2]

    @property
    def is_stale(self) -> bool:
        return self._round - self._last_new_round >= STALE_ROUNDS

    @property
    def is_over(self) -> bool:
        return self.verdict is not Verdict.INCONCLUSIVE or self.is_stale

    def add(self, match: ComparedMatch) -> None:
        self._waiting.setdefault(match.round, []).append(match)
        while not self.is_over and len(self._waiting.get(self._round + 1, ())) == self.seats:
            self._round += 1
            rotation = self._waiting.pop(self._round)
            if all(match.outcome.result is not Result.BOTH_FORFEIT for match in rotation):
                self._count(rotation)

    def elo(self) -> tuple[float, float, float]:
        """The difference in Elo, and the ends of its 95% interval.

        As in a leaderboard, one imagined draw keeps it finite.
        """
        counts = self._distinct(RankBy.ELO)
        mean, distinct_mean = _mean(self._scores[RankBy.ELO]), _mean(counts)
        margin = ELO_PER_LOGIT * _margin(counts) / (distinct_mean * (1 - distinct_mean))
        elo, centre = (ELO_PER_LOGIT * math.log(m / (1 - m)) for m in (mean, distinct_mean))
        return elo, min(elo, centre) - margin, max(elo, centre) + margin

    def utility(self) -> tuple[float, float, float]:
        """The difference in mean utility, and the ends of its 95% interval."""
        counts = self._scores[RankBy.UTILITY]
        mean = fmean(counts, counts.values()) if counts.total() else 0.5
        margin = _margin(self._distinct(RankBy.UTILITY))
        low, high = max(mean - margin, 0), min(mean + margin, 1)
        return self._lead_at(mean), self._lead_at(low), self._lead_at(high)

    def utility_of(self, elo: float) -> float:
        """The difference in mean utility that a hypothesis stands for."""
        return self._lead_at(expected_score(elo))

    def _lead_at(self, score: float) -> float:
        return (2 * score - 1) * self._utility_range

    def _count(self, rotation: list[ComparedMatch]) -> None:
        self._endings.update(match.outcome.ending_for(match.seat) for match in rotation)
        self.forfeits += sum(bool(match.outcome.at_fault) for match in rotation)
        self._scores[RankBy.ELO][_share_of_points(rotation)] += 1
        self._scores[RankBy.UTILITY][self._score_by_utility(rotation)] += 1
        if new := {match.fingerprint for match in rotation} - self._fingerprints:
            self._fingerprints |= new
            self._last_new_round = self._round

        test, counts = self.hypotheses, self._distinct(self.rank_by)
        self.ratio = log_likelihood_ratio(
            [*counts.values()], test.elo0, test.elo1, normalized=test.normalized, scores=[*counts]
        )
        lower, upper = test.stops
        if not lower < self.ratio < upper:
            self.verdict = Verdict.STRONGER if self.ratio > 0 else Verdict.NOT_STRONGER

    def _score_by_utility(self, rotation: list[ComparedMatch]) -> float:
        own, others = [], []
        for match in sorted(rotation, key=lambda match: match.seat):
            utilities = list(match.outcome.counted_utilities)
            own.append(utilities.pop(match.seat))
            others += utilities
        lead = self._own.add(own) - self._baseline.add(others)
        return min(max(0.5 + lead / self._utility_range / 2, 0), 1)

    def _distinct(self, way: RankBy) -> dict[float, float]:
        """The counts of scores, scaled down as if only the distinct matches had been played."""
        distinct, matches = self.distinct_matches, self.matches or 1
        return {score: count * distinct / matches for score, count in self._scores[way].items()}


class _Earnings:
    """Adds up a side's utilities. One that a forfeit left uncounted is worth the side's mean."""

    def __init__(self, lowest: float) -> None:
        self._mean = lowest  # Until a utility has counted.
        self._counted = 0

    def add(self, utilities: list[float | None]) -> float:
        """Take a rotation's utilities, and return their mean."""
        for utility in utilities:
            if utility is not None:
                self._counted += 1
                self._mean += (utility - self._mean) / self._counted
        return fmean(self._mean if utility is None else utility for utility in utilities)


def _share_of_points(rotation: list[ComparedMatch]) -> float:
    points = []
    for match in rotation:
        others = list(match.outcome.places)
        own = others.pop(match.seat)
        points += [0.5 if own == other else float(own < other) for other in others]
    return fmean(points)


def _mean(counts: Mapping[float, float]) -> float:
    points = sum(count * score for score, count in counts.items())
    return (points + 0.25) / (sum(counts.values()) + 0.5)


def _margin(counts: Mapping[float, float]) -> float:
    """Half of the mean score's 95% interval. As in a leaderboard, the variance has a floor."""
    mean = _mean(counts)
    squares = sum(count * (score - mean) ** 2 for score, count in counts.items())
    return _Z_AFTER_STOPPING * math.sqrt(squares + 1 / 8) / (sum(counts.values()) + 0.5)
