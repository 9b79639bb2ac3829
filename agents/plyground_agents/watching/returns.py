"""Notes the number that an agent's function returns for a position, to be drawn beside it."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator
from numbers import Real
from types import CodeType, FrameType
from typing import Any

from plyground_agents.watching.probes import ROOT

_OUR_MODULES = ("plyground_games", "plyground_agents.watching")


@contextlib.contextmanager
def recording_returns(
    node_of: Callable[[Any], int | None], values: dict[int, float]
) -> Iterator[None]:
    """Fill `values` by node. `node_of` gives None for anything but a position of the search."""
    nodes: dict[FrameType, int] = {}
    places: dict[CodeType, int] = {}

    def on_event(frame: FrameType, event: str, result: Any) -> None:
        if event == "call" and not frame.f_globals.get("__name__", "").startswith(_OUR_MODULES):
            names = frame.f_code.co_varnames[: frame.f_code.co_argcount]
            arguments = [frame.f_locals.get(name) for name in names]
            # A search may wrap each position in a node of its own.
            arguments += [getattr(argument, "position", None) for argument in arguments]
            given = [node for node in map(node_of, arguments) if node is not None]
            if given and max(given) != ROOT:  # For the root, a function may return a move.
                nodes[frame] = max(given)
        elif event == "return" and frame in nodes:
            node, value = nodes.pop(frame), _number_in(result, frame.f_code, places)
            if value is not None:
                values[node] = value

    earlier = sys.getprofile()
    sys.setprofile(on_event)
    try:
        yield
    finally:
        sys.setprofile(earlier)


def _is_number(part: Any) -> bool:
    return isinstance(part, Real) and not isinstance(part, bool)


def _number_in(result: Any, function: CodeType, places: dict[CodeType, int]) -> float | None:
    """Return a result that is a number, or the value in a dict or a pair that has a move too.

    A move may be a number too. `places` holds where each function put the value when that was
    clear, as it is at a leaf.
    """
    if isinstance(result, dict):
        result = result.get("value", result.get("score"))
    parts = result if isinstance(result, tuple) and len(result) == 2 else (result,)
    found = [i for i, part in enumerate(parts) if _is_number(part)]
    if len(found) == 2:
        floats = [i for i in found if isinstance(parts[i], float)]
        found = [places[function]] if function in places else floats
    if len(found) != 1 or math.isnan(parts[found[0]]):
        return None
    if len(parts) == 2:
        places[function] = found[0]
    return float(parts[found[0]])
