"""A grade sheet."""

import sys
from typing import Any, TextIO

from plyground_app.marking.sheet import Mark, Sheet
from plyground_cli.output import Format, show, show_json, show_table
from plyground_common.csv_files import csv_writer
from plyground_common.wording import megabytes, number, tidy
from plyground_games.outcomes import Reason

_FORFEITS = [reason for reason in Reason if reason.is_forfeit]


def show_sheet(sheet: Sheet, format: Format) -> None:
    if format is Format.JSON:
        show_json({"tournament": sheet.tournament, "game": sheet.game, **sheet_record(sheet)})
    elif format is Format.CSV:
        write_csv(sheet, sys.stdout)
    else:
        _show_table(sheet)


def sheet_record(sheet: Sheet) -> dict[str, Any]:
    marks = [_record(sheet, mark) for mark in sheet.marks]
    return {"sheet": sheet.number, "weights": sheet.weights, "marks": marks}


def write_csv(sheet: Sheet, stream: TextIO) -> None:
    rows = [dict(_flat(_record(sheet, mark))) for mark in sheet.marks]
    write = csv_writer(list(rows[0]) if rows else [], stream)
    for row in rows:
        write(row)


def _record(sheet: Sheet, mark: Mark) -> dict[str, Any]:
    done, submission = mark.performance, mark.performance.submission
    return {
        "id": submission.student,
        "name": submission.name,
        "status": mark.status,
        "total": None if mark.total is None else tidy(mark.total),
        "against": {
            name: mark.record(name)._asdict() | {"points": sheet.points(mark, name)}
            for name in sheet.weights
        },
        "forfeits": {reason.value: done.forfeits[reason] for reason in _FORFEITS},
        "slowest_move_seconds": done.slowest_move,
        "cpu_seconds": done.cpu_seconds,
        "peak_memory_bytes": done.peak_memory,
        "code_hash": done.version and done.version.code_hash,
        "late": submission.is_late,
        "pseudonym": done.pseudonym,
        "entry": submission.entry,
        "notes": list(filter(None, [submission.problem, *submission.notes])),
        "margin": mark.margin,
    }


def _flat(record: dict[str, Any]) -> list[tuple[str, Any]]:
    cells = []
    for key, value in record.items():
        if key == "against":
            cells += [
                (f"{name}_{what}", n) for name, its in value.items() for what, n in its.items()
            ]
        elif key == "forfeits":
            cells += [(f"forfeits_{reason}", times) for reason, times in value.items()]
        else:
            cells.append((key, value))
    return cells


def _show_table(sheet: Sheet) -> None:
    shares = ", ".join(f"{name} {weight:.4g}" for name, weight in sheet.weights.items())
    full = number(sum(sheet.weights.values()))
    which = f", sheet {sheet.number} of {sheet.latest_number}" if sheet.latest_number > 1 else ""
    show(f"Tournament {sheet.tournament}{which}: {sheet.title}, out of {full} ({shares})")
    has_names = any(mark.performance.submission.name for mark in sheet.marks)
    headings = ["Id", *["Name"] * has_names, ">Total", ">Luck"]
    headings += [f">{name}" for name in sheet.weights]
    rows = []
    for mark in sheet.marks:
        done, submission = mark.performance, mark.performance.submission
        remarks = [mark.status] * (mark.status != "marked") + ["late"] * submission.is_late
        remarks += [f"{times} {reason}" for reason, times in sorted(done.forfeits.items())]
        rows.append(
            [
                submission.student,
                *[submission.name] * has_names,
                "-" if mark.total is None else f"{mark.total:.1f}",
                "-" if mark.margin is None else f"±{mark.margin:.1f}",
                *(
                    "{}-{}-{}".format(*mark.record(r)) if done.version else "-"
                    for r in sheet.weights
                ),
                "-" if done.slowest_move is None else f"{done.slowest_move:.2f} s",
                megabytes(done.peak_memory) if done.peak_memory else "-",
                done.version.code_hash if done.version else "-",
                ", ".join(remarks),
            ]
        )
    show_table([*headings, ">Slowest", ">Memory", "Code", "Remarks"], rows)
    show("Records are won-drawn-lost. Luck is the margin of each total, at 95%.")
