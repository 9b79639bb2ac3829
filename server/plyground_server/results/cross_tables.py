"""Each agent's record and mean utility against each other agent."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

from plyground_common.documents import Document, Table, as_html, as_text
from plyground_server.ratings.totals import Record
from plyground_server.records import RankBy
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.standings import Standing, has_mean_utilities


class Tally(NamedTuple):
    """What one version did in the matches that it shared with another."""

    wins: int  # How often it was placed ahead of the other.
    draws: int
    losses: int
    utility: float  # The sum of the utilities that count,
    counted: int  # and how many those are.

    @property
    def mean_utility(self) -> float | None:
        return round(self.utility / self.counted, 6) if self.counted else None


class Pairing(NamedTuple):
    """The tallies of two versions against each other in one tournament, over all seats."""

    version_id: int
    opponent_id: int
    wins: int
    draws: int
    losses: int
    utility: float
    counted: int
    opponent_utility: float
    opponent_counted: int

    def tallies(self) -> tuple[Tally, Tally]:
        """The version's tally, and then its opponent's."""
        return _tallies(self[2:])


@lru_cache(maxsize=4096)  # Millions of separate tallies would take gigabytes.
def _tallies(sums: tuple[int, int, int, float, int, float, int]) -> tuple[Tally, Tally]:
    wins, draws, losses, *_ = sums
    return Tally(*sums[:5]), Tally(losses, draws, wins, *sums[5:])


@dataclass(frozen=True, slots=True)
class HeadToHead:
    """One cell of a cross-table: the record of `agent` against `opponent`."""

    agent: str
    version: str
    opponent: str
    opponent_version: str
    wins: int
    """How often the agent was placed ahead of the opponent."""
    draws: int
    losses: int
    score: float | None
    opponent_id: int
    """The `version_id` of the opponent's standing."""
    opponent_name: str
    mean_utility: float | None = None
    """The agent's, in the matches that they shared. None if its standing has no mean utility."""

    @classmethod
    def between(cls, own: Standing, other: Standing, tally: Tally) -> Self:
        agents = (own.agent, own.version, other.agent, other.version)
        record = Record(tally.wins, tally.draws, tally.losses)
        utility = None if own.mean_utility is None else tally.mean_utility
        return cls(*agents, *record, record.score, other.version_id, other.name, utility)


@dataclass(frozen=True)
class CrossTable:
    """The records between the agents of a leaderboard, and where it has them, their utilities."""

    standings: list[Standing]
    # For each standing, its tally against each opponent that it met, by the opponent's index.
    tallies: list[dict[int, Tally]]
    seats: int
    rank_by: RankBy

    @classmethod
    def from_pairings(cls, board: Leaderboard, pairings: Iterable[Pairing]) -> Self:
        indexes = {row.version_id: index for index, row in enumerate(board.standings)}
        tallies: list[dict[int, Tally]] = [{} for _ in board.standings]
        for pairing in pairings:
            own, other = indexes.get(pairing.version_id), indexes.get(pairing.opponent_id)
            if own is None or other is None:
                continue
            for row, column, tally in zip(
                (own, other), (other, own), pairing.tallies(), strict=True
            ):
                if earlier := tallies[row].get(column):  # They also met in another tournament.
                    tally = Tally(*map(operator.add, earlier, tally))
                tallies[row][column] = tally
        return cls(board.standings, tallies, board.seats, board.rank_by)

    def cells(self) -> list[HeadToHead]:
        """The table as flat rows, in the leaderboard's order."""
        return [
            HeadToHead.between(own, self.standings[index], tallies[index])
            for own, tallies in zip(self.standings, self.tallies, strict=True)
            for index in sorted(tallies)
        ]

    def document(self) -> Document:
        if not any(self.tallies):
            return
        if self.rank_by is RankBy.UTILITY and has_mean_utilities(self.standings):
            yield f"Mean utility {'against' if self.seats == 2 else 'in matches with'} each:"
            yield self._table(lambda t: "." if t.mean_utility is None else f"{t.mean_utility:z.2f}")
            return
        yield "Won-drawn-lost against each:" if self.seats == 2 else "Ahead-level-behind each:"
        yield self._table(lambda tally: f"{tally.wins}-{tally.draws}-{tally.losses}")

    def _table(self, text_of: Callable[[Tally], str]) -> Table:
        indexes = range(len(self.standings))
        rows = []
        for index, own, tallies in zip(indexes, self.standings, self.tallies, strict=True):
            texts = {other: text_of(tally) for other, tally in tallies.items()}
            rows.append([index + 1, own.name, *(texts.get(other, ".") for other in indexes)])
        return Table([">#", "Agent", *(f">{index + 1}" for index in indexes)], rows)

    def __repr__(self) -> str:
        return as_text(self.document())

    def _repr_html_(self) -> str:
        return as_html(self.document())
