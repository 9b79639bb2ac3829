"""The rows of a leaderboard, and the table that shows them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from plyground_common.documents import Document, Table, as_html, as_text
from plyground_common.wording import ordinal
from plyground_server.ratings.scale import AVERAGE_ELO
from plyground_server.ratings.totals import Record
from plyground_server.records import RankBy
from plyground_server.results.matches import SEAT_NAMES, Seat

Bound = Literal["at_least", "at_most"]


@dataclass(frozen=True, slots=True)
class SeatRecord:
    """The matches that a version won, drew and lost in one seat."""

    seat: Seat
    wins: int
    draws: int
    losses: int

    @property
    def matches(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def score(self) -> float | None:
        """The share of these matches that were won, with a draw as half. None with no match."""
        return Record(self.wins, self.draws, self.losses).score

    def __str__(self) -> str:
        return f"{self.wins}-{self.draws}-{self.losses}"


def seat_records(counts: Iterable[Sequence[int]]) -> list[SeatRecord]:
    """Name the wins, draws and losses of each seat, which are given in the order of the seats."""
    seats = zip(SEAT_NAMES.values(), counts, strict=False)
    return [SeatRecord(seat, *record) for seat, record in seats]


@dataclass(frozen=True, slots=True)
class Standing:
    """The rating and the record of one version of an agent."""

    agent: str
    version: str
    elo: float = AVERAGE_ELO
    elo_low: float = AVERAGE_ELO
    """The ends of the 95% interval."""
    elo_high: float = AVERAGE_ELO
    wins: int = 0
    """First places alone. A shared one is a draw."""
    draws: int = 0
    losses: int = 0
    group: int = 0
    """Ratings can be compared only within a group. 0 if it has no rated match."""
    tier: int = 0
    """Between two tiers of a group, every match went one way."""
    reference: bool = False
    retired: bool = False
    score: float | None = None
    """Its share of the points against each seat that it met, from 0 to 1."""
    bound: Bound | None = None
    """Set if it won every match or lost every match."""
    superiority: float | None = None
    """The probability that it is truly ahead of the next row."""
    mean_utility: float | None = None
    """None in a game that is only won, drawn or lost, unless it is ranked by utility."""
    utility_low: float | None = None
    """The ends of the 95% interval. None if there are too few matches."""
    utility_high: float | None = None
    anchored: bool = False
    """Whether its rating was given rather than fitted."""
    place: int = 0
    """From 1, within its group. Equals share the higher place."""
    name: str = ""
    """The agent, with @VERSION if it has several versions on the leaderboard."""
    version_id: int = 0
    best_place: int | None = None
    """The ends of the 95% interval of its true place, by Elo or by mean utility."""
    worst_place: int | None = None
    points: float | None = None
    """These three are for a Swiss tournament, which is ranked by them in this order."""
    buchholz: float | None = None
    sonneborn_berger: float | None = None
    seed: int | None = None
    """These two are for a knockout."""
    stage: int | None = None
    """The last that it has reached, from 1. The winner's is the one after the final."""
    by_seat: list[SeatRecord] = field(default_factory=list, hash=False)
    """Its wins, draws and losses in each seat, in the order of the seats."""

    @property
    def likely_places(self) -> str:
        """The 95% interval of its place in words, such as "3rd to 7th"."""
        ends = dict.fromkeys(filter(None, (self.best_place, self.worst_place)))
        return " to ".join(map(ordinal, ends)) or "-"

    @property
    def interval(self) -> str:
        """The 95% interval in words."""
        if self.score is None:
            return "unrated"
        if self.bound == "at_least":
            return f"{self.elo_low:z.0f} or more"
        if self.bound == "at_most":
            return f"{self.elo_high:z.0f} or less"
        return "anchor" if self.anchored else f"{self.elo_low:z.0f} to {self.elo_high:z.0f}"

    @property
    def utility_interval(self) -> str:
        if self.utility_low is None or self.utility_high is None:
            return "-"
        return f"{self.utility_low:z.2f} to {self.utility_high:z.2f}"

    def __repr__(self) -> str:
        rating = "unrated" if self.score is None else f"Elo {self.elo:z.0f} ({self.interval})"
        record = f"won {self.wins}, drew {self.draws}, lost {self.losses}"
        return f"<Standing {self.place}. {self.name}: {rating}, {record}>"


class Standings(list[Standing]):
    """A list of standings that a prompt or a notebook shows as a table."""

    def __init__(self, rows: Iterable[Standing] = (), rank_by: RankBy = RankBy.ELO) -> None:
        super().__init__(rows)
        self._rank_by = rank_by

    def __repr__(self) -> str:
        return as_text([standings_table(self, self._rank_by)])

    def _repr_html_(self) -> str:
        return as_html([standings_table(self, self._rank_by)])


def has_groups(standings: Sequence[Standing]) -> bool:
    return any(row.group > 1 for row in standings)


def has_mean_utilities(standings: Sequence[Standing]) -> bool:
    return any(row.mean_utility is not None for row in standings)


def standings_table(standings: Sequence[Standing], rank_by: RankBy) -> Table:
    record = [">Won", ">Drawn", ">Lost", ">Score", ">LOS", ">Likely place"]
    if all(row.superiority is None for row in standings):
        record.remove(">LOS")
    if any(row.points is not None for row in standings):
        headings = [">#", "Agent", ">Points", ">Buchholz", ">S-B", *record, ">Elo"]
    elif any(row.stage for row in standings):
        headings = [">#", "Agent", ">Seed", *record, ">Elo"]
    elif rank_by is RankBy.UTILITY:
        headings = [">#", "Agent", ">Mean utility", ">95% interval", *record, ">Elo"]
    else:
        headings = [">#", "Agent", ">Elo", ">95% interval", *record]
        if has_groups(standings):
            headings.insert(0, ">Group")
        if has_mean_utilities(standings):
            headings.append(">Mean utility")
    rows = [_cells_by_heading(row, rank_by) for row in standings]
    return Table(headings, [[cells[heading] for heading in headings] for cells in rows])


def seats_document(standings: Sequence[Standing]) -> Document:
    """A table of each agent's record by seat, or nothing if no match has been rated."""
    played = [row for row in standings if any(record.matches for record in row.by_seat)]
    if played:
        seats = [f">{record.seat.capitalize()}" for record in played[0].by_seat]
        yield from ["", "Won-drawn-lost by seat:"]
        yield Table([">#", "Agent", *seats], [[r.place, r.name, *r.by_seat] for r in played])


def _cells_by_heading(row: Standing, rank_by: RankBy) -> dict[str, object]:
    name = row.name
    if row.reference:
        name += " (reference)"
    if row.retired:
        name += " (retired)"
    is_near_certain = row.superiority is not None and row.superiority > 0.99
    return {
        ">Group": row.group or "-",
        ">#": row.place,
        "Agent": name,
        ">Elo": "-" if row.score is None else f"{row.elo:z.0f}",
        ">95% interval": row.interval if rank_by is RankBy.ELO else row.utility_interval,
        ">Points": _formatted(row.points, "g"),
        ">Buchholz": _formatted(row.buchholz, "g"),
        ">S-B": _formatted(row.sonneborn_berger, "g"),
        ">Seed": row.seed,
        ">Likely place": row.likely_places,
        ">Won": row.wins,
        ">Drawn": row.draws,
        ">Lost": row.losses,
        ">Score": _formatted(row.score, ".1%"),
        ">LOS": ">99%" if is_near_certain else _formatted(row.superiority, ".0%"),
        ">Mean utility": _formatted(row.mean_utility, "z.2f"),
    }


def _formatted(value: float | None, pattern: str) -> str:
    return "-" if value is None else format(value, pattern)
