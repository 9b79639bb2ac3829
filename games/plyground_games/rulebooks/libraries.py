"""Tells libraries, which stay outside a game's hash, from the user's own modules."""

import importlib.util
import re
import sys
from pathlib import Path

_OURS = re.compile(r"plyground(_(agents|app|cli|common|games|sandbox|server|web))?")
_SITE_FOLDERS = {"site-packages", "dist-packages"}


def is_standard(name: str) -> bool:
    """Whether a top-level module is Python's or Plyground's, which no file of the rules hides."""
    return name in sys.stdlib_module_names or bool(_OURS.fullmatch(name))


def location_of(name: str) -> Path | None:
    """Find the file or folder from which this process would import a top-level module."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations))).absolute()
    return Path(spec.origin).absolute() if spec and spec.origin and spec.has_location else None


def is_installed(location: Path) -> bool:
    """Whether an installer put a module there. An editable install is the user's own code."""
    return bool(_SITE_FOLDERS & set(location.parts)) or any(location.parent.glob("*.dist-info"))
