"""Whose a file is, by the names that learning platforms give to what they export."""

import hashlib
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from plyground_agents.spec.parsing import LONGEST_DEFAULT_NAME, fit_for_a_name
from plyground_app.submissions.archives import archive_stem
from plyground_server.identity import composed

_CANVAS = re.compile(
    r"(?:(?P<name>.+?)_)??(?P<late>(?i:late)_)?(?P<id>(?<=_)\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)",
    re.DOTALL,
)
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
)
_COPY = re.compile(r"(?<=.)(?:-\d{1,3}| ?\(\d{1,3}\))+(?=(?:\.[A-Za-z]\w*)+$)")
_CODE = (".py", ".ipynb", ".rar", ".7z")
_LONGEST_TEXT = 1000  # Composing a run of accents takes time by the square of its length.


class Place(NamedTuple):
    student: str
    path: tuple[str, ...] | None  # Within their folder. None for text that they typed in.
    name: str = ""
    is_late: bool = False
    upload: int = 0  # Canvas numbers files in the order that they came.
    is_platforms: bool = False


def platforms_places(names: Collection[str]) -> dict[str, Place]:
    """Of the names at an export's top. Canvas's look like many a file's, so most must be such."""
    moodles = {name: _moodles(found) for name in names if (found := _MOODLE.fullmatch(name))}
    canvass = {name: _canvass(found) for name in names if (found := _CANVAS.fullmatch(name))}
    owners = {(place.student, place.name) for place in canvass.values()}
    others = [name for name in names if name not in canvass and name not in moodles]
    others = [name for name in others if "." not in name or plain_place([name])]
    is_canvas = len(canvass) >= len(others) and len(owners) == len(dict(owners))
    return (canvass if is_canvas else {}) | moodles


def _moodles(found: re.Match[str]) -> Place:
    path = tuple(filter(None, [found["file"]])) if found["kind"] == "file" else None
    return Place(as_id(found["id"] or found["name"]), path, found["name"], is_platforms=True)


def _canvass(found: re.Match[str]) -> Place:
    path, upload = (found["file"],) if found["file"] else None, int(found["upload"] or 0)
    return Place(as_id(found["id"]), path, found["name"] or "", bool(found["late"]), upload, True)


def plain_place(parts: Sequence[str]) -> Place | None:
    """A folder, a file of code or an archive is a student, and its name is the id."""
    if parts[1:]:
        return Place(as_id(parts[0]), tuple(parts[1:]))
    stem = parts[0].rpartition(".")[0] if parts[0].lower().endswith(_CODE) else None
    stem = stem or archive_stem(parts[0])
    return Place(as_id(stem), tuple(parts)) if stem else None


def original_name(name: str) -> str:
    """agent.py, for Canvas's agent-1.py and a browser's agent (1).py."""
    return _COPY.sub("", name)


def as_id(text: str) -> str:
    """One that can name an agent."""
    id = fit_for_a_name(composed(text[:_LONGEST_TEXT]))
    return f"{id[:50]}~{short_hash(id)}" if len(id) > LONGEST_DEFAULT_NAME else id


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def in_order(id: str) -> list[tuple[int, str]]:
    """A key that sorts 9 before 10."""
    parts = re.split(r"(\d+)", id.casefold())
    return [(len(part) if part.isdecimal() else 0, part) for part in parts]
