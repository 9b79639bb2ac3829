"""Tells whose a file is from its name in an export: Canvas's, Moodle's, or a plain one."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from plyground_app.submissions.archives import archive_stem
from plyground_app.submissions.ids import as_id

CLASS_INDEX = "plyground-class.json"  # At the top of a hosted ladder's zip.

_CANVAS = re.compile(
    r"(?:(?P<name>.+?)_)??(?P<late>(?i:late)_)?(?P<id>(?<=_)\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)",
    re.DOTALL,
)
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
)
_COPY_NUMBER = re.compile(r"(?<=.)(?:-\d{1,3}| ?\(\d{1,3}\))+(?=(?:\.[A-Za-z]\w*)+$)")
_SUBMISSION_SUFFIXES = (".py", ".ipynb", ".rar", ".7z")  # Besides the archives that are unpacked.


class ParsedName(NamedTuple):
    """What a file's name in an export says."""

    student: str
    path: tuple[str, ...] | None  # In the student's folder. None if there is no file to unpack.
    name: str = ""  # The student's.
    is_late: bool = False
    upload_number: int = 0  # Canvas numbers files in the order that they were uploaded.
    platform: str = ""


def parse_platform_names(names: Collection[str]) -> dict[str, ParsedName]:
    """Parse the names at the top of an export that Canvas or Moodle made, and omit the others.

    An ordinary name such as `dan_2024_11_03.py` fits Canvas's pattern too. So the pattern counts
    only if at least half of the submissions fit it, and no id goes with two students' names.
    """
    moodle = {name: _parse_moodle(found) for name in names if (found := _MOODLE.fullmatch(name))}
    canvas = {name: _parse_canvas(found) for name in names if (found := _CANVAS.fullmatch(name))}
    others = [name for name in names if name not in canvas and name not in moodle]
    plain = [name for name in others if "." not in name or parse_plain_name([name])]
    students = {(parsed.student, parsed.name) for parsed in canvas.values()}
    is_canvas = len(canvas) >= len(plain) and len(students) == len({id for id, _ in students})
    return canvas | moodle if is_canvas else moodle


def _parse_moodle(found: re.Match[str]) -> ParsedName:
    path: tuple[str, ...] | None = None
    if found["kind"] == "file":
        path = (found["file"],) if found["file"] else ()
    student = as_id(found["id"] or found["name"])
    return ParsedName(student, path, found["name"], platform="moodle")


def _parse_canvas(found: re.Match[str]) -> ParsedName:
    path = (found["file"],) if found["file"] else None
    name, is_late, upload = found["name"] or "", bool(found["late"]), int(found["upload"] or 0)
    return ParsedName(as_id(found["id"]), path, name, is_late, upload, platform="canvas")


def parse_plain_name(parts: Sequence[str]) -> ParsedName | None:
    """Each folder, file of code or archive at the top is a student's, and its name is the id."""
    top, *below = parts
    if below:
        return ParsedName(as_id(top), tuple(below))
    is_submission = top.lower().endswith(_SUBMISSION_SUFFIXES)
    stem = top.rpartition(".")[0] if is_submission else archive_stem(top)
    return ParsedName(as_id(stem), (top,)) if stem else None


def original_name(name: str) -> str:
    """Remove a copy's number: Canvas's `agent-1.py` and a browser's `agent (1).py` are agent.py."""
    return _COPY_NUMBER.sub("", name)
