"""A class's marks. The fields are the keys of `report --format json`."""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

from plyground_common.documents import Document, Table, as_html, as_text
from plyground_common.wording import brief, listed, megabytes, number
from plyground_server.records import RankBy, ScheduleKind

Status = Literal["marked", "unfinished", "undecided", "cut", "not entered", "no submission"]

SEARCH = "search"  # The name of the weight that a correct search earns.

# The CSV has these columns only if some mark has a value for the attribute that is their key.
_OPTIONAL_COLUMNS = {
    "team": ["team"],
    "appeals": ["earned", "adjustment", "appeals"],
    "same_code": ["same_code"],
}


@dataclass(frozen=True)
class ReferenceResult:
    """The result of one student's matches against one reference."""

    wins: int  # How often the student was placed ahead of a seat that the reference had.
    draws: int
    losses: int
    points: float | None  # What they add to the total.


@dataclass(frozen=True)
class SearchResult:
    """The result of the check of one student's search."""

    result: Literal["correct", "faulty", "not watched", "not checked"] | None  # None with no agent.
    fault: str | None  # The likely cause, or else the kind of problem.
    points: float | None  # None if the check has not decided them.


@dataclass(frozen=True)
class Placing:
    """A student's standing in a tournament with no references. None is for what does not apply."""

    place: int | None = None  # Equals share the higher place.
    likely_place: str | None = None  # The next two in words, such as "3rd to 7th".
    best_place: int | None = None  # The ends of the 95% interval of the true place.
    worst_place: int | None = None
    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None
    mean_utility: float | None = None
    wins: int | None = None
    draws: int | None = None
    losses: int | None = None
    points: float | None = None  # In a Swiss tournament.
    stage: str | None = None  # In a knockout: the last that was reached, or "Winner".


@dataclass(frozen=True)
class Mark:
    id: str
    name: str
    status: Status
    total: float | None  # The final mark. None until it is known, and with no references.
    against: dict[str, ReferenceResult]  # By the reference's name.
    search: SearchResult | None = field(default=None, kw_only=True)  # If the class has a search.
    forfeits: dict[str, int]  # By reason.
    slowest_move_seconds: float | None
    cpu_seconds: float | None
    peak_memory_bytes: int | None
    code_hash: str | None  # None if no agent was entered.
    late: bool
    pseudonym: str
    entry: str
    notes: list[str]
    margin: float | None  # Half of the total's 95% interval.
    mean_utilities: dict[str, float | None]  # By the reference's name. Empty if marked by Elo.
    placing: Placing | None  # None if there are references.
    team: str = ""  # Set if the student shares a team's submission.
    earned: float | None = None  # The total before any appeal.
    adjustment: float | None = None  # What appeals add to `earned`. None if none applies.
    appeals: list[str] = field(default_factory=list)  # Sentences that the student may read.
    same_code: int | None = None  # Numbers a group with the same code. Not for students to see.

    @property
    def submission_id(self) -> str:
        return self.team or self.id

    def row(self) -> dict[str, Any]:
        """The mark as a row of CSV, with a column for each nested value."""
        row: dict[str, Any] = {}
        for key, value in vars(self).items():
            if key == "placing" or (self.placing and key == "margin"):
                continue
            if key == "total" and self.placing:
                row |= vars(self.placing)
            elif key == "against":
                for name, result in self.against.items():
                    row |= {f"{name}_{what}": amount for what, amount in vars(result).items()}
            elif key == "search":
                fields = vars(value) if value else {}
                row |= {f"{SEARCH}_{what}": cell for what, cell in fields.items()}
            elif key == "mean_utilities":
                row |= {f"{name}_mean_utility": mean for name, mean in value.items()}
            elif key == "forfeits":
                row |= {f"forfeits_{reason}": times for reason, times in self.forfeits.items()}
            else:
                row[key] = value
        return row


@dataclass(frozen=True, repr=False)
class GradeSheet:
    tournament: int
    game: str
    name: str  # The tournament's.
    sheet: int  # Each appeal, and each run that changes a class, starts a sheet. The first is 1.
    latest_sheet: int
    weights: dict[str, float]  # By the reference's name, and lastly that of any search.
    marks: list[Mark]
    seats: int
    rank_by: RankBy
    targets: dict[str, float]  # By utility: the mean that earns all of each reference's points.
    schedule: ScheduleKind
    search: str | None = None  # What the agents are held to, such as "alphabeta:depth=3".

    @property
    def is_by_place(self) -> bool:
        """True if there are no references, so that students have places and no totals."""
        return not self.weights

    @property
    def title(self) -> str:
        game = brief(re.sub(r"[:,]rules=.*", "", self.game))
        return f"{self.name}, {game}" if self.name else game

    @property
    def full_marks(self) -> float:
        return sum(self.weights.values())

    def rows(self) -> list[dict[str, Any]]:
        rows = [mark.row() for mark in self.marks]
        for attribute, columns in _OPTIONAL_COLUMNS.items():
            if not any(getattr(mark, attribute) for mark in self.marks):
                for row, column in itertools.product(rows, columns):
                    del row[column]
        return rows

    def document(self) -> Document:
        shares = ", ".join(f"{name} {weight:.4g}" for name, weight in self.weights.items())
        which = f", sheet {self.sheet} of {self.latest_sheet}" if self.latest_sheet > 1 else ""
        if self.is_by_place:
            figures, about = self._place_headings(), f"{self.schedule}, by place"
            rows = [_cells(mark, _place_cells(mark, figures)) for mark in self.marks]
        else:
            is_adjusted = any(mark.total != mark.earned for mark in self.marks)
            adjustments = [">Earned", ">Adjustment"] if is_adjusted else []
            figures = [">Total", *adjustments, ">Margin", *(f">{name}" for name in self.weights)]
            about = f"out of {number(self.full_marks)} ({shares})"
            rows = [_cells(mark, _total_cells(mark, is_adjusted)) for mark in self.marks]
        headings = ["Id", "Name", "Team", *figures, ">Slowest", ">Memory", "Code", "Remarks"]
        for column in (2, 1):  # A class may have no teams, and no names.
            if not any(cells[column] for cells in rows):
                for cells in [headings, *rows]:
                    del cells[column]
        doubt = "Margin is the total's margin of error"
        if self.is_by_place:
            doubt = "Likely place is where the agent's strength would put it"
        return [
            f"Tournament {self.tournament}{which}: {self.title}, {about}",
            Table(headings, rows),
            f"{self._key()} {doubt}, at 95% confidence.",
            *(f"{mark.id}: {sentence}" for mark in self.marks for sentence in mark.appeals),
            *self._same_code_notes(),
        ]

    def _same_code_notes(self) -> list[str]:
        groups: defaultdict[int, dict[str, None]] = defaultdict(dict)
        for mark in self.marks:
            if mark.same_code:
                groups[mark.same_code][mark.submission_id] = None
        return [
            f"Same code {group}: {listed(list(ids))}. This note changes no mark."
            for group, ids in sorted(groups.items())
        ]

    def _place_headings(self) -> list[str]:
        ranked = {ScheduleKind.SWISS: [">Points"], ScheduleKind.KNOCKOUT: ["Stage"]}
        utility = [">Mean utility"] if self.rank_by is RankBy.UTILITY else []
        return [">Place", *ranked.get(self.schedule, utility), ">Likely place", ">Elo", ">Record"]

    def _key(self) -> str:
        if self.targets:
            targets = ", ".join(f"{name} {number(mean)}" for name, mean in self.targets.items())
            return f"Figures are mean utilities, and these earn full points: {targets}."
        if self.seats > 2 and self.is_by_place:
            return "Records count first places alone, shared ones, and the rest."
        if self.seats > 2:
            return "Records are ahead-level-behind, against each seat that a reference had."
        return "Records are won-drawn-lost."

    def __repr__(self) -> str:
        return as_text(self.document())

    def _repr_html_(self) -> str:
        return as_html(self.document())


def _total_cells(mark: Mark, is_adjusted: bool) -> list[str]:
    records = [f"{r.wins}-{r.draws}-{r.losses}" for r in mark.against.values()]
    means = [_shown(mean, "z.2f") for mean in mark.mean_utilities.values()]
    adjustments = [_shown(mark.earned, ".1f"), _shown(mark.adjustment, "+z.1f")]
    return [
        _shown(mark.total, ".1f"),
        *(adjustments if is_adjusted else []),
        "-" if mark.margin is None else f"±{mark.margin:.1f}",
        *("-" if mark.code_hash is None else record for record in means or records),
        *([_search_cell(mark.search)] if mark.search else []),
    ]


def _search_cell(search: SearchResult) -> str:
    return f"{search.result}: {search.fault}" if search.fault else search.result or "-"


def _place_cells(mark: Mark, headings: list[str]) -> list[str]:
    own = mark.placing or Placing()
    cells = {
        ">Place": _shown(own.place, "d"),
        ">Points": _shown(own.points, "g"),
        "Stage": own.stage or "-",
        ">Mean utility": _shown(own.mean_utility, "z.2f"),
        ">Likely place": own.likely_place or "-",
        ">Elo": _shown(own.elo, "z.0f"),
        ">Record": "-" if own.wins is None else f"{own.wins}-{own.draws}-{own.losses}",
    }
    return [cells[heading] for heading in headings]


def _shown(value: float | None, pattern: str) -> str:
    return "-" if value is None else format(value, pattern)


def _cells(mark: Mark, figures: list[str]) -> list[str]:
    remarks: list[str] = [] if mark.status == "marked" else [mark.status]
    if mark.late:
        remarks.append("late")
    if mark.appeals:
        remarks.append("appeal")
    if mark.same_code:
        remarks.append(f"same code {mark.same_code}")
    remarks += [f"{times} {reason}" for reason, times in sorted(mark.forfeits.items()) if times]
    return [
        mark.id,
        mark.name,
        mark.team,
        *figures,
        "-" if mark.slowest_move_seconds is None else f"{mark.slowest_move_seconds:.2f} s",
        megabytes(mark.peak_memory_bytes) if mark.peak_memory_bytes else "-",
        mark.code_hash or "-",
        ", ".join(remarks),
    ]
