"""The steps of a turn that are the same in whichever process an agent's code runs."""

import operator
import os
import sys
from functools import lru_cache
from typing import Any

from plyground_agents.agent import Agent, Report, Turn
from plyground_games import Game, SpecError, load_game
from plyground_sandbox.environment import LAUNCHED_VARIABLE

_LATE_SECONDS = 1  # The referee is to judge lateness, so we wait a little longer than it does.

_load_game = lru_cache(maxsize=32)(load_game)


def rules_of(spec: str) -> Game[Any] | None:
    """None if the game is not installed here."""
    try:
        return _load_game(spec)
    except SpecError:
        return None


def ask_for_move(agent: Agent, turn: Turn) -> str:
    """Returns the text of the agent's choice, legal or not."""
    choice = agent.choose(turn)
    move = turn.text_of(choice)
    if choice is None and move not in turn.move_texts:
        print("choose returned None. Does every path through it end in a return?", file=sys.stderr)
    return move


def patience(turn: Turn) -> float | None:
    """Seconds to wait for another process's move, before taking that process for hung.

    A referee that started us may excuse any amount of waiting for a core, and will kill us itself.
    """
    return None if LAUNCHED_VARIABLE in os.environ else max(0, turn.time_left) + _LATE_SECONDS


def checked_report(report: Report) -> Report:
    """The report in plain numbers that the protocol can carry."""
    try:
        value = None if report.value is None else float(report.value)
        depth, nodes = operator.index(report.depth), operator.index(report.nodes)
        if 0 <= depth < 2**32 and 0 <= nodes < 2**64:
            return Report(value, depth, nodes, bool(report.cut_short))
    except (AttributeError, OverflowError, TypeError, ValueError):
        pass
    raise SpecError(
        f"A report is Report(value, depth, nodes), with whole numbers from 0 for the last "
        f"two, unlike {report!r}."
    )
