"""Sorts what a user named for `check` into a tournament's file, a game, submissions and agents."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from plyground_agents.bundles.folders import MANIFEST
from plyground_app.checking.settings import CheckSettings
from plyground_app.inputs.game_files import names_rules
from plyground_app.submissions.intake import is_export
from plyground_common.errors import SpecError


def read_request(names: Sequence[str], given: Mapping[str, Any]) -> CheckSettings:
    """Settings with no agents and no submissions ask for a check of their game's rules."""
    toml = next(filter(_is_tournament_file, names), None)
    names = [name for name in names if name != toml]
    values = dict(given)
    if toml:
        values.setdefault("rounds", CheckSettings.rounds)  # A file's rounds are for its tournament.
    if len(names) == 1 and not (toml or values.get("game")) and names_rules(names[0]):
        values["game"] = names.pop()
    file = Path(toml) if toml else None
    if names or values.get("submissions"):  # They take the place of the file's.
        has_adapter = CheckSettings.from_file(file, **values).adapter  # It wraps only submissions.
        is_submission = os.path.exists if has_adapter else _is_export
        exports = list(filter(is_submission, names))
        values["submissions"] = [*exports, *values.get("submissions", [])]
        values["agents"] = [name for name in names if name not in exports]

    settings = CheckSettings.from_file(file, **values)
    if not (settings.agents or settings.submissions):
        if toml:
            raise SpecError(f"{toml} has no agents or submissions. Name an agent after it.")
        if settings.search is not None:
            raise SpecError("Name the agent whose search is to be checked.")
        if not settings.game:
            raise SpecError("Name an agent to check, or a game with --game.")
    return settings


def _is_export(name: str) -> bool:
    return is_export(Path(name))


def _is_tournament_file(name: str) -> bool:
    has_kind = ":" in name[2:]  # Such as cmd:, but not a Windows drive.
    return name.lower().endswith(".toml") and Path(name).name != MANIFEST and not has_kind
