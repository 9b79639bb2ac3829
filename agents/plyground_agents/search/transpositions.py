"""A transposition table for any of the searches."""

from collections.abc import Callable
from typing import Any

from plyground_agents.search.tree import Node

MAX_ENTRIES = 1_000_000


class TooManyPositions(Exception):
    """The game is too large for the transposition table."""


class TranspositionTable:
    """An observer that caches the result of each step of a search.

    Use one for each game and seat, with no discount: a value must not depend on the path to it.
    """

    def __init__(self) -> None:
        self._results: dict[object, Any] = {}

    def __call__(self, algorithm: Callable[..., Any], node: Node, *args: Any) -> Any:
        key = (node.position, node.depth, algorithm, args)
        if key not in self._results:
            if len(self._results) >= MAX_ENTRIES:
                raise TooManyPositions
            self._results[key] = algorithm(node, *args)
        return self._results[key]
