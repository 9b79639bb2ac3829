"""Leaderboards, with notes on what their figures do not show."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from plyground_common.documents import Document, as_html, as_text
from plyground_common.wording import brief, count
from plyground_games import Mover
from plyground_server.identity import shown_names
from plyground_server.records import RankBy, ScheduleKind
from plyground_server.results.brackets import bracket_document
from plyground_server.results.standings import (
    Standing,
    Standings,
    has_groups,
    seats_document,
    standings_table,
)
from plyground_server.schedule.ties import Tie

_NAMES_PER_TIER = 4
_NOTES_ON_STAGES = {
    ScheduleKind.SWISS: (
        "Equal points are ranked by Buchholz, and then by Sonneborn-Berger (S-B). The likely place "
        "is by strength."
    ),
    ScheduleKind.KNOCKOUT: (
        "Agents that went out at the same stage share a place. The likely place is by strength."
    ),
}


@dataclass(frozen=True)
class Leaderboard:
    """Agents ranked by Elo, group by group, or by mean utility. Those with no match come last."""

    tournament: int | None
    """None if several tournaments are rated together, or a file is."""
    game: str | None
    """None for the results in a file."""
    matches: int
    distinct_matches: int
    """The matches, less those that repeat another move for move."""
    first_move_advantage: float
    """The first of `seat_advantages`."""
    standings: list[Standing]
    circle: list[str]
    """Names, of which each clearly beat the next, and the last beat the first."""
    notes: list[str]
    rank_by: RankBy
    seat_advantages: list[float]
    """What each seat is worth over the last, in Elo."""
    schedule: ScheduleKind
    by_lower_end: bool
    """Whether agents are ranked by the lower ends of their intervals, as in an open ladder."""
    stages: list[list[Tie]]
    """A Swiss tournament's rounds, or a knockout's stages with the final last. Otherwise empty."""

    @classmethod
    def from_rows(
        cls,
        rows: Sequence[Mapping[str, Any]],
        *,
        tournament: int | None = None,
        game: str | None = None,
        matches: int,
        distinct_matches: int,
        seat_advantages: Sequence[float],
        circle: Sequence[int],
        rank_by: RankBy,
        schedule: ScheduleKind = ScheduleKind.ROUND_ROBIN,
        by_lower_end: bool = False,
        stages: Sequence[list[Tie]] = (),
    ) -> Self:
        """Build a leaderboard from each standing's fields, and `circle` as indexes of rows.

        The notes, and each standing's name and place, are derived.
        """
        standings = Standings(_standings(rows, rank_by, by_lower_end), rank_by)
        names = [standings[index].name for index in circle]
        advantages = [round(elo, 2) or 0.0 for elo in seat_advantages]  # Never -0.0.
        if schedule.has_stages:
            notes = [_NOTES_ON_STAGES[schedule]]
        elif rank_by is RankBy.ELO:
            notes = [*_notes_on_elo(standings, matches, distinct_matches, names)]
        else:
            notes = [*_notes_on_utilities(standings)]
        if by_lower_end:
            notes.insert(
                0, "Agents are ranked by the lower ends of their intervals, so luck gains little."
            )
        if matches:
            notes += _notes_on_seats(advantages)
        return cls(
            tournament,
            game,
            matches,
            distinct_matches,
            first_move_advantage=advantages[0],
            standings=standings,
            circle=names,
            notes=notes,
            rank_by=rank_by,
            seat_advantages=advantages,
            schedule=schedule,
            by_lower_end=by_lower_end,
            stages=list(stages),
        )

    @property
    def seats(self) -> int:
        return len(self.seat_advantages)

    @property
    def scope(self) -> tuple[int, str]:
        """The tournament id and the game that ask for this leaderboard. Only one is set."""
        return (self.tournament, "") if self.tournament else (0, self.game or "")

    @property
    def title(self) -> str:
        matches = count(self.matches, "match", "matches")
        if not self.game:
            return f"{matches}. The first move is worth {self.first_move_advantage:z.0f} Elo."
        scope = f"Tournament {self.tournament}" if self.tournament else "All tournaments"
        kind = "" if self.schedule is ScheduleKind.ROUND_ROBIN else f" ({self.schedule})"
        return f"{scope}{kind}: {brief(self.game)}, {matches}"

    def document(self) -> Document:
        yield self.title
        if not self.standings:
            yield "Nobody has entered yet."
            return
        yield standings_table(self.standings, self.rank_by)
        if any(row.superiority is not None for row in self.standings):
            better = "is stronger than" if self.rank_by is RankBy.ELO else "earns more than"
            yield f"LOS is the probability that an agent {better} the one listed below it."
        yield from self.notes
        if self.schedule is ScheduleKind.KNOCKOUT:
            yield from bracket_document(self.stages, self.standings)
        yield from seats_document(self.standings)

    def __repr__(self) -> str:
        return as_text(self.document())

    def _repr_html_(self) -> str:
        return as_html(self.document())


def _standings(
    rows: Sequence[Mapping[str, Any]], rank_by: RankBy, by_lower_end: bool
) -> Iterator[Standing]:
    names = shown_names([(row["agent"], row["version"]) for row in rows])
    keys = [ranked_figures(row, rank_by, by_lower_end) for row in rows]
    is_grouped = None in keys and any(row["group"] > 1 for row in rows)
    rows_seen = Counter[int]()
    places: dict[object, int] = {}
    for row, key in zip(rows, keys, strict=True):
        group = row["group"] if is_grouped else 0
        rows_seen[group] += 1
        place = places.setdefault(key or (row["group"], row["elo"]), rows_seen[group])
        yield Standing(**row, name=names[row["agent"], row["version"]], place=place)


def ranked_figures(
    row: Mapping[str, Any], rank_by: RankBy, by_lower_end: bool
) -> tuple[float, ...] | None:
    """What a standing is ranked by, the higher the better. None for its Elo within its group."""
    if row.get("points") is not None:
        return row["points"], row["buchholz"], row["sonneborn_berger"]
    if row.get("stage"):
        return (row["stage"],)
    if rank_by is RankBy.UTILITY:
        if row.get("mean_utility") is None:  # Those with no mean are told apart by their scores.
            return -math.inf, -1 if row["score"] is None else row["score"]
        lower_end = -math.inf if row.get("utility_low") is None else row["utility_low"]
        return (lower_end, row["mean_utility"]) if by_lower_end else (row["mean_utility"],)
    if by_lower_end:
        return (-math.inf if row["score"] is None else row["elo_low"],)
    return None


def _notes_on_seats(advantages: Sequence[float]) -> Iterator[str]:
    if len(advantages) > 2:
        yield (
            "Won counts first places alone, and Drawn shared ones. Score is the share of the other "
            "seats that an agent was placed ahead of."
        )
        seats = [f"{Mover(i).word} {elo:+z.0f}" for i, elo in enumerate(advantages[:-1])]
        yield f"Each seat's estimated advantage over the last, in Elo: {', '.join(seats)}."


def _notes_on_utilities(standings: Sequence[Standing]) -> Iterator[str]:
    if any(row.mean_utility is None and row.score is not None for row in standings):
        yield "An agent has no mean utility if another seat left each of its matches early."
    if has_groups(standings):
        yield "Some agents never met, even through others, so their utilities may not compare."


def _notes_on_elo(
    standings: Sequence[Standing], matches: int, distinct_matches: int, circle: Sequence[str]
) -> Iterator[str]:
    if any(row.bound for row in standings):
        yield "An agent that won or lost every match has only a lower or an upper bound."
    for row in standings:
        if row.anchored and row.bound:
            yield (
                f"So the distance from {row.name} to the rest is unknown. Their intervals compare "
                "them only with each other: to measure from an anchor, choose one that won "
                "and lost."
            )
    if distinct_matches < matches:
        yield (
            f"Only {distinct_matches:,} of the {matches:,} matches differ. "
            "Repeats do not narrow the intervals."
        )
    if has_groups(standings):
        yield "Groups never met, so ratings can be compared only within one."
    yield from _notes_on_tiers(standings)
    if circle:
        first, *rest = circle
        chain = ", which beats ".join([*rest, first])
        yield f"Results run in a circle, which ratings cannot show: {first} beats {chain}."


def _notes_on_tiers(standings: Sequence[Standing]) -> Iterator[str]:
    tiers_by_group: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in standings:
        if row.group and not row.bound:
            tiers_by_group[row.group][row.tier].append(row.name)
    for tiers in tiers_by_group.values():
        if len(tiers) > 1:
            parts = "; then ".join(map(_first_names, tiers.values()))
            yield f"Every match between these tiers went one way, so gaps are only bounds: {parts}."


def _first_names(names: list[str]) -> str:
    listed, others = ", ".join(names[:_NAMES_PER_TIER]), len(names) - _NAMES_PER_TIER
    return f"{listed} and {others} more" if others > 0 else listed
