"""A class's marks. The fields are the keys of `report --format json`."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from plyground_common.documents import Document, Table, as_html, as_text
from plyground_common.wording import brief, megabytes, number
from plyground_server.records import RankBy

Status = Literal["marked", "unfinished", "not entered", "no submission"]


@dataclass(frozen=True)
class ReferenceResult:
    """The result of one student's matches against one reference."""

    wins: int  # How often the student was placed ahead of a seat that the reference had.
    draws: int
    losses: int
    points: float | None  # What they add to the total.


@dataclass(frozen=True)
class Mark:
    id: str
    name: str
    status: Status
    total: float | None  # None while the student has matches to play.
    against: dict[str, ReferenceResult]  # By the reference's name.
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

    def row(self) -> dict[str, Any]:
        """The mark as a row of CSV, with a column for each nested value."""
        row: dict[str, Any] = {}
        for key, value in vars(self).items():
            if key == "against":
                for name, result in self.against.items():
                    row |= {f"{name}_{what}": amount for what, amount in vars(result).items()}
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
    sheet: int  # Each run that changes a class starts its next sheet. The first is number 1.
    latest_sheet: int
    weights: dict[str, float]  # By the reference's name.
    marks: list[Mark]
    seats: int
    rank_by: RankBy
    targets: dict[str, float]  # By utility: the mean that earns all of each reference's points.

    @property
    def title(self) -> str:
        game = brief(re.sub(r"[:,]rules=.*", "", self.game))
        return f"{self.name}, {game}" if self.name else game

    @property
    def full_marks(self) -> float:
        return sum(self.weights.values())

    def rows(self) -> list[dict[str, Any]]:
        return [mark.row() for mark in self.marks]

    def document(self) -> Document:
        shares = ", ".join(f"{name} {weight:.4g}" for name, weight in self.weights.items())
        which = f", sheet {self.sheet} of {self.latest_sheet}" if self.latest_sheet > 1 else ""
        headings = ["Id", "Name", ">Total", ">Margin", *(f">{name}" for name in self.weights)]
        headings += [">Slowest", ">Memory", "Code", "Remarks"]
        rows = [_cells(mark) for mark in self.marks]
        if not any(mark.name for mark in self.marks):
            for cells in [headings, *rows]:
                del cells[1]
        out_of = f"out of {number(self.full_marks)} ({shares})"
        return [
            f"Tournament {self.tournament}{which}: {self.title}, {out_of}",
            Table(headings, rows),
            f"{self._key()} Margin is the total's margin of error, at 95% confidence.",
        ]

    def _key(self) -> str:
        if self.targets:
            targets = ", ".join(f"{name} {number(mean)}" for name, mean in self.targets.items())
            return f"Figures are mean utilities, and these earn full points: {targets}."
        if self.seats > 2:
            return "Records are ahead-level-behind, against each seat that a reference had."
        return "Records are won-drawn-lost."

    def __repr__(self) -> str:
        return as_text(self.document())

    def _repr_html_(self) -> str:
        return as_html(self.document())


def _cells(mark: Mark) -> list[str]:
    remarks: list[str] = [] if mark.status == "marked" else [mark.status]
    if mark.late:
        remarks.append("late")
    remarks += [f"{times} {reason}" for reason, times in sorted(mark.forfeits.items()) if times]
    records = [f"{r.wins}-{r.draws}-{r.losses}" for r in mark.against.values()]
    means = ["-" if mean is None else f"{mean:z.2f}" for mean in mark.mean_utilities.values()]
    return [
        mark.id,
        mark.name,
        "-" if mark.total is None else f"{mark.total:.1f}",
        "-" if mark.margin is None else f"±{mark.margin:.1f}",
        *("-" if mark.code_hash is None else record for record in means or records),
        "-" if mark.slowest_move_seconds is None else f"{mark.slowest_move_seconds:.2f} s",
        megabytes(mark.peak_memory_bytes) if mark.peak_memory_bytes else "-",
        mark.code_hash or "-",
        ", ".join(remarks),
    ]
