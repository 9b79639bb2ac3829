"""Reads and writes moments, always with their time zones."""

import zoneinfo
from datetime import datetime

from plyground_common.errors import SpecError
from plyground_common.wording import brief

_EXAMPLES = '"2027-03-01 17:00 Europe/London" or 2027-03-01T17:00+01:00'
_YEARS = range(2000, 3000)


def parse_time(text: str) -> datetime:
    """Read a date and a time of day, followed by an offset or by the name of a zone."""
    words = text.split()
    zone = _zone(words.pop()) if len(words) > 1 and words[-1][0].isalpha() else None
    written = " ".join(words)
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        moment = None
    if moment is None or moment.year not in _YEARS or ":" not in written[:14]:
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
    return f"{text[:16]} {text[16:].replace('+00:00', 'UTC')}"


def _zone(name: str) -> zoneinfo.ZoneInfo:
    # An abbreviation such as EST is a zone too, but one that ignores summer time.
    names = {each.lower(): each for each in zoneinfo.available_timezones() if "/" in each}
    known = (names | {"utc": "UTC", "z": "UTC"}).get(name.lower())
    if known is None:
        raise SpecError(f"{brief(name)!r} is not a time zone like America/New_York or UTC.")
    return zoneinfo.ZoneInfo(known)
