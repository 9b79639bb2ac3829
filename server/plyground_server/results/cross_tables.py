"""Each agent's record against each other agent."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

from plyground_common.documents import Document, Table, as_html, as_text
from plyground_server.ratings.totals import Record
from plyground_server.results.standings import Standing


class Pairing(NamedTuple):
    """The record of one version against another in one tournament, over both seats."""

    version_id: int
    opponent_id: int
    wins: int
    draws: int
    losses: int


@dataclass(frozen=True, slots=True)
class HeadToHead:
    """One cell of a cross-table: the record of `agent` against `opponent`."""

    agent: str
    version: str
    opponent: str
    opponent_version: str
    wins: int
    draws: int
    losses: int
    score: float | None
    opponent_id: int
    """The `version_id` of the opponent's standing."""
    opponent_name: str

    @classmethod
    def between(cls, own: Standing, other: Standing, record: Record) -> Self:
        agents = (own.agent, own.version, other.agent, other.version)
        return cls(*agents, *record, record.score, other.version_id, other.name)


@dataclass(frozen=True)
class CrossTable:
    """The records between the agents of a leaderboard."""

    standings: list[Standing]
    # For each standing, its record against each opponent that it met, by the opponent's index.
    records: list[dict[int, Record]]

    @classmethod
    def from_pairings(cls, standings: list[Standing], pairings: Iterable[Pairing]) -> Self:
        indexes = {row.version_id: index for index, row in enumerate(standings)}
        records: list[dict[int, Record]] = [{} for _ in standings]
        shared_record = cache(Record)  # Millions of separate records would take gigabytes.
        for version_id, opponent_id, wins, draws, losses in pairings:
            if version_id not in indexes or opponent_id not in indexes:
                continue
            own, other = indexes[version_id], indexes[opponent_id]
            if earlier := records[own].get(other):  # They also met in another tournament.
                wins += earlier.wins
                draws += earlier.draws
                losses += earlier.losses
            records[own][other] = shared_record(wins, draws, losses)
            records[other][own] = shared_record(losses, draws, wins)
        return cls(standings, records)

    def cells(self) -> list[HeadToHead]:
        """The table as flat rows, in the leaderboard's order."""
        return [
            HeadToHead.between(own, self.standings[index], records[index])
            for own, records in zip(self.standings, self.records, strict=True)
            for index in sorted(records)
        ]

    def document(self) -> Document:
        if not self.standings:
            return
        indexes = range(len(self.standings))
        rows = []
        for index, own, records in zip(indexes, self.standings, self.records, strict=True):
            texts = {other: "-".join(map(str, record)) for other, record in records.items()}
            rows.append([index + 1, own.name, *(texts.get(other, ".") for other in indexes)])
        yield "Won-drawn-lost against each:"
        yield Table([">#", "Agent", *(f">{index + 1}" for index in indexes)], rows)

    def __repr__(self) -> str:
        return as_text(self.document())

    def _repr_html_(self) -> str:
        return as_html(self.document())
