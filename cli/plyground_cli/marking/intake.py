"""Turns an export into students, each with an agent or the reason why they have none."""

import contextlib
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from plyground_agents.spec.folders import ENTRY, MANIFEST, holds_one_agent
from plyground_agents.spec.kinds import LocalSpec
from plyground_agents.spec.parsing import parse_folder
from plyground_agents.spec.snapshots import TooLarge, is_clutter
from plyground_cli.confinement import withheld_imports
from plyground_cli.marking.archives import (
    Item,
    Unpacker,
    archive_stem,
    items_in_folder,
    items_in_zip,
)
from plyground_cli.marking.entries import find_entry
from plyground_cli.marking.naming import (
    Place,
    as_id,
    in_order,
    original_name,
    plain_place,
    platforms_place,
)
from plyground_games import SpecError
from plyground_server.records import Submission

_MOST_NOTES = 10
_SOURCE = (".py", ".toml")

Upload = tuple[Place, Item]


@dataclass(frozen=True)
class Student:
    submission: Submission
    agent: LocalSpec | None = None
    files: tuple[str, ...] = ()  # As the export calls them.
    is_too_large: bool = False

    def refused(self, problem: str) -> "Student":
        return replace(self, submission=replace(self.submission, problem=problem), agent=None)

    def renamed(self, id: str) -> "Student":
        agent = self.agent and replace(self.agent, name=id)
        return replace(self, submission=replace(self.submission, student=id), agent=agent)


@dataclass
class Intake:
    students: list[Student] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # Files that are nobody's.


@contextlib.contextmanager
def take_in(exports: Sequence[Path], entry: str, *, runs_here: bool) -> Iterator[Intake]:
    """The files last as long as the block. Of a student in two exports, the later counts."""
    intake, students = Intake(), dict[str, Student]()
    with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
        for number, export in enumerate(exports):
            with _open(export) as items:
                uploads = _by_student(export, items, intake.skipped)
                for place, (id, theirs) in enumerate(uploads.items()):
                    folder = Path(scratch, f"{number}-{place}")
                    students[id] = _student(id, theirs, folder, entry, runs_here)
        intake.students = [students[id] for id in sorted(students, key=in_order)]
        yield intake


def is_export(path: Path) -> bool:
    """Or else it is one agent, or no file at all."""
    with contextlib.suppress(OSError):
        if path.is_dir():
            is_platforms = any(platforms_place([member.name]) for member in path.iterdir())
            return is_platforms or not holds_one_agent(path)
        return path.is_file() and path.suffix.lower() == ".zip"
    return False


@contextlib.contextmanager
def _open(export: Path) -> Iterator[list[Item]]:
    if export.is_dir():
        yield list(items_in_folder(export))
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


def _unwrapped(export: Path, items: list[Item]) -> list[Item]:
    """A zip may hold a class's folder, or be one student's own."""
    if any(platforms_place(item.parts) for item in items):
        return items
    if len({item.parts[0] for item in items}) == 1 and all(item.parts[1:] for item in items):
        items = [item._replace(parts=item.parts[1:]) for item in items]
    names = Counter(item.parts[-1] for item in items)
    is_one = any(item.parts in [(ENTRY,), (MANIFEST,)] for item in items)
    if is_one and names[ENTRY] + names[MANIFEST] == 1:
        return [item._replace(parts=(export.stem, *item.parts)) for item in items]
    return items


def _by_student(export: Path, items: list[Item], skipped: list[str]) -> dict[str, list[Upload]]:
    uploads: defaultdict[str, list[Upload]] = defaultdict(list)
    for item in items:
        if place := platforms_place(item.parts) or plain_place(item.parts):
            uploads[place.student].append((place, item))
        else:
            skipped.append("/".join(item.parts))
    if export.is_dir():
        folders = (path for path in export.iterdir() if path.is_dir() and not is_clutter(path))
        for empty in {path.name for path in folders} - {item.parts[0] for item in items}:
            place = platforms_place([empty]) or Place(as_id(empty), ())
            uploads[place.student].append((place._replace(path=()), Item((empty,), None)))
    if not uploads:
        raise SpecError(f"{export} holds no submission: no Python file, folder or archive.")
    return uploads


def _student(id: str, uploads: list[Upload], folder: Path, entry: str, runs_here: bool) -> Student:
    uploads = sorted(uploads, key=lambda upload: (upload[0].upload, _copy_number(upload[0])))
    places, unpacker = [place for place, _ in uploads], Unpacker(folder)
    submission = Submission(id, places[0].name, any(place.is_late for place in places))
    student = Student(submission, files=tuple(sorted({item.parts[0] for _, item in uploads})))
    notes, agent, problem = unpacker.notes, None, None
    try:
        _unpack(uploads, unpacker, folder)
        found, guesses = find_entry(folder, entry)
        notes += guesses
        submission = replace(submission, entry=found.relative_to(folder).as_posix())
        agent = _agent(id, found, runs_here)
        notes += withheld_imports(agent)
    except SpecError as error:
        problem = error
    if notes[_MOST_NOTES:]:
        notes[_MOST_NOTES - 1 : -1] = [f"There are {len(notes) - _MOST_NOTES:,} more such notes."]
    student = replace(student, submission=replace(submission, notes=tuple(notes)), agent=agent)
    if problem is None:
        return student
    words = str(problem).replace(f"{folder}/", "").replace(str(folder), "It")
    return replace(student.refused(words), is_too_large=isinstance(problem, TooLarge))


def _agent(id: str, entry: Path, runs_here: bool) -> LocalSpec:
    if entry.suffix.lower() == ".py":
        entry = entry.replace(entry.with_suffix(".py"))
    spec = parse_folder(entry.parent, entry if entry.suffix == ".py" else None, runs_here=runs_here)
    return replace(spec, name=id, was_named=True)


def _unpack(uploads: list[Upload], unpacker: Unpacker, folder: Path) -> None:
    """Code gets its own name back. So does any other file, if the code asks for it by that."""
    renamed = []
    for place, item in uploads:
        path = place.path
        if place.may_be_renamed and path[0].lower().endswith(_SOURCE):
            path = (original_name(path[0]),)
        elif place.may_be_renamed and not archive_stem(path[0]):
            renamed.append(path[0])
        if path:
            unpacker.add(item._replace(parts=path))
    _restore_names(renamed, folder)


def _restore_names(names: Collection[str], folder: Path) -> None:
    sources = (path for path in folder.iterdir() if path.suffix in _SOURCE and path.is_file())
    code = b"".join(path.read_bytes() for path in sources)
    for name in names:
        original = original_name(name)
        if original.encode() in code and name.encode() not in code:
            with contextlib.suppress(OSError):
                (folder / name).replace(folder / original)


def _copy_number(place: Place) -> list[tuple[int, str]]:
    """Sorts agent.py before agent (2).py, and that before agent (10).py."""
    return in_order(place.path[0].partition(".")[0]) if place.path else []
