"""Turns exports into students, each with an agent or the reason why they have none."""

import contextlib
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from plyground_agents.bundles.entry_rules import EntryRules
from plyground_agents.bundles.folders import AmbiguousEntry, holds_one_agent
from plyground_agents.spec.kinds import LocalSpec
from plyground_app.submissions.attempts import last_attempt
from plyground_app.submissions.class_zip import read_index
from plyground_app.submissions.exports import Upload, group_by_student, open_export
from plyground_app.submissions.finding import find_agent
from plyground_app.submissions.ids import id_key, natural_order
from plyground_app.submissions.naming import parse_platform_names
from plyground_app.submissions.teams import TeamFiles, files_by_team, warn_of_other_files
from plyground_app.submissions.unpacking import Unpacker, is_disk_full, writing_order
from plyground_common.errors import SpecError
from plyground_common.user_files import TooLarge
from plyground_common.wording import brief
from plyground_server.launch.reaper import Reaper
from plyground_server.records import Submission


@dataclass(frozen=True)
class Student:
    submission: Submission  # What the database keeps.
    agent: LocalSpec | None = None  # None if `submission.problem` says why there is none.
    files: tuple[str, ...] = ()  # The names at the top of the export that are this student's.
    is_too_large: bool = False
    has_several_agents: bool = False
    upload_number: int = 0  # Within an export, it is higher for a later upload. It may be 0.

    def refused(self, problem: str) -> "Student":
        return replace(self, submission=replace(self.submission, problem=problem), agent=None)

    def shared_by(self, members: dict[str, str]) -> "Student":
        return replace(self, submission=replace(self.submission, members=members))

    def renamed(self, id: str) -> "Student":
        agent = replace(self.agent, name=id) if self.agent else None
        return replace(self, submission=replace(self.submission, student=id), agent=agent)


@dataclass
class Intake:
    by_export: list[list[Student]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # Files with no student id in their names.
    # Exports that hold one student with several agents. That may be a class in an extra folder.
    single_student_exports: list[Path] = field(default_factory=list)

    @property
    def students(self) -> list[Student]:
        return merged(self.by_export)


@contextlib.contextmanager
def unpack_submissions(
    exports: Sequence[Path], rules: EntryRules, *, runs_here: bool
) -> Iterator[Intake]:
    """Unpack the exports for as long as the block lasts.

    `rules` say where each agent's main file is. `runs_here` is False for containers.
    """
    intake = Intake()
    with contextlib.ExitStack() as stack:
        # A reaper removes its scratch folder even if this process is killed.
        scratch = stack.enter_context(contextlib.closing(Reaper())).scratch if exports else Path()
        for export_number, export in enumerate(exports):
            folders = (Path(scratch, f"{export_number}-{number}") for number in itertools.count())
            with open_export(export, rules) as members:
                if index := read_index(members):
                    teams = files_by_team(index, members)
                    found = [_unpack_team(team, next(folders), rules, runs_here) for team in teams]
                    warn_of_other_files(export, index, members)
                else:
                    uploads, skipped = group_by_student(export, members)
                    found = [
                        _unpack_student(own, next(folders), rules, runs_here)
                        for own in uploads.values()
                    ]
                    intake.skipped += skipped
                    if len(found) == 1 and found[0].has_several_agents:
                        intake.single_student_exports.append(export)
            if index and not found:
                raise SpecError(f"{export} holds no submission: its ladder has no team.")
            intake.by_export.append(found)
        yield intake


def merged(by_export: Iterable[list[Student]]) -> list[Student]:
    """Sort the students by id. One who is in several exports gets the last."""
    students = functools.reduce(_with_later, by_export, dict[str, Student]())
    return [students[id] for id in sorted(students, key=natural_order)]


def is_export(path: Path) -> bool:
    """True for a class's zip or folder, and False for one agent or for no file at all."""
    with contextlib.suppress(OSError):
        if path.is_dir():
            names = [member.name for member in path.iterdir()]
            return bool(parse_platform_names(names)) or not holds_one_agent(path)
        return path.is_file() and path.suffix.lower() == ".zip"
    return False


def remarks_on(students: Sequence[Student]) -> Iterator[str]:
    """Yield a line for each note on a submission, and for each submission that was refused."""
    for submission in (student.submission for student in students):
        who = f"{submission.student} ({submission.name})" if submission.name else submission.student
        yield from (f"{who}: {note}" for note in submission.notes)
        if submission.problem:
            yield f"{who} cannot be entered. {submission.problem}"


def _with_later(earlier: dict[str, Student], later: list[Student]) -> dict[str, Student]:
    """Add a later export's submissions, by id. No student is left with two."""
    in_teams = {id_key(id) for student in later for id in student.submission.members}
    claimed = {id_key(id) for student in later for id in student.submission.student_ids}
    replaced = {student.submission.student for student in later}
    students = {}
    for id, student in earlier.items():
        members = student.submission.members
        taken = in_teams if id in replaced else claimed
        kept = {each: name for each, name in members.items() if id_key(each) not in taken}
        has_students = bool(kept) if members else id_key(id) not in in_teams
        # A ladder's team keeps its row even without students.
        if has_students or (
            members and (id in replaced or student.submission.platform == "ladder")
        ):
            students[id] = student.shared_by(kept)
    for student in later:
        before = students.get(student.submission.student)
        students[student.submission.student] = _resubmitted(student, before) if before else student
    return students


def _resubmitted(student: Student, before: Student) -> Student:
    """A plain file or folder keeps the team and the platform of the submission it replaces."""
    new, old = student.submission, before.submission
    submission = replace(new, name=new.name or old.name, members=new.members or old.members)
    if not new.platform:
        submission = replace(
            submission,
            platform=old.platform,
            platform_id=old.platform_id,
            platform_file=old.platform_file,
        )
    return replace(student, submission=submission)


def _unpack_team(team: TeamFiles, folder: Path, rules: EntryRules, runs_here: bool) -> Student:
    listed = team.submission
    if listed.problem:
        return Student(listed)
    if not team.uploads:
        return Student(listed).refused(f"The folder {team.path} is missing.")
    student = _unpack_student(team.uploads, folder, rules, runs_here, is_built=True)
    submission = replace(
        student.submission, name=listed.name, members=listed.members, platform=listed.platform
    )
    return replace(student, submission=submission, files=(team.path,))


def _unpack_student(
    uploads: list[Upload],
    folder: Path,
    rules: EntryRules,
    runs_here: bool,
    *,
    is_built: bool = False,
) -> Student:
    uploads, attempt_notes = last_attempt(sorted(uploads, key=writing_order))
    parsed, member = max(uploads, key=lambda upload: upload.parsed.upload_number)
    id = parsed.student
    unpacker = Unpacker(folder, is_built=is_built)
    notes = unpacker.notes  # The same list, which unpacking adds to.
    agent, entry_path, problem = None, "", ""
    is_too_large = has_several_agents = False
    try:
        unpacker.unpack(uploads)
        found = find_agent(folder, rules, id, runs_here=runs_here, is_built=is_built)
        agent, entry_path, has_several_agents, entry_notes = found
        notes += entry_notes
    except SpecError as error:
        problem = str(error).replace(f"{folder}/", "").replace(str(folder), "The submission")
        is_too_large = isinstance(error, TooLarge)
        has_several_agents = isinstance(error, AmbiguousEntry)
    except Exception as error:  # Nothing that one student hands in may stop the class.
        if is_disk_full(error):
            raise
        cause = brief(repr(error).replace(f"{folder}/", ""), 100)
        problem = f"The submission cannot be read ({cause})."
    submission = Submission(
        student=id,
        name=parsed.name,
        is_late=any(upload.parsed.is_late for upload in uploads),
        entry=entry_path,
        problem=problem,
        notes=(*attempt_notes, *unpacker.all_notes()),
        members=dict(parsed.members),
        platform=parsed.platform,
        platform_id=parsed.platform_id,
        platform_file=member.parts[0] if parsed.platform else "",
    )
    files = tuple(sorted({upload.member.parts[0] for upload in uploads}))
    agent = None if problem else agent
    return Student(submission, agent, files, is_too_large, has_several_agents, parsed.upload_number)
