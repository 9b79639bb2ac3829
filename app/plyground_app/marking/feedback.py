"""Writes a feedback file for each student, with nothing in it about any other student."""

import itertools
import re
import shutil
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from sqlalchemy.orm import Session

from plyground_app.events import notify, warn
from plyground_app.marking.grade_sheet import GradeSheet, Mark
from plyground_app.saving import writing
from plyground_app.submissions.ids import short_hash
from plyground_common.errors import SpecError
from plyground_common.wording import brief, count, number, printable, quoted
from plyground_server.queries.marks import Loss, StudentResults
from plyground_server.queries.matches import read_logs, read_matches_by_id
from plyground_server.results.matches import SEAT_NAMES, Match, Seat

_OUTPUT_LINES = 20
_LOSSES_SHOWN = 10  # To each reference, for each reason.


def write_feedback(
    session: Session,
    sheet: GradeSheet,
    results: Mapping[str, StudentResults],
    begun_at: datetime,
    folder: Path,
) -> None:
    """`results` is by student id, and `begun_at` is when the tournament began."""
    _make_folder(folder)
    paths = [folder / name for name in _file_names([mark.id for mark in sheet.marks])]
    # Each file names its tournament, so that another assignment's files are never overwritten.
    origin = f"tournament {sheet.tournament}, begun {begun_at:%Y-%m-%d %X} UTC"
    if earlier := [p for p in paths if p.is_file() and origin.encode() not in p.read_bytes()]:
        _move_aside(earlier, folder)
    for path, mark in zip(paths, sheet.marks, strict=True):
        paragraphs = list(_summary(sheet, mark, origin))
        if mark.id in results:
            paragraphs += _losses(session, sheet.tournament, results[mark.id].losses)
        with writing(path, is_private=True) as file:
            file.write(printable("\n\n".join(paragraphs)) + "\n")
    notify(f"Wrote {count(len(paths), 'feedback file')} to {folder}.")
    if others := sorted(path.name for path in set(folder.glob("*.txt")).difference(paths)):
        names = brief(", ".join(others), 200)
        warn(f"{folder} also holds files of no student in this sheet: {names}.")


def _file_names(ids: list[str]) -> Iterator[str]:
    spellings = Counter(id.casefold() for id in ids)  # Some file systems ignore case.
    for id in ids:
        name = re.sub(r"[^\w -]", "_", id)
        if name != id or spellings[id.casefold()] > 1:
            name += f"-{short_hash(id)}"
        yield f"{name}.txt"


def _move_aside(paths: list[Path], folder: Path) -> None:
    """Move the files to a new folder beside `folder`."""
    candidates = (Path(f"{folder.resolve()}-earlier-{n}") for n in itertools.count(1))
    aside = next(path for path in candidates if not path.exists())
    _make_folder(aside)
    for path in paths:
        try:
            shutil.move(path, aside)
        except OSError as error:
            raise SpecError(f"Cannot move the earlier {path} aside: {error.strerror}.") from None
    notify(f"Moved {count(len(paths), 'earlier feedback file')} to {aside}.")


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SpecError(f"Cannot make the folder {folder}: {error.strerror}.") from None


def _summary(sheet: GradeSheet, mark: Mark, origin: str) -> Iterator[str]:
    who = f"{mark.name} ({mark.id})" if mark.name else mark.id
    total = "not known yet" if mark.total is None else number(mark.total)
    margin = "" if mark.margin is None else f", with a margin of error of {mark.margin:.1f}"
    yield f"{who}\n{sheet.title}: {total} of {number(sheet.full_marks)}{margin}"
    yield f"This is from sheet {sheet.sheet} of {origin}."
    if mark.status == "no submission":
        yield "No submission was found."
    elif mark.status == "not entered":
        yield "Your submission could not be entered."  # The first note says why.
    else:
        yield (
            f"{mark.entry or 'Your agent'} was entered. Its code hash is {mark.code_hash}.\n"
            f"Where results are published under pseudonyms, yours is {mark.pseudonym}."
        )
        yield "\n".join(
            f"Against {name}, worth {number(sheet.weights[name])}: "
            f"{result.wins} won, {result.draws} drawn, {result.losses} lost."
            for name, result in mark.against.items()
        )
    if mark.notes:
        yield "\n".join(mark.notes)


def _losses(session: Session, tournament_id: int, losses: Iterable[Loss]) -> Iterator[str]:
    """Yield a paragraph for each of the first losses of each kind, and then list the rest."""
    seats, other_ids, seen = {}, [], Counter[object]()
    for loss in losses:
        seen[loss.reference, loss.reason] += 1
        if seen[loss.reference, loss.reason] <= _LOSSES_SHOWN:
            seats[loss.match_id] = SEAT_NAMES[loss.seat]
        else:
            other_ids.append(str(loss.match_id))

    tracebacks = set()
    for match in read_matches_by_id(session, tournament_id, list(seats)):
        seat = seats[match.id]
        lines = list(_describe_loss(match, seat))
        for log in read_logs(session, match.id):
            if log.seat != seat:
                continue
            if log.output:
                last_lines = "\n".join(log.output.splitlines()[-_OUTPUT_LINES:])
                lines.append(quoted("Your agent last printed:", last_lines))
            if log.traceback in tracebacks:
                lines.append("Your agent failed as above.")
            elif log.traceback:
                lines.append(quoted("Your agent failed:", log.traceback))
                tracebacks.add(log.traceback)
        yield "\n".join(lines)
    if other_ids:
        more = count(len(other_ids), "more match", "more matches")
        yield textwrap.fill(f"Your agent lost {more}: {', '.join(other_ids)}.")


def _describe_loss(match: Match, seat: Seat) -> Iterator[str]:
    opponent = match.second if seat == "first" else match.first
    yield f"Match {match.id}: lost to {opponent}, from the {seat} seat."
    if match.detail:
        yield match.detail
    if match.moves:
        opening = (
            f" (the first {match.opening_plies} were an opening)" if match.opening_plies else ""
        )
        yield f"Moves{opening}: {' '.join(match.moves)}"
        yield textwrap.indent(match.boards()[-1], "  ")
