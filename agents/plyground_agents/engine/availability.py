"""Says whether Numba can be used. Importing this module does not load Numba."""

import functools
import importlib
import importlib.util

from plyground_games import SpecError

# Without the option, pip would try to compile llvmlite where it has no wheel.
_REMEDY = (
    "pip install --upgrade --only-binary :all: numba "
    "(if that finds none for your machine, install Plyground with Python 3.13)"
)
MISSING = f"it needs Numba, which is not installed. Run: {_REMEDY}"


def is_numba_installed() -> bool:
    """Look for Numba without importing it, which would delay a referee."""
    return importlib.util.find_spec("numba") is not None


@functools.cache
def why_unavailable() -> str | None:
    """Import Numba. Return None if that works, and otherwise a message with the remedy."""
    try:
        importlib.import_module("numba")
    except (ImportError, OSError) as error:  # llvmlite raises OSError if its library is unusable.
        return f"The engine needs Numba, which cannot be imported: {error}. Run: {_REMEDY}"
    return None


def require_numba() -> None:
    if reason := why_unavailable():
        raise SpecError(reason)
