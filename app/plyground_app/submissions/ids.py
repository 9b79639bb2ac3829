"""Makes, compares and sorts the ids and names of students and teams."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from plyground_agents.spec.names import LONGEST_DEFAULT_NAME, fit_for_a_name
from plyground_common.user_files import CLUTTER
from plyground_server.identity import normalized_name

_LONGEST_TEXT = 1000  # Normalizing a run of accents takes quadratic time.
# A spreadsheet may save the id 12 as 12.0 or 12,00.
_WHOLE_NUMBER = re.compile(r"(?P<digits>'?\d+)(\.0+|,00?)?")
_WINDOWS_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")


def as_id(text: str) -> str:
    """Turn any text into an id that is valid as an agent's name."""
    id = fit_for_a_name(normalized_name(text[:_LONGEST_TEXT]))
    return f"{id[:50]}~{short_hash(id)}" if len(id) > LONGEST_DEFAULT_NAME else id


def unnamed_team_id(members: Iterable[str]) -> str:
    return as_id("+".join(sorted(members, key=natural_order)))


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def safe_file_names(ids: Sequence[str]) -> list[str]:
    """A name for each id's file or folder, which is valid and distinct on any file system."""
    spellings = Counter(id.casefold() for id in ids)  # Some file systems ignore case.
    names: list[str] = []
    for id in ids:
        name = re.sub(r"[^\w -]", "_", id)
        is_reserved = CLUTTER.fullmatch(name) or _WINDOWS_DEVICE.fullmatch(name)
        if name != id or is_reserved or spellings[id.casefold()] > 1:
            name += f"-{short_hash(id)}"
            while name.casefold() in spellings:  # Another id is spelled just like this name.
                name += "_"
            spellings[name.casefold()] += 1
        names.append(name)
    return names


def without_decimals(id: str) -> str:
    number = _WHOLE_NUMBER.fullmatch(id)
    return number["digits"] if number else id


def id_key(id: str) -> str:
    """A key for comparing ids, which ignores case and how a spreadsheet writes a number."""
    key = without_decimals(as_id(id).casefold()) if id else ""
    digits = key.removeprefix("'")
    return (digits.lstrip("0") or "0") if digits.isdecimal() else key


def name_words(name: str) -> list[str]:
    """Split a name into words, without the case, accents and signs that platforms may change."""
    # Moodle writes & as &amp; and then leaves some signs out of the names of files.
    plain = re.sub(r"""&?amp;|[&<>"`|':/\\*?]""", "", name[:_LONGEST_TEXT].casefold())
    letters = (c for c in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(c))
    return re.findall(r"[^\s,._-]+", "".join(letters))


def team_key(name: str) -> str:
    """A key for comparing the name of a team with the name of its file."""
    return " ".join(name_words(name)) or name


def natural_order(text: str) -> list[tuple[int, str]]:
    """A key that sorts 9 before 10."""
    parts = re.split(r"(\d+)", text.casefold())
    return [(len(part) if part.isdecimal() else 0, part) for part in parts]
