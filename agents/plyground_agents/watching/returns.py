"""Notes the number that an agent's function returns for a position, to be drawn beside it."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator
from numbers import Real
from types import FrameType
from typing import Any

from plyground_agents.watching.probes import ROOT

_OUR_MODULES = ("plyground_games", "plyground_agents.watching")


@contextlib.contextmanager
def recording_returns(
    node_of: Callable[[Any], int | None], values: dict[int, float]
) -> Iterator[None]:
    """Fill `values` by node. `node_of` gives None for anything but a position of the search."""
    nodes: dict[FrameType, int] = {}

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
            node, value = nodes.pop(frame), _number_in(result)
            if value is not None:
                values[node] = value

    earlier = sys.getprofile()
    sys.setprofile(on_event)
    try:
        yield
    finally:
        sys.setprofile(earlier)


def _number_in(result: Any) -> float | None:
    """Return a result that is a number, or the value in a pair of a value and a move."""
    parts = result if isinstance(result, tuple) and len(result) == 2 else (result,)
    numbers = [part for part in parts if isinstance(part, Real) and not isinstance(part, bool)]
    if len(numbers) == 2:  # The move is a number too.
        numbers = [number for number in numbers if isinstance(number, float)]
    return float(numbers[0]) if len(numbers) == 1 and not math.isnan(numbers[0]) else None
