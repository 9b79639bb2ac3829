"""The error for what a user named wrongly, and its usual messages."""

import difflib
import importlib.util
from collections.abc import Iterable

from plyground_games.wording import brief


class SpecError(ValueError):
    """A game, an agent or an option was named wrongly."""


def unknown(what: str, typed: str, valid: Iterable[str]) -> SpecError:
    """The error for a name that is not among the valid ones."""
    names, typed = list(valid), brief(typed, 100)
    close = difflib.get_close_matches(typed.lower(), names, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    choices = f"Choose from: {', '.join(names)}." if names else "There are none."
    return SpecError(f"Unknown {what} {typed!r}.{hint} {choices}")


def require_extra(what: str, module: str, requirement: str) -> None:
    if not importlib.util.find_spec(module):
        raise SpecError(f"{what} needs a package that is missing. Run: pip install '{requirement}'")
