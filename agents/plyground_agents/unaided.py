"""Blocks imports of the built-in searches, engine and models, for `--unaided`."""

import sys

UNAIDED_VARIABLE = "PLYGROUND_UNAIDED"  # Set by the referee, and inherited by child processes.

# The subpackages that cannot be imported. Each is a folder, so that a sandbox can hide it.
WITHHELD = ("analysis", "builtin", "engine", "learning", "search", "studies")


def is_withheld(module: str) -> bool:
    package, _, rest = module.partition(".")
    return package == "plyground_agents" and rest.partition(".")[0] in WITHHELD


class _ImportBlocker:
    def find_spec(self, name: str, *_: object) -> None:
        if is_withheld(name):
            raise ImportError(f"{name} is withheld here: write your own search.", name=name)


def withhold() -> None:
    sys.meta_path.insert(0, _ImportBlocker())
