"""Reads and writes moments, always with their time zones."""

import re
import zoneinfo
from datetime import datetime

from plyground_common.errors import SpecError
from plyground_common.wording import brief

_EXAMPLES = '"2027-03-01 17:00 Europe/London" or 2027-03-01T17:00+01:00'
# `fromisoformat` alone would take a date for midnight, and the offset after a date for a time.
_DATE_AND_TIME = re.compile(r"2\d{3}-\d\d-\d\d[T ]\d\d:\d\d")


def parse_time(text: str) -> datetime:
    """Read a date and a time of day, followed by an offset or by the name of a zone."""
    words = re.sub(r"UTC(?=[+-])", "", text).split()
    zone = _zone(words.pop()) if len(words) > 1 and words[-1][0].isalpha() else None
    moment = _read(" ".join(words))
    if moment is None:
        raise SpecError(f"Write a date, a time and a zone, like {_EXAMPLES}, not {brief(text)!r}.")
    if bool(zone) == bool(moment.tzinfo):
        raise SpecError(f"{brief(text)!r} needs one time zone, as in {_EXAMPLES}.")
    if zone is None:
        return moment
    moment = moment.replace(tzinfo=zone)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise SpecError(f"The clocks change at {text}. Give the offset instead, like +01:00.")
    return moment


def written_time(moment: datetime) -> str:
    """Write a moment to the minute, in a form that `parse_time` reads."""
    text = moment.isoformat(" ", "minutes")
    return f"{text[:16]} UTC{text[16:].removeprefix('+00:00')}"


def _read(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if _DATE_AND_TIME.match(text) else None
    except ValueError:
        return None


def _zone(name: str) -> zoneinfo.ZoneInfo:
    # EST is a zone too, but it ignores summer time. Etc/GMT+5 is five hours behind, not ahead.
    places = (each for each in zoneinfo.available_timezones() if re.match(r"(?!Etc)\w+/", each))
    names = {each.lower(): each for each in places}
    known = (names | {"utc": "UTC", "z": "UTC"}).get(name.lower())
    if known is None:
        raise SpecError(f"{brief(name)!r} is not a time zone like America/New_York or UTC.")
    return zoneinfo.ZoneInfo(known)
