"""A game tree, grown as a search walks it.

All that the algorithms share is here (counting, limits, leaf values, move order), so that each
of them is only its own idea.
"""

import enum
import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from plyground_games import Game, Move, Mover, Position

# Estimates stay within this share of a win, so that any win beats any estimate.
_BEST_ESTIMATE = 0.99


class Kind(enum.Enum):
    MAX = enum.auto()  # The searching seat moves.
    MIN = enum.auto()  # Its opponent moves.
    CHANCE = enum.auto()
    LEAF = enum.auto()  # The game is over, or the search goes no deeper.


class OutOfNodes(Exception):
    """The search has visited as many nodes as it may."""


class OutOfTime(Exception):
    """The search has reached its deadline."""


@dataclass
class Search:
    """One seat's search of a two-player, zero-sum game. All values are that seat's utility."""

    game: Game[Any]
    seat: Mover
    max_nodes: float = math.inf
    deadline: float = math.inf  # On `time.monotonic`.
    # A result shrinks by this share for each ply before it: win quickly, lose slowly.
    haste: float = 1e-6

    nodes: int = field(default=0, init=False)
    estimates: int = field(default=0, init=False)  # Leaves at which the game was not over.
    # How well each move has done at each ply. Those that did well are tried first.
    merit: defaultdict[int, Counter[Move]] = field(
        default_factory=lambda: defaultdict(Counter), init=False
    )

    def __post_init__(self) -> None:
        sign = 1 if self.seat is Mover.FIRST else -1
        self._estimate_limit = sign * _BEST_ESTIMATE * self.game.traits.max_utility

    def root(self, position: Position, depth: float = math.inf) -> "Node":
        """The tree of `depth` plies below a position. Chance's moves are not counted as plies."""
        return Node(self, position, None, 0, depth)

    def count_node(self) -> None:
        if self.nodes >= self.max_nodes:
            raise OutOfNodes
        if time.monotonic() >= self.deadline:
            raise OutOfTime
        self.nodes += 1

    def estimate(self, position: Position) -> float:
        """The game's evaluation, squeezed between a loss and a win with its order kept."""
        self.estimates += 1
        evaluation = self.game.evaluate(position)
        return self._estimate_limit * evaluation / (abs(evaluation) + self.game.evaluation_scale)


class Node:
    """A position at its place in a search. Making one counts as visiting it."""

    __slots__ = ("depth", "is_over", "kind", "move", "ply", "position", "search")

    def __init__(
        self, search: Search, position: Position, move: Move, ply: int, depth: float
    ) -> None:
        search.count_node()
        self.search = search
        self.position = position
        self.move = move  # The one that led here.
        self.ply = ply  # Plies above this node.
        self.depth = depth  # Plies left below it.

        mover = position.mover()
        self.is_over = mover is Mover.NOBODY
        if mover is Mover.CHANCE:
            self.kind = Kind.CHANCE
        elif self.is_over or depth == 0:
            self.kind = Kind.LEAF
        else:
            self.kind = Kind.MAX if mover is search.seat else Kind.MIN

    def leaf_value(self) -> float:
        """The utility if the game is over, otherwise an estimate of it."""
        search = self.search
        if self.is_over:
            return self.position.utilities()[search.seat] * (1 - search.haste * self.ply)
        return search.estimate(self.position)

    def children(self) -> Iterator["Node"]:
        """Below a MAX or MIN node, in the game's order."""
        return self._after(self.position.moves())

    def promising_children(self) -> Iterator["Node"]:
        """Below a MAX or MIN node, starting with the moves that did best elsewhere at this ply."""
        merit = self.search.merit[self.ply]
        return self._after(sorted(self.position.moves(), key=merit.__getitem__, reverse=True))

    def remember(self, child: "Node") -> None:
        """Notes that a child's move did well. The larger the subtree, the more it counts."""
        self.search.merit[self.ply][child.move] += int(min(self.depth, 10)) ** 2

    def chance_children(self) -> Iterator[tuple[float, "Node"]]:
        """Below a chance node, each with its probability."""
        search, position = self.search, self.position
        for move, probability in search.game.chances(position):
            yield probability, Node(search, position.play(move), move, self.ply, self.depth)

    def _after(self, moves: Iterable[Move]) -> Iterator["Node"]:
        for move in moves:
            yield Node(self.search, self.position.play(move), move, self.ply + 1, self.depth - 1)
