"""Is one version stronger than another? A sequential test that takes whole pairs, in order."""

import enum
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from plyground_games import Mover
from plyground_games.outcomes import Outcome, Result
from plyground_server.ratings.scale import ELO_PER_LOGIT
from plyground_server.ratings.sprt import SCORES, log_likelihood_ratio
from plyground_server.ratings.totals import Record
from plyground_server.settings import Hypotheses

STALE_PAIRS = 30  # The test gives up after this many pairs in a row that only repeat matches.
# A test stops when luck has run one way, so the usual 1.96 would cover the truth too seldom.
_Z_AFTER_STOPPING = 2.6


class Verdict(enum.StrEnum):
    STRONGER = "stronger"
    NOT_STRONGER = "not_stronger"
    INCONCLUSIVE = "inconclusive"


class ComparedMatch(NamedTuple):
    """One match of a pair."""

    round: int
    seat: Mover  # Of the version under test.
    outcome: Outcome
    fingerprint: int


class Comparison:
    """The state of a sequential test.

    Pairs are counted in round order, since short matches finish first and may favour one side.
    """

    def __init__(self, hypotheses: Hypotheses) -> None:
        self.hypotheses = hypotheses
        self.verdict = Verdict.INCONCLUSIVE
        self.ratio = 0.0  # The log of the likelihood ratio.
        self.pairs = [0] * len(SCORES)  # How many pairs had each of the five scores.
        self.forfeits = 0
        self._scores: Counter[float] = Counter()
        self._fingerprints: set[int] = set()
        self._waiting: dict[int, list[ComparedMatch]] = {}
        self._round = self._last_new_round = 0

    @property
    def matches(self) -> int:
        return self._scores.total()

    @property
    def distinct_matches(self) -> int:
        return len(self._fingerprints)

    @property
    def record(self) -> Record:
        return Record(self._scores[1], self._scores[0.5], self._scores[0])

    @property
    def is_stale(self) -> bool:
        return self._round - self._last_new_round >= STALE_PAIRS

    @property
    def is_over(self) -> bool:
        return self.verdict is not Verdict.INCONCLUSIVE or self.is_stale

    def add(self, match: ComparedMatch) -> None:
        self._waiting.setdefault(match.round, []).append(match)
        while not self.is_over and len(self._waiting.get(self._round + 1, ())) == 2:
            self._round += 1
            pair = self._waiting.pop(self._round)
            if all(match.outcome.result is not Result.BOTH_FORFEIT for match in pair):
                self._count(pair)

    def elo(self) -> tuple[float, float, float]:
        """The difference in Elo, and the ends of its 95% interval.

        As in a leaderboard, one imagined draw keeps it finite, and the variance has a floor.
        """
        counts = self._distinct_pairs()
        mean, distinct_mean = _mean(self.pairs), _mean(counts)
        squares = sum(n * (s - distinct_mean) ** 2 for n, s in zip(counts, SCORES, strict=True))
        error = math.sqrt(squares + 1 / 8) / (sum(counts) + 0.5)
        margin = _Z_AFTER_STOPPING * ELO_PER_LOGIT * error / (distinct_mean * (1 - distinct_mean))
        elo, centre = (ELO_PER_LOGIT * math.log(m / (1 - m)) for m in (mean, distinct_mean))
        return elo, min(elo, centre) - margin, max(elo, centre) + margin

    def _count(self, pair: list[ComparedMatch]) -> None:
        scores = [{"won": 1, "drawn": 0.5, "lost": 0}[m.outcome.ending_for(m.seat)] for m in pair]
        self._scores.update(scores)
        self.forfeits += sum(bool(match.outcome.at_fault) for match in pair)
        self.pairs[round(2 * sum(scores))] += 1
        if new := {match.fingerprint for match in pair} - self._fingerprints:
            self._fingerprints |= new
            self._last_new_round = self._round

        test = self.hypotheses
        self.ratio = log_likelihood_ratio(
            self._distinct_pairs(), test.elo0, test.elo1, normalized=test.normalized
        )
        lower, upper = test.stops
        if not lower < self.ratio < upper:
            self.verdict = Verdict.STRONGER if self.ratio > 0 else Verdict.NOT_STRONGER

    def _distinct_pairs(self) -> list[float]:
        """The counts of pairs, scaled down as if only the distinct matches had been played."""
        return [count * self.distinct_matches / (self.matches or 1) for count in self.pairs]


def _mean(counts: Sequence[float]) -> float:
    points = sum(count * score for count, score in zip(counts, SCORES, strict=True))
    return (points + 0.25) / (sum(counts) + 0.5)
