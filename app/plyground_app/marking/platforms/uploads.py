"""Writes the folder of files that `report --for` gives the instructor to upload."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from plyground_app.events import notify, warn
from plyground_app.marking.feedback_files import FeedbackFiles
from plyground_app.marking.grade_sheet import GradeSheet
from plyground_app.marking.platforms import canvas, moodle
from plyground_app.marking.platforms.archives import Entry, write_zip, zipped
from plyground_app.marking.platforms.grade_books import FilledBook, fill_in
from plyground_app.marking.platforms.gradescope import LOOKUP_AUTOGRADER, gradescope_results
from plyground_app.marking.platforms.recipients import shared_marks, some
from plyground_app.marking.roster import RosterTable
from plyground_app.marking.settings import ReportSettings
from plyground_app.marking.team_roster import read_class_table
from plyground_app.saving import make_private_folder, writing, writing_bytes
from plyground_app.submissions.ids import safe_file_names
from plyground_common.errors import SpecError
from plyground_common.wording import count
from plyground_server.records import Submission

Feedback = Mapping[str, FeedbackFiles]  # By the id of each mark.

_GRADES, _FEEDBACK, _AUTOGRADER = "grades.csv", "feedback.zip", "autograder.zip"
_WAITING = ("unfinished", "undecided")
_DOWNLOADS = {"canvas": "Canvas's grade book", "moodle": "Moodle's grading worksheet"}
_MENUS = {
    ("canvas", _GRADES): "Grades > Import",
    ("canvas", _FEEDBACK): '"Re-Upload Submissions"',
    ("moodle", _GRADES): '"Upload grading worksheet", before any feedback',
    ("moodle", _FEEDBACK): '"Upload multiple feedback files in a zip"',
    ("gradescope", _AUTOGRADER): '"Configure Autograder", and regrade all submissions',
}


class Uploads:
    """The constructor refuses what cannot be returned, so that nothing is written in that case."""

    def __init__(
        self, sheet: GradeSheet, submissions: Sequence[Submission], settings: ReportSettings
    ) -> None:
        self._sheet, self._submissions, self._platform = sheet, submissions, settings.platform
        earlier = "" if sheet.sheet == sheet.latest_sheet else f"-sheet-{sheet.sheet}"
        self._folder = Path(f"for-{self._platform}{earlier}")
        self._table: RosterTable | None = None
        self._grades: FilledBook | None = None
        finished = (m for m in sheet.marks if m.total is not None or m.status not in _WAITING)
        self._returned = {mark.id for mark in finished}  # The students whose feedback goes back.
        roster = settings.path("roster")
        if any(map(self._is_overwritten, settings.given_paths().values())):
            raise SpecError(f"{self._folder / _GRADES} is about to be replaced. Name another file.")
        if self._platform == "gradescope":
            if sheet.is_by_place:
                raise SpecError("Gradescope needs scores, and a class by place has only places.")
        elif roster:
            self._read_roster(roster, settings)
        elif self._needs_roster:
            raise SpecError(
                f"Give --roster a new download of {_DOWNLOADS[str(self._platform)]}. The grades go "
                "in a copy of that file, and a run stores only its names."
            )

    def write(self, feedback: Feedback) -> None:
        make_private_folder(self._folder)
        self._remove_earlier_files()
        if self._platform == "gradescope":
            self._write_results(feedback)
            return
        if self._grades:
            self._write_grades(self._grades)
        elif self._sheet.is_by_place:
            warn("a class by place has no totals, so no grades were written.")
        elif not self._table:
            warn("no grades were written, since Canvas's grade book has no anonymous ids.")
        if self._platform == "canvas":
            self._write_canvas_feedback(feedback)
        elif self._table:
            self._write_moodle_feedback(feedback, self._table)

    @property
    def _needs_roster(self) -> bool:
        """Moodle's feedback needs one too, to tell a group's number from a participant's."""
        is_anonymous = any(each.platform_id.startswith("anon_") for each in self._submissions)
        return self._platform == "moodle" or not (self._sheet.is_by_place or is_anonymous)

    @property
    def _name(self) -> str:
        return str(self._platform).title()

    def _is_overwritten(self, path: Path) -> bool:
        return path.resolve() == (self._folder / _GRADES).resolve()

    def _read_roster(self, path: Path, settings: ReportSettings) -> None:
        ids = [id for submission in self._submissions for id in submission.student_ids]
        self._table = read_class_table(path, ids, self._submissions)
        if self._table.names.keys().isdisjoint(ids):
            raise SpecError(
                f"{path} has no row for any student who submitted, such as {some(ids[:3])}. "
                "Download it from the assignment that the submissions came from."
            )
        if self._sheet.is_by_place:
            return
        read = canvas.read_grade_book if self._platform == "canvas" else moodle.read_worksheet
        if book := read(self._table, settings.column):
            self._grades = fill_in(book, self._sheet, settings.existing_grades)
            # Feedback states the total, which would contradict a grade that is left as it was.
            self._returned &= self._grades.graded

    def _remove_earlier_files(self) -> None:
        """A file that is not written again must not pass for a current one."""
        results = list(self._folder.glob("*/results.json"))
        try:
            for path in [*results, *(self._folder / n for n in (_GRADES, _FEEDBACK, _AUTOGRADER))]:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise SpecError(f"Cannot replace {error.filename}: {error.strerror}.") from None
        for path in results:
            with contextlib.suppress(OSError):  # The folder may hold something else.
                path.parent.rmdir()

    def _write_grades(self, grades: FilledBook) -> None:
        with writing(self._folder / _GRADES, is_private=True) as file:
            file.write(grades.text)
        self._announce(_GRADES)
        if self._platform == "moodle" and grades.separator != ",":
            notify(f"In Moodle's form, choose the separator {grades.separator!r}.")

    def _write_canvas_feedback(self, feedback: Feedback) -> None:
        submissions = self._returned_submissions()
        stems = canvas.feedback_stems(submissions)
        known = [each for each in submissions if each.student in stems]
        shared = list(shared_marks(self._sheet.marks, known, self._returned))
        entries = (
            entry._replace(name=f"{stems[submission.student]}_{entry.name}")
            for submission, mark in shared
            for entry in _canvas_attachments(submission, feedback[mark.id])
        )
        if shared:
            self._write_zip(_FEEDBACK, entries)

    def _write_moodle_feedback(self, feedback: Feedback, table: RosterTable) -> None:
        submissions = self._returned_submissions()
        folders = moodle.feedback_folders(self._sheet.marks, submissions, self._returned, table)
        entries = (
            entry._replace(name=f"{folder}/{entry.name}")
            for folder, mark in folders.items()
            for entry in _attachments(feedback[mark.id])
        )
        if folders:
            self._write_zip(_FEEDBACK, entries)

    def _returned_submissions(self) -> list[Submission]:
        ids = {mark.submission_id for mark in self._sheet.marks if mark.id in self._returned}
        return [each for each in self._submissions if each.student in ids]

    def _write_results(self, feedback: Feedback) -> None:
        shared = list(shared_marks(self._sheet.marks, self._submissions, self._returned))
        names = safe_file_names([submission.student for submission, _ in shared])
        entries = []
        for name, (submission, mark) in zip(names, shared, strict=True):
            is_known = submission.platform == "gradescope"
            folder = f"submission_{submission.platform_id}" if is_known else name
            text = feedback[mark.id].text.read_text("utf-8")
            results = json.dumps(gradescope_results(self._sheet, mark, text), indent=2)
            make_private_folder(self._folder / folder)
            with writing(self._folder / folder / "results.json", is_private=True) as file:
                file.write(results)
            if is_known:
                entries.append(Entry(f"{folder}/results.json", results.encode()))
        notify(f"Wrote results.json for {count(len(shared), 'submission')} to {self._folder}.")
        if unknown := [each.student for each, _ in shared if each.platform != "gradescope"]:
            warn(
                f"Gradescope cannot take the results of {some(unknown)}, since their files are not "
                "from its own export."
            )
        scripts = [Entry(name, text.encode(), 0o755) for name, text in LOOKUP_AUTOGRADER.items()]
        if entries:
            self._write_zip(_AUTOGRADER, [*scripts, *entries])

    def _write_zip(self, name: str, entries: Iterable[Entry]) -> None:
        with writing_bytes(self._folder / name, is_private=True) as file:
            write_zip(file, entries)
        self._announce(name)

    def _announce(self, name: str) -> None:
        menu = _MENUS[str(self._platform), name]
        notify(f"Wrote {self._folder / name}. In {self._name}, upload it with {menu}.")


def _attachments(files: FeedbackFiles) -> Iterator[Entry]:
    return (Entry(f"feedback{path.suffix}", path.read_bytes()) for path in files)


def _canvas_attachments(submission: Submission, files: FeedbackFiles) -> Iterable[Entry]:
    """Canvas names each attachment after the student's own file, so a zip is answered by a zip."""
    if submission.platform_file.lower().endswith(".zip"):
        return [Entry("feedback.zip", zipped(_attachments(files)))]
    return _attachments(files)
