"""Brightspace's names, such as `397063-2557369 - First Last - Sep 24, 2024 926 PM`.

That is an attempt's folder, or the start of a file's name. A group's name precedes the submitter's.
D2L does not document the numbers. The first is taken as the user or group, and that is checked.
"""

import contextlib
import re
from collections.abc import Collection
from datetime import datetime

from plyground_app.submissions.file_names import ParsedName
from plyground_app.submissions.ids import as_id
from plyground_common.errors import SpecError

_NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<date>(?:(?!- ).)*\b20\d\d\b(?:(?! - ).)*)"
    r"(?: - (?P<file>.+))?",
    re.DOTALL,
)
_DATE = re.compile(r"(?P<day>.+) (?P<hour>\d\d?)[_:.h]?(?P<minute>\d\d) ?(?P<half>[AP]M)?")
_DAY_FORMATS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")


def parse(names: Collection[str]) -> dict[str, ParsedName]:
    parsed = {name: _parsed(found) for name in names if (found := _NAME.fullmatch(name))}
    first_names: dict[str, str] = {}
    for name, each in sorted(parsed.items()):
        first = first_names.setdefault(each.student, name)
        if parsed[first].name != each.name:
            raise SpecError(
                "The first number in Brightspace's names should be the student's, but two students "
                f"share one:\n  {first}\n  {name}\n"
                "Unzip the export, and name each student's folder after their id."
            )
    return parsed


def _parsed(found: re.Match[str]) -> ParsedName:
    return ParsedName(
        student=as_id(found["id"]),
        path=(found["file"],) if found["file"] else (),
        name=found["name"].partition(" - ")[0],
        upload_number=_time_as_number(found["date"]),
        platform="brightspace",
        platform_id=found["id"],
        attempt=found["date"],
    )


def _time_as_number(date: str) -> int:
    """Return the time's digits from the year to the minute, or 0 if the date is not in English."""
    found = _DATE.fullmatch(date.upper().replace(",", "").replace("SEPT ", "SEP "))
    if not found:
        return 0
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "PM" else 0)
    for format in _DAY_FORMATS:
        with contextlib.suppress(ValueError):
            day = datetime.strptime(found["day"], format)
            return int(f"{day:%Y%m%d}{hour:02}{found['minute']}")
    return 0
