"""A transposition table for any of the searches."""

from collections.abc import Callable
from typing import Any

from plyground_agents.search.tree import Node

MAX_ENTRIES = 1_000_000


class TooManyPositions(Exception):
    """The game is too large to be remembered whole."""


class Memory:
    """An observer that answers a question which has been asked before, without a search.

    Use one for each game and seat, and with no haste: a value must not depend on the way to it.
    """

    def __init__(self) -> None:
        self._answers: dict[object, Any] = {}

    def __call__(self, algorithm: Callable[..., Any], node: Node, *args: Any) -> Any:
        question = (node.position, node.depth, algorithm, args)
        if question not in self._answers:
            if len(self._answers) >= MAX_ENTRIES:
                raise TooManyPositions
            self._answers[question] = algorithm(node, *args)
        return self._answers[question]
