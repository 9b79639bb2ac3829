"""Writes the feedback's files, without overwriting those of another tournament."""

import itertools
import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from sqlalchemy.orm import Session

from plyground_app.events import notify, warn
from plyground_app.marking.feedback_files.losses import Losses, LossReader
from plyground_app.marking.feedback_files.page import as_page
from plyground_app.marking.feedback_files.searches import search_feedback
from plyground_app.marking.feedback_files.summary import summarize
from plyground_app.marking.feedback_files.text import as_text
from plyground_app.marking.grade_sheet import GradeSheet
from plyground_app.marking.settings import DEFAULT_FEEDBACK, MarkSettings
from plyground_app.saving import make_private_folder, writing
from plyground_app.submissions.ids import safe_file_names
from plyground_common.errors import SpecError
from plyground_common.wording import brief, count
from plyground_server.queries.marks import MarkedTournament, StudentResults


class FeedbackFiles(NamedTuple):
    text: Path
    page: Path


def write_feedback(
    session: Session,
    sheet: GradeSheet,
    results: Mapping[str, StudentResults],
    marked: MarkedTournament,
    folder: Path,
    replay_minutes: float,
) -> dict[str, FeedbackFiles]:
    """Return the files by the id of each mark. `results` is by the submission's id."""
    files, origin = _files_in(folder, sheet), _origin_of(marked)
    paths = [path for pair in files.values() for path in pair]
    make_private_folder(folder)
    if earlier := [path for path in paths if path.is_file() and not _is_from(origin, path)]:
        _move_aside(earlier, folder)
    _write_files(session, sheet, results, marked, files, replay_minutes)
    notify(f"Wrote feedback for {count(len(files), 'student')} to {folder}, as text and as HTML.")
    found = {*folder.glob("*.txt"), *folder.glob("*.html")}
    if others := sorted(path.name for path in found.difference(paths)):
        names = brief(", ".join(others), 200)
        warn(f"{folder} also holds files of no student in this sheet: {names}.")
    return files


def rewrite_feedback(
    session: Session,
    sheet: GradeSheet,
    results: Mapping[str, StudentResults],
    marked: MarkedTournament,
    students: Collection[str],
) -> None:
    """Replace those files of some students that this tournament left in the default folder."""
    origin, everyone = _origin_of(marked), _files_in(DEFAULT_FEEDBACK, sheet)
    files = {id: everyone[id] for id in students if all(_is_from(origin, p) for p in everyone[id])}
    if files:
        _write_files(session, sheet, results, marked, files, MarkSettings().replay_minutes)
        notify(f"Updated the files of {count(len(files), 'student')} in {DEFAULT_FEEDBACK}/.")


def _files_in(folder: Path, sheet: GradeSheet) -> dict[str, FeedbackFiles]:
    ids = [mark.id for mark in sheet.marks]
    return {
        id: FeedbackFiles(folder / f"{name}.txt", folder / f"{name}.html")
        for id, name in zip(ids, safe_file_names(ids), strict=True)
    }


def _origin_of(marked: MarkedTournament) -> str:
    """Each file names its tournament, so that another assignment's files are never overwritten."""
    row = marked.tournament
    return f"tournament {row.id}, begun {row.created_at:%Y-%m-%d %X} UTC"


def _is_from(origin: str, path: Path) -> bool:
    return path.is_file() and origin.encode() in path.read_bytes()


def _write_files(
    session: Session,
    sheet: GradeSheet,
    results: Mapping[str, StudentResults],
    marked: MarkedTournament,
    files: Mapping[str, FeedbackFiles],
    replay_minutes: float,
) -> None:
    partners = defaultdict(list)
    for mark in sheet.marks:
        if mark.id in files:
            partners[None if mark.status == "no submission" else mark.submission_id].append(mark)
    aliases = marked.students_pseudonyms() if sheet.is_by_place else {}
    reader = LossReader(session, sheet, aliases, 60 * replay_minutes / max(len(partners), 1))
    for submission_id, marks in partners.items():
        losses = reader.read(results[submission_id].meetings) if submission_id else Losses()
        search = search_feedback(results[submission_id], sheet.game) if submission_id else None
        for mark in marks:
            summary = summarize(sheet, mark, _origin_of(marked))
            _write(files[mark.id].text, as_text(summary, losses, search))
            _write(files[mark.id].page, as_page(summary, losses, search))
    _warn_of_missing_replays(reader, replay_minutes)


def _write(path: Path, content: str) -> None:
    with writing(path, is_private=True) as file:
        file.write(content)


def _warn_of_missing_replays(reader: LossReader, minutes: float) -> None:
    if reader.failed:
        warn(
            f"the feedback has no board for {count(reader.failed, 'loss', 'losses')}, since the "
            "game's rules could not be loaded here, or raised an error."
        )
    if reader.skipped and minutes:
        warn(
            f"the feedback has no board for {count(reader.skipped, 'loss', 'losses')}, since the "
            f"rules are slow. For more, run `report` with --replay-minutes above {minutes:g}."
        )


def _move_aside(paths: list[Path], folder: Path) -> None:
    """Move the files to a new folder beside `folder`."""
    candidates = (Path(f"{folder.resolve()}-earlier-{n}") for n in itertools.count(1))
    aside = next(path for path in candidates if not path.exists())
    make_private_folder(aside)
    for path in paths:
        try:
            shutil.move(path, aside)
        except OSError as error:
            raise SpecError(f"Cannot move the earlier {path} aside: {error.strerror}.") from None
    notify(f"Moved {count(len(paths), 'earlier feedback file')} to {aside}.")
