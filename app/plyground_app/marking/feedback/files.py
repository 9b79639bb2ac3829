"""Writes a feedback file for each student, in which any other student has only a pseudonym."""

import itertools
import shutil
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from html import escape
from pathlib import Path
from typing import NamedTuple

from sqlalchemy.orm import Session

from plyground_app.events import notify, warn
from plyground_app.marking.grade_sheet import GradeSheet, Mark, Placing
from plyground_app.saving import writing
from plyground_app.submissions.ids import safe_file_names
from plyground_common.errors import SpecError
from plyground_common.wording import brief, count, listed, number, ordinal, printable, quoted
from plyground_games import Mover
from plyground_server.queries.marks import MarkedTournament, Meeting, StudentResults
from plyground_server.queries.matches import read_logs, read_matches_by_id
from plyground_server.results.match_steps import steps_of
from plyground_server.results.matches import SEAT_NAMES, Match

_OUTPUT_LINES = 20
_LOSSES_SHOWN = 10  # For each reason, and for each reference if there are any.


class FeedbackFiles(NamedTuple):
    text: Path
    page: Path


def write_feedback(
    session: Session,
    sheet: GradeSheet,
    results: Mapping[str, StudentResults],
    marked: MarkedTournament,
    folder: Path,
) -> dict[str, FeedbackFiles]:
    """Return the files by the id of each mark. `results` is by the submission's id."""
    begun_at = marked.tournament.created_at
    aliases = marked.students_pseudonyms() if sheet.is_by_place else {}
    _make_folder(folder)
    paths = [folder / f"{name}.txt" for name in safe_file_names([mark.id for mark in sheet.marks])]
    # Each file names its tournament, so that another assignment's files are never overwritten.
    origin = f"tournament {sheet.tournament}, begun {begun_at:%Y-%m-%d %X} UTC"
    if earlier := [p for p in paths if p.is_file() and origin.encode() not in p.read_bytes()]:
        _move_aside(earlier, folder)
    for path, mark in zip(paths, sheet.marks, strict=True):
        paragraphs = list(_summary(sheet, mark, origin))
        if mark.status != "no submission":
            paragraphs += _losses(session, sheet, results[mark.submission_id].meetings, aliases)
        with writing(path, is_private=True) as file:
            file.write(printable("\n\n".join(paragraphs)) + "\n")
        with writing(path.with_suffix(".html"), is_private=True) as file:
            file.write(f"<meta charset=utf-8><pre>{escape(path.read_text('utf-8'))}</pre>")
    notify(f"Wrote {count(len(paths), 'feedback file')} to {folder}.")
    if others := sorted(path.name for path in set(folder.glob("*.txt")).difference(paths)):
        names = brief(", ".join(others), 200)
        warn(f"{folder} also holds files of no student in this sheet: {names}.")
    return {
        mark.id: FeedbackFiles(path, path.with_suffix(".html"))
        for mark, path in zip(sheet.marks, paths, strict=True)
    }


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
    if mark.team:
        who += f", of the team {mark.team}"
    total = "not known yet" if mark.total is None else number(mark.total)
    margin = "" if mark.margin is None else f", with a margin of error of {mark.margin:.1f}"
    result = f"{total} of {number(sheet.full_marks)}{margin}"
    yield f"{who}\n{sheet.title}: {_describe_place(sheet, mark) if mark.placing else result}"
    yield f"This is from sheet {sheet.sheet} of {origin}."
    if mark.status == "no submission":
        yield "No submission was found."
    elif mark.status == "not entered":
        yield "Your submission could not be entered."  # The first note says why.
    elif mark.status == "cut":
        yield f"Only the top {_count_entrants(sheet)} were entered, and you were not among them."
    else:
        yield (
            f"{mark.entry or 'Your agent'} was entered. Its code hash is {mark.code_hash}.\n"
            f"Where results are published under pseudonyms, yours is {mark.pseudonym}."
        )
        lines = [
            f"Against {name}, worth {number(sheet.weights[name])}: "
            f"{_describe_result(sheet, mark, name)}."
            for name in mark.against
        ]
        yield "\n".join(_describe_placing(mark, mark.placing) if mark.placing else lines)
    if mark.notes:
        yield "\n".join(mark.notes)


def _count_entrants(sheet: GradeSheet) -> int:
    return len({mark.submission_id for mark in sheet.marks if mark.code_hash is not None})


def _describe_place(sheet: GradeSheet, mark: Mark) -> str:
    place = mark.placing and mark.placing.place
    if not place:
        return "no place"
    equals = {m.submission_id for m in sheet.marks if m.placing and m.placing.place == place}
    joint = "joint " if len(equals) > 1 else ""
    so_far = " so far" if mark.status == "unfinished" else ""
    return f"{joint}{ordinal(place)} of {_count_entrants(sheet)}{so_far}"


def _describe_placing(mark: Mark, own: Placing) -> Iterator[str]:
    yield f"Your agent won {own.wins}, drew {own.draws} and lost {own.losses}."
    if forfeits := [f"{times} {reason}" for reason, times in mark.forfeits.items() if times]:
        yield f"Its forfeits: {', '.join(forfeits)}."
    if own.points is not None:
        yield f"Its Swiss points: {own.points:g}."
    if own.stage:
        yield f"The stage that it reached: {own.stage}."
    if own.mean_utility is not None:
        yield f"Its mean utility: {own.mean_utility:z.2f}."
    if own.elo is not None:
        yield f"Its rating: {own.elo:z.0f} Elo."
    if own.best_place:
        yield f"Its likely place by strength, at 95% confidence: {own.likely_place}."


def _describe_result(sheet: GradeSheet, mark: Mark, name: str) -> str:
    result, utility = mark.against[name], mark.mean_utilities.get(name)
    if sheet.targets:
        mean = "none" if utility is None else number(utility)
        return f"mean utility {mean}, where {number(sheet.targets[name])} earns full points"
    if sheet.seats > 2:
        return (
            f"ahead of {count(result.wins, 'seat')}, level with {result.draws:,}, "
            f"behind {result.losses:,}"
        )
    return f"{result.wins} won, {result.draws} drawn, {result.losses} lost"


def _is_loss(sheet: GradeSheet, meeting: Meeting) -> bool:
    """By utility, a match costs points if it earned less than the target, whoever came first."""
    if not sheet.targets:
        return meeting.points == 0
    return meeting.utility is not None and meeting.utility < sheet.targets[meeting.opponent]


def _losses(
    session: Session, sheet: GradeSheet, meetings: list[Meeting], aliases: Mapping[str, str]
) -> Iterator[str]:
    """Yield a paragraph for each of the first losses of each kind, and then list the rest."""
    losses = {meeting.match_id: meeting for meeting in meetings if _is_loss(sheet, meeting)}
    seats, other_ids, seen = {}, [], Counter[object]()
    for loss in losses.values():
        kind = loss.reason if sheet.is_by_place else (loss.opponent, loss.reason)
        seen[kind] += 1
        if seen[kind] <= _LOSSES_SHOWN:
            seats[loss.match_id] = loss.seat
        else:
            other_ids.append(str(loss.match_id))

    tracebacks = set()
    for match in read_matches_by_id(session, sheet.tournament, list(seats)):
        seat = seats[match.id]
        lines = [_describe_loss(sheet, match, seat, aliases), *_describe_play(match, seat, aliases)]
        for log in read_logs(session, match.id):
            if log.seat != SEAT_NAMES[seat]:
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
        verb = "was below the target in" if sheet.targets else "lost"
        yield textwrap.fill(f"Your agent {verb} {more}: {', '.join(other_ids)}.")


def _describe_loss(sheet: GradeSheet, match: Match, seat: Mover, aliases: Mapping[str, str]) -> str:
    own = match.seats[seat]
    others = [
        (Mover(i), aliases.get(other.agent, other.agent), other.place or 0)
        for i, other in enumerate(match.seats)
        if i != seat
    ]
    if len(others) > 1:
        rivals = listed([f"{name} ({s.word} seat, {ordinal(place)})" for s, name, place in others])
        ending = f"came {ordinal(own.place or 0)} of {len(match.seats)} against {rivals}"
    else:
        ending = f"{'played' if sheet.targets else 'lost to'} {others[0][1]}"
    earned = f", and earned {number(own.utility or 0)}" if sheet.targets else ""
    return f"Match {match.id}: {ending}, from the {seat.word} seat{earned}."


def _describe_play(match: Match, seat: Mover, students: Collection[str]) -> Iterator[str]:
    """Describe what the seat saw, until it left. Other seats' secrets are not the student's."""
    # The detail of another student's forfeit may quote what that student's agent sent.
    leavers = [s.agent for i, s in enumerate(match.seats) if i != seat and s.left_at is not None]
    if match.detail and not any(name in students for name in leavers):
        yield match.detail
    left_at = match.seats[seat].left_at
    end = len(match.moves) if left_at is None else left_at
    if not end:
        return
    steps = steps_of(match, seat)
    if steps is None:
        yield "The moves are left out, since the rules that say which are secret were not at hand."
        return
    seen = [match.moves[index] for step in steps for index in step.seen if index < end]
    which = " that your agent saw" if len(seen) < end else ""
    opening = f" (the first {match.opening_plies} were an opening)" if match.opening_plies else ""
    yield f"Moves{which}{opening}: {' '.join(seen) or 'none'}"
    yield textwrap.indent(match.boards(seat)[end], "  ")
