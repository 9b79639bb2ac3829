"""What a file's name in an export says, and how a name that no platform made is read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from plyground_app.submissions.archives import archive_stem
from plyground_app.submissions.ids import as_id

CLASS_INDEX = "plyground-class.json"  # At the top of a hosted ladder's zip.

# Canvas numbers the first copies of a name, and gives later ones a UUID.
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_COPY_NUMBER = re.compile(rf"(?<=.)(?:-{_UUID}|-\d{{1,3}}| ?\(\d{{1,3}}\))+(?=(?:\.[A-Za-z]\w*)+$)")
_SUBMISSION_SUFFIXES = (".py", ".ipynb", ".rar", ".7z")  # Besides the archives that are unpacked.


class ParsedName(NamedTuple):
    """What a file's name in an export says."""

    student: str
    path: tuple[str, ...] | None  # In the student's folder. None if there is no file to unpack.
    name: str = ""  # The student's.
    is_late: bool = False
    upload_number: int = 0  # It is higher for a later upload. It is 0 if the name does not tell.
    platform: str = ""
    platform_id: str = ""
    attempt: str = ""  # The time of its attempt, in an export that has all of a student's attempts.
    members: tuple[tuple[str, str], ...] = ()  # The id and the name of each student of a team.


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
