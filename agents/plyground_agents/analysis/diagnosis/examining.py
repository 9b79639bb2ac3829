"""Puts the cases to an agent, and reports the first fault that is certain."""

from typing import Any

from plyground_agents.analysis.diagnosis.findings import SearchFinding
from plyground_agents.analysis.diagnosis.standards import Standard
from plyground_agents.watching.probes import Ask
from plyground_games import Game


def examine(game: Game[Any], standard: Standard, ask: Ask) -> SearchFinding:
    raise NotImplementedError
