"""Blocks imports of the built-in searches, engine and models, for `--unaided`."""

import sys

UNAIDED_VARIABLE = "PLYGROUND_UNAIDED"  # Set by the referee, and inherited by child processes.

# The subpackages that cannot be imported. Each is a folder, so that a sandbox can hide it.
WITHHELD = ("analysis", "builtin", "engine", "learning", "search", "studies")
# These only call the subpackages above. They are listed so that marking notes an import of one.
_CALLERS = ("plyground.solve", "plyground.tree", "plyground_app.analysis", "plyground_app.learning")
_MODULES = {*_CALLERS, *(f"plyground_agents.{name}" for name in WITHHELD)}


def is_withheld(module: str) -> bool:
    return ".".join(module.split(".")[:2]) in _MODULES


class _ImportBlocker:
    def find_spec(self, name: str, *_: object) -> None:
        if is_withheld(name):
            raise ImportError(f"{name} is withheld here: write your own search.", name=name)


def withhold() -> None:
    sys.meta_path.insert(0, _ImportBlocker())
