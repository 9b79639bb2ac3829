"""Turns the numbered action of another ecosystem's agent into a move."""

import sys
from collections.abc import Mapping
from numbers import Real
from typing import Any

from plyground_common.wording import brief


def as_action(answer: Any) -> int | None:
    """Read a whole number, which may be NumPy's or a tensor of one. Return None for all else."""
    if hasattr(answer, "item"):
        try:
            answer = answer.item()
        except (ValueError, RuntimeError):  # It holds several numbers.
            return None
    is_whole = isinstance(answer, Real) and not isinstance(answer, bool) and answer % 1 == 0
    return int(answer) if is_whole else None


def move_for(answer: Any, legal: Mapping[int, str]) -> str:
    """Return the text of an action. An illegal one gets a text that the referee will reject."""
    action = as_action(answer)
    if action is not None and action in legal:
        return legal[action]
    shown = brief(repr(answer if action is None else action))
    print(f"The agent returned {shown}. The legal actions are {sorted(legal)}.", file=sys.stderr)
    return f"action {shown}"
