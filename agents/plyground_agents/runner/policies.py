"""Adds to a sandbox's policy what any agent needs: the SDK, and the rules."""

import importlib.util
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from plyground_agents.asking import rules_of
from plyground_agents.unaided import UNAIDED_VARIABLE, WITHHELD
from plyground_games import Game
from plyground_games.catalogue import rules_files
from plyground_sandbox.policy import Policy

_SDK = ("plyground", "plyground_agents", "plyground_common", "plyground_games", "plyground_sandbox")


def for_agent(policy: Policy, game: str) -> Policy:
    packages = filter(None, map(importlib.util.find_spec, _SDK))
    readable = [path for package in packages for path in package.submodule_search_locations or ()]
    rules = rules_of(game) if game else None
    if rules and rules.rules_hash and not rules_files(rules):
        readable += _installed_paths(rules)
    withheld = []
    if policy.variables.get(UNAIDED_VARIABLE):
        withheld = [str(Path(__file__).parents[1] / name) for name in WITHHELD]
    return replace(policy, readable=[*policy.readable, *readable], withheld=withheld)


def _installed_paths(rules: Game[Any]) -> list[str]:
    """List the package and the other files of an installed game, which may be editable."""
    from plyground_games.rulebooks.installed import sources_of  # It is slow to import.

    package = sys.modules[type(rules).__module__.partition(".")[0]]
    files = [str(source.path) for source in sources_of(type(rules)).files.values()]
    return [*getattr(package, "__path__", ()), *files]
