"""Makes, compares and sorts students' ids."""

import hashlib
import re

from plyground_agents.spec.parsing import LONGEST_DEFAULT_NAME, fit_for_a_name
from plyground_server.identity import normalized_name

_LONGEST_TEXT = 1000  # Normalizing a run of accents takes quadratic time.
# A spreadsheet may save the id 12 as 12.0 or 12,00.
_WHOLE_NUMBER = re.compile(r"(?P<digits>'?\d+)(\.0+|,00?)?")


def as_id(text: str) -> str:
    """Turn any text into an id that is valid as an agent's name."""
    id = fit_for_a_name(normalized_name(text[:_LONGEST_TEXT]))
    return f"{id[:50]}~{short_hash(id)}" if len(id) > LONGEST_DEFAULT_NAME else id


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def without_decimals(id: str) -> str:
    number = _WHOLE_NUMBER.fullmatch(id)
    return number["digits"] if number else id


def id_key(id: str) -> str:
    """A key for comparing ids, which ignores case and how a spreadsheet writes a number."""
    key = without_decimals(as_id(id).casefold()) if id else ""
    digits = key.removeprefix("'")
    return (digits.lstrip("0") or "0") if digits.isdecimal() else key


def natural_order(text: str) -> list[tuple[int, str]]:
    """A key that sorts 9 before 10."""
    parts = re.split(r"(\d+)", text.casefold())
    return [(len(part) if part.isdecimal() else 0, part) for part in parts]
