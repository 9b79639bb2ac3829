"""A tree that a person typed, as a game."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from plyground_games.seats import Mover
from plyground_games.traits import Bounds, Traits
from plyground_games.trees.forks import Fork, Notation
from plyground_games.trees.notation import read_notation
from plyground_games.trees.paths import PathGame


@dataclass(frozen=True)
class TypedNode:
    """A position. A move is a branch's label."""

    path: tuple[str, ...]
    fork: Fork = field(compare=False, repr=False)

    def mover(self) -> Mover:
        return self.fork.mover

    def moves(self) -> list[str]:
        return list(self.fork.branches)

    def play(self, label: str) -> "TypedNode":
        return TypedNode((*self.path, label), self.fork.branches[label])

    def utilities(self) -> tuple[float, ...]:
        return self.fork.utilities


@dataclass(frozen=True)
class TypedTree(PathGame[TypedNode]):
    text: str = "[[3,12,8],[2,4,6],[14,5,2]]"

    name = "tree"
    summary = "A tree that you type: tree:FILE, or tree:[[3,12,8],[2,4,6]]."

    def __post_init__(self) -> None:
        self.start()  # Parse the text now, to report any mistake.

    @cached_property
    def _notation(self) -> Notation:
        return read_notation(self.text)

    @cached_property
    def title(self) -> str:
        """The title holds the whole tree, so that no referee or agent has to open a file."""
        return f"{self.name}:{self._notation}"

    @cached_property
    def traits(self) -> Traits:
        forks = list(self._notation.root.descendants())
        leaves = [fork.utilities for fork in forks if not fork.branches]
        return Traits(
            max_moves=len(forks),
            seats=self._notation.seats,
            chance=any(fork.mover is Mover.CHANCE for fork in forks),
            zero_sum=all(sum(leaf) == 0 for leaf in leaves),
            min_utility=min(map(min, leaves)),
            max_utility=max(map(max, leaves)),
        )

    def bounds(self, seat: Mover) -> Bounds:
        """Give only the declared bounds, since a search has not seen the leaves that it prunes."""
        declared = self._notation.declared
        lowest, highest = declared.get("lowest", -math.inf), declared.get("highest", math.inf)
        if seat is Mover.SECOND and not self._notation.has_vectors:
            lowest, highest = -highest, -lowest
        total = 0 if self.traits.zero_sum else declared.get("total", math.inf)
        return Bounds(lowest, highest, total)

    def start(self) -> TypedNode:
        return TypedNode((), self._notation.root)

    def chances(self, position: TypedNode) -> list[tuple[str, float]]:
        return [(label, float(p)) for label, p in position.fork.probabilities.items()]
