"""Checks the record of a probe. The agent's own process wrote it, so it may hold anything."""

import math
from typing import Any

from pydantic import TypeAdapter

from plyground_agents.analysis.diagnosis.log import Log
from plyground_agents.asking import LONGEST_TEXT, checked_report
from plyground_agents.watching.probes import NOT_LEGAL, Observation, Probe
from plyground_games import Game
from plyground_games.move_lists import positions_along

DEEPEST = 200  # In moves. The judge follows a line by recursion.
_STEPS_PER_PLAY = 11  # The recorder stops an agent before this.
_OBSERVATION = TypeAdapter(Observation)


def read_observation(answer: dict[str, Any], game: Game[Any], probe: Probe) -> Observation:
    """Return an observation that `Log` can read. If the answer holds none, its `failure` is set."""
    if "observation" not in answer:
        return _failed(str(answer.get("failure") or "The agent's process gave no answer."))
    root = position_of(game, probe)
    try:
        seen = _OBSERVATION.validate_python(answer["observation"])
        _check_sizes(seen, probe)
        _check_indexes(seen)
        _clean(seen)
        if _depth(seen) > DEEPEST:
            return _failed(seen.failure or f"The agent searched over {DEEPEST} moves ahead.")
        Log(game, root, seen)  # Only the rules can tell whether a move's index is too high.
    except (IndexError, ValueError):
        return _failed("The record of the agent's search was spoiled in the agent's process.")
    return seen


def position_of(game: Game[Any], probe: Probe) -> Any:
    if probe.state:
        return game.restore(probe.state)
    *_, last = positions_along(game, probe.moves)
    return last


def _failed(cause: str) -> Observation:
    return Observation(failure=cause[-LONGEST_TEXT:])


def _check_sizes(seen: Observation, probe: Probe) -> None:
    plays = len(seen.plays)
    _require(plays <= probe.most_steps)
    _require(len(seen.steps) <= _STEPS_PER_PLAY * probe.most_steps + 1)
    _require(len(seen.call_stacks) <= plays and len(seen.values) <= plays + 1)


def _check_indexes(seen: Observation) -> None:
    for node, (parent, move, call_stack) in enumerate(seen.plays, 1):
        _require(0 <= parent < node and move >= NOT_LEGAL)
        _require(0 <= call_stack < len(seen.call_stacks))
    nodes = range(len(seen.plays) + 1)
    _require(all(node in nodes for _, node in seen.steps))
    _require(all(node in nodes for node, _ in seen.values))
    _require(0 <= (seen.steps_in_time or 0) <= len(seen.steps))


def _clean(seen: Observation) -> None:
    """Shorten the texts, and leave out each value that is not a number."""
    seen.failure = seen.failure[-LONGEST_TEXT:]
    seen.move = seen.move and seen.move[-LONGEST_TEXT:]
    seen.values = [(node, value) for node, value in seen.values if not math.isnan(value)]
    if seen.report:
        is_number = not math.isnan(seen.report.value or 0)
        seen.report = checked_report(seen.report) if is_number else None


def _depth(seen: Observation) -> int:
    depths = [0]
    for parent, _, _ in seen.plays:
        depths.append(depths[parent] + 1)
    return max(depths)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("The observation contradicts itself.")
