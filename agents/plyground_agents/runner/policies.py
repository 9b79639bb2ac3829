"""Adds to a sandbox's policy what any agent needs: the SDK, and the rules."""

import sys
from dataclasses import replace
from pathlib import Path

import plyground
import plyground_agents
import plyground_common
import plyground_games
import plyground_sandbox
from plyground_agents.asking import rules_of
from plyground_agents.unaided import UNAIDED_VARIABLE, WITHHELD
from plyground_sandbox.policy import Policy


def for_agent(policy: Policy, game: str) -> Policy:
    packages = [plyground, plyground_agents, plyground_common, plyground_games, plyground_sandbox]
    readable = [path for package in packages for path in package.__path__]
    if game and (rules := rules_of(game)):  # They may come from a package installed in place.
        module = sys.modules[type(rules).__module__.partition(".")[0]]
        readable += getattr(module, "__path__", [str(module.__file__)])
    withheld = []
    if policy.variables.get(UNAIDED_VARIABLE):
        withheld = [str(Path(plyground_agents.__path__[0], name)) for name in WITHHELD]
    return replace(policy, readable=[*policy.readable, *readable], withheld=withheld)
