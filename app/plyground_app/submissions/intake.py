"""Turns an export into students, each with an agent or the reason why they have none."""

import contextlib
import errno
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from plyground_agents.spec.folders import ENTRY, MANIFEST, holds_one_agent
from plyground_agents.spec.kinds import LocalSpec
from plyground_agents.spec.parsing import parse_folder
from plyground_agents.spec.snapshots import TooLarge, is_clutter
from plyground_app.hosting.confinement import withheld_imports
from plyground_app.submissions.archives import (
    Item,
    Unpacker,
    archive_stem,
    items_in_folder,
    items_in_zip,
    without_clutter,
)
from plyground_app.submissions.entries import find_entry
from plyground_app.submissions.naming import (
    Place,
    as_id,
    in_order,
    original_name,
    plain_place,
    platforms_places,
)
from plyground_common.wording import brief
from plyground_games import SpecError
from plyground_server.launch.reaper import Reaper
from plyground_server.records import Submission

_MOST_NOTES = 10
_MOST_NAMES = 100  # In one note.
_SOURCE = (".py", ".toml")

Upload = tuple[Place, Item]


@dataclass(frozen=True)
class Student:
    submission: Submission
    agent: LocalSpec | None = None
    files: tuple[str, ...] = ()  # As the export calls them.
    is_too_large: bool = False
    has_several_agents: bool = False

    def refused(self, problem: str) -> "Student":
        return replace(self, submission=replace(self.submission, problem=problem), agent=None)

    def renamed(self, id: str) -> "Student":
        agent = self.agent and replace(self.agent, name=id)
        return replace(self, submission=replace(self.submission, student=id), agent=agent)


@dataclass
class Intake:
    students: list[Student] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # Files that are nobody's.
    lone: list[Path] = field(default_factory=list)  # Exports of one student with several agents.


@contextlib.contextmanager
def take_in(exports: Sequence[Path], entry: str, *, runs_here: bool) -> Iterator[Intake]:
    """The files last as long as the block. Of a student in two exports, the later counts."""
    intake, students = Intake(), dict[str, Student]()
    with contextlib.ExitStack() as stack:
        # A reaper's folder is removed even if we are killed outright.
        scratch = stack.enter_context(contextlib.closing(Reaper())).scratch if exports else Path()
        for number, export in enumerate(exports):
            with _open(export) as items:
                uploads = _by_student(export, items, intake.skipped)
                for place, (id, theirs) in enumerate(uploads.items()):
                    folder = Path(scratch, f"{number}-{place}")
                    students[id] = _student(id, theirs, folder, entry, runs_here)
                if len(uploads) == 1 and students[id].has_several_agents:
                    intake.lone.append(export)
        intake.students = [students[id] for id in sorted(students, key=in_order)]
        yield intake


def is_export(path: Path) -> bool:
    """Or else it is one agent, or no file at all."""
    with contextlib.suppress(OSError):
        if path.is_dir():
            is_platforms = bool(platforms_places([member.name for member in path.iterdir()]))
            return is_platforms or not holds_one_agent(path)
        return path.is_file() and path.suffix.lower() == ".zip"
    return False


@contextlib.contextmanager
def _open(export: Path) -> Iterator[list[Item]]:
    if export.is_dir():
        items = list(items_in_folder(export))
        files = without_clutter(items)
        is_download = len(files) == 1 and _is_platforms_zip(
            inner := export.joinpath(*files[0].parts)
        )
        with _open(inner) if is_download else contextlib.nullcontext(_in_wrapping(items)) as found:
            yield found
        return
    if export.is_file() and export.suffix.lower() == ".py":
        yield [Item((export.name,), lambda: export.open("rb"))]
        return
    try:
        archive = zipfile.ZipFile(export)
    except OSError as error:
        raise SpecError(f"Cannot read {export}: {error.strerror}.") from None
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise SpecError(f"{export} is not a folder or a whole zip. Download it again.") from None
    with archive:
        yield _unwrapped(export, items_in_zip(archive))


def _is_platforms_zip(path: Path) -> bool:
    with contextlib.suppress(SpecError), _open(path) as items:
        return path.suffix.lower() == ".zip" and bool(_places(items))
    return False


def _places(items: list[Item]) -> dict[str, Place]:
    return platforms_places({item.parts[0] for item in without_clutter(items)})


def _in_wrapping(items: list[Item]) -> list[Item]:
    """What a platform named, if it lies within folders that hold nothing else."""
    inner = items
    while inner and not _places(inner):
        inner = _in_the_only_folder(inner)
    return inner or items


def _in_the_only_folder(items: list[Item]) -> list[Item]:
    """Empty if anything lies beside it."""
    files = without_clutter(items)
    tops = {file.parts[0] for file in files}
    if len(tops) != 1 or not all(file.parts[1:] for file in files):
        return []
    inside = (item for item in items if item.parts[0] in tops and item.parts[1:])
    return [item._replace(parts=item.parts[1:]) for item in inside]


def _unwrapped(export: Path, items: list[Item]) -> list[Item]:
    """A zip may hold a class's folder, or be one student's own."""
    if _places(items := _in_wrapping(items)):
        return items
    items = _in_the_only_folder(items) or items
    names = Counter(item.parts[-1] for item in items)
    is_one = any(item.parts in [(ENTRY,), (MANIFEST,)] for item in items)
    if is_one and names[ENTRY] + names[MANIFEST] == 1:
        return [item._replace(parts=(export.stem, *item.parts)) for item in items]
    return items


def _by_student(export: Path, items: list[Item], skipped: list[str]) -> dict[str, list[Upload]]:
    uploads: defaultdict[str, list[Upload]] = defaultdict(list)
    places = _places(items)
    for item in items:
        if item.is_clutter and not item.parts[1:]:
            continue
        if (place := places.get(item.parts[0])) and place.path is not None:
            place = place._replace(path=(*place.path, *item.parts[1:]))
        if place := place or plain_place(item.parts):
            uploads[place.student].append((place, item))
        else:
            skipped.append("/".join(item.parts))
    if export.is_dir():
        folders = (path for path in export.iterdir() if path.is_dir() and not is_clutter(path))
        for empty in [path.name for path in folders if not without_clutter(items_in_folder(path))]:
            place = platforms_places([empty]).get(empty) or Place(as_id(empty), None)
            uploads[place.student].append((place._replace(path=None), Item((empty,), None)))
    if not uploads:
        raise SpecError(f"{export} holds no submission: no Python file, folder or archive.")
    return uploads


def _student(id: str, uploads: list[Upload], folder: Path, entry: str, runs_here: bool) -> Student:
    uploads = sorted(uploads, key=lambda upload: _precedence(upload[0]))
    places, unpacker = [place for place, _ in uploads], Unpacker(folder)
    submission = Submission(id, places[0].name, any(place.is_late for place in places))
    student = Student(submission, files=tuple(sorted({item.parts[0] for _, item in uploads})))
    notes, agent, problem = unpacker.notes, None, None
    try:
        _unpack(uploads, unpacker, folder)
        found, has_rivals, guesses = find_entry(folder, entry)
        notes += guesses
        student = replace(student, has_several_agents=has_rivals)
        submission = replace(submission, entry=found.relative_to(folder).as_posix())
        agent = _agent(id, found, runs_here)
        notes += withheld_imports(agent)
    except SpecError as error:
        problem = error
    except Exception as error:  # Nothing that one student hands in may stop the class.
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise
        problem = SpecError(f"It cannot be read ({brief(repr(error), 100)}).")
    if unpacker.left_out:
        notes.insert(0, _note_on_left_out(unpacker.left_out))
    if notes[_MOST_NOTES:]:
        notes[_MOST_NOTES - 1 : -1] = [f"There are {len(notes) - _MOST_NOTES:,} more such notes."]
    student = replace(student, submission=replace(submission, notes=tuple(notes)), agent=agent)
    if problem is None:
        return student
    words = str(problem).replace(f"{folder}/", "").replace(str(folder), "It")
    return replace(student.refused(words), is_too_large=isinstance(problem, TooLarge))


def _note_on_left_out(names: list[str]) -> str:
    listed = ", ".join(brief(name, 100) for name in names[:_MOST_NAMES])
    more = f", and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return f"Left out, as documents, hidden files or environments: {listed}{more}."


def _agent(id: str, entry: Path, runs_here: bool) -> LocalSpec:
    if entry.suffix.lower() == ".py":
        entry = entry.replace(entry.with_suffix(".py"))
    spec = parse_folder(entry.parent, entry if entry.suffix == ".py" else None, runs_here=runs_here)
    return replace(spec, name=id, was_named=True)


def _unpack(uploads: list[Upload], unpacker: Unpacker, folder: Path) -> None:
    """Code gets its own name back. So does any other file, if the code asks for it by that."""
    renamed = []
    for place, item in uploads:
        path = place.path or ()
        if place.is_platforms and len(path) == 1:
            if path[0].lower().endswith(_SOURCE):
                path = (original_name(path[0]),)
            elif not archive_stem(path[0]):
                renamed.append(path[0])
        if path:
            unpacker.add(item._replace(parts=path))
    _restore_names(renamed, folder)


def _restore_names(names: Collection[str], folder: Path) -> None:
    sources = (path for path in folder.iterdir() if path.suffix in _SOURCE and path.is_file())
    code = b"".join(map(Path.read_bytes, sources))
    originals = Counter(map(original_name, names))  # Several may be parts of one thing.
    for name in names:
        original = original_name(name)
        if original.encode() in code and name.encode() not in code and originals[original] == 1:
            with contextlib.suppress(OSError):
                (folder / name).replace(folder / original)


def _precedence(place: Place) -> tuple[bool, int, list[tuple[int, str]]]:
    """A loose file beats one in an archive, and agent (10).py beats agent (2).py."""
    name = place.path[-1] if place.path else ""
    return not archive_stem(name), place.upload, in_order(name.partition(".")[0])


def remarks_on(students: Sequence[Student]) -> Iterator[str]:
    for submission in (student.submission for student in students):
        who = f"{submission.student} ({submission.name})" if submission.name else submission.student
        yield from (f"{who}: {note}" for note in submission.notes)
        if submission.problem:
            yield f"{who} cannot be entered. {submission.problem}"
