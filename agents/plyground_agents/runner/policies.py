"""Adds to a sandbox's policy what any agent needs: the SDK, and the rules."""

import importlib.util
import sys
from dataclasses import replace
from pathlib import Path

from plyground_agents.asking import rules_of
from plyground_agents.unaided import UNAIDED_VARIABLE, WITHHELD
from plyground_sandbox.policy import Policy

_SDK = ("plyground", "plyground_agents", "plyground_common", "plyground_games", "plyground_sandbox")


def for_agent(policy: Policy, game: str) -> Policy:
    packages = filter(None, map(importlib.util.find_spec, _SDK))
    readable = [path for package in packages for path in package.submodule_search_locations or ()]
    if game and (rules := rules_of(game)) and rules.rules_hash:
        from plyground_games.own_games import installed_files  # It is slow to import.

        # The rules may be in an editable install.
        module = sys.modules[type(rules).__module__.partition(".")[0]]
        readable += getattr(module, "__path__", None) or [str(module.__file__)]
        readable += map(str, installed_files(rules))
    withheld = []
    if policy.variables.get(UNAIDED_VARIABLE):
        withheld = [str(Path(__file__).parents[1] / name) for name in WITHHELD]
    return replace(policy, readable=[*policy.readable, *readable], withheld=withheld)
