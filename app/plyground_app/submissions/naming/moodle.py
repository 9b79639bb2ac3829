"""Moodle's names, such as `Name_71_assignsubmission_file`, from mod/assign's downloader.

In an assignment for groups, current versions give the group's name and id, and no id for the
default group. Older ones give each member a copy, as `Group-Name_71`. Only a roster tells which.
"""

import re
from collections.abc import Collection

from plyground_app.submissions.file_names import ParsedName
from plyground_app.submissions.ids import as_id

_NAME = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
)


def parse(names: Collection[str]) -> dict[str, ParsedName]:
    return {name: _parsed(found) for name in names if (found := _NAME.fullmatch(name))}


def _parsed(found: re.Match[str]) -> ParsedName:
    path: tuple[str, ...] | None = None
    if found["kind"] == "file":
        path = (found["file"],) if found["file"] else ()
    student = as_id(found["id"] or found["name"])
    return ParsedName(
        student, path, found["name"], platform="moodle", platform_id=found["id"] or ""
    )
