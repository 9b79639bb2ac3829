"""Finds the agents that do far worse from one seat than the field does.

The unit of evidence is a rotation, whose matches share an opening. An agent *lags* in a seat if
it scores less there than it does, on average, in the rotation's other seats.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from plyground_app.remarking.remarks import Kind, Sign
from plyground_app.remarking.significance import Share, chance_of_excess
from plyground_games import Mover
from plyground_games.outcomes import Outcome
from plyground_games.seats import ALL_SEATS
from plyground_server.identity import Version
from plyground_server.records import Attempt

# These are in points a match, where a win is 1. They keep a slight lag from drawing a remark.
_LEAST_EXCESS_GAP = 0.5
_LEAST_SHORTFALL = 0.25


class _Record(NamedTuple):
    """How one agent did in one rotation."""

    opponents: frozenset[Version]
    scores: tuple[float, ...]  # By seat.

    def gap(self, seat: Mover) -> float:
        elsewhere = (sum(self.scores) - self.scores[seat]) / (len(self.scores) - 1)
        return round(elsewhere - self.scores[seat], 9)


@dataclass(slots=True)
class _Totals:
    """Sums over records, for one seat."""

    records: int = 0
    lags: int = 0
    gap: float = 0.0
    score: float = 0.0

    def add(self, other: Self) -> None:
        self.records += other.records
        self.lags += other.lags
        self.gap += other.gap
        self.score += other.score

    def without(self, part: Self) -> "_Totals":
        counts = (self.records - part.records, self.lags - part.lags)
        return _Totals(*counts, self.gap - part.gap, self.score - part.score)


class SeatEvidence:
    def __init__(self) -> None:
        self._unfinished: dict[tuple[int, ...], list[tuple[Attempt, Outcome]]] = defaultdict(list)
        self._seen: set[int] = set()
        self._records: dict[Version, Counter[_Record]] = defaultdict(Counter)
        self._examples: dict[tuple[Version, Mover], Attempt] = {}

    def note(self, attempt: Attempt, outcome: Outcome) -> None:
        key = (attempt.fixture.round, *sorted(attempt.fixture.lineup))
        self._unfinished[key].append((attempt, outcome))
        if len(self._unfinished[key]) < len(outcome.seats):
            return
        rotation = self._unfinished.pop(key)
        if not any(ending.at_fault for _, ending in rotation):
            for version in attempt.fixture.seated:
                self._add_record(version, rotation)

    def signs(self, seats: int, level: float) -> Iterator[tuple[Version, Sign]]:
        for seat in ALL_SEATS[:seats]:
            field = _Field(self._records, seat, seats)
            for version in self._records:
                if predicate := field.weakness_of(version, level):
                    yield version, Sign(Kind.WEAK_SEAT, predicate, self._examples[version, seat])

    def _add_record(self, version: Version, rotation: Sequence[tuple[Attempt, Outcome]]) -> None:
        seated = rotation[0][0].fixture.seated
        if seated.count(version) > 1:
            return
        by_seat = sorted(rotation, key=lambda match: match[0].fixture.seated.index(version))
        # A rotation that repeats an earlier one, move for move, is no further evidence.
        lines = [tuple([move.text for move in attempt.moves]) for attempt, _ in by_seat]
        fingerprint = hash((version.id, *lines))
        if fingerprint in self._seen:
            return
        self._seen.add(fingerprint)
        scores = tuple(_score(outcome, seat) for seat, (_, outcome) in enumerate(by_seat))
        record = _Record(frozenset(seated) - {version}, scores)
        self._records[version][record] += 1
        for seat, (attempt, _) in zip(ALL_SEATS, by_seat, strict=False):
            if record.gap(seat) > 0:
                self._examples.setdefault((version, seat), attempt)


class _Field:
    """How all the agents did in one seat."""

    def __init__(self, records: dict[Version, Counter[_Record]], seat: Mover, seats: int) -> None:
        self._seat, self._seats = seat, seats
        self._all = _Totals()
        self._own: dict[Version, _Totals] = defaultdict(_Totals)
        self._against: dict[Version, _Totals] = defaultdict(_Totals)
        self._own_against: dict[Version, dict[Version, _Totals]] = {}
        for version, counts in records.items():
            own_against = self._own_against[version] = defaultdict(_Totals)
            for record, times in counts.items():
                gap, score = record.gap(seat), record.scores[seat]
                totals = _Totals(times, times * (gap > 0), times * gap, times * score)
                self._all.add(totals)
                self._own[version].add(totals)
                for opponent in record.opponents:
                    self._against[opponent].add(totals)
                    own_against[opponent].add(totals)

    def weakness_of(self, version: Version, level: float) -> str:
        """Describe the agent's weakness in the seat. The text is empty if none is shown."""
        own = self._own[version]
        # The field is the rotations without this agent, which show the game's own seat advantage.
        others = self._all.without(own).without(self._against[version])
        # Each of those rotations gave a record for every seat, and must count once.
        field = Share(round(others.lags / self._seats), round(others.records / self._seats))
        if not field.tries:
            return ""
        if own.gap / own.records - others.gap / others.records < _LEAST_EXCESS_GAP:
            return ""
        if self._shortfall(version) < _LEAST_SHORTFALL:
            return ""
        if chance_of_excess(Share(own.lags, own.records), field) > level:
            return ""
        here = own.score / own.records
        field_here = others.score / others.records
        elsewhere = "the other seat" if self._seats == 2 else "the other seats"
        return (
            f"scores {here:.0%} from the {self._seat.word} seat and "
            f"{here + own.gap / own.records:.0%} from {elsewhere}, where the rest of the field "
            f"scores {field_here:.0%} and {field_here + others.gap / others.records:.0%}."
        )

    def _shortfall(self, version: Version) -> float:
        """How much less the agent scores in the seat than others do against the same opponents.

        An agent that alone makes the most of a game's better seat has a gap, but no shortfall.
        """
        total, records = 0.0, 0
        for opponent, own in self._own_against[version].items():
            others = self._against[opponent].without(own)
            if others.records:
                total += own.records * others.score / others.records - own.score
                records += own.records
        return total / records if records else 0.0


def _score(outcome: Outcome, seat: int) -> float:
    """The share of the other seats that this one was placed above. An equal place counts half."""
    own, places = outcome.places[seat], outcome.places
    beaten = sum(place > own for place in places)
    return (beaten + (places.count(own) - 1) / 2) / (len(places) - 1)
