"""A uniform random tree. Nodes are derived from a seed on demand, and never stored."""

import enum
import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from plyground_common.options import require_range
from plyground_games.seats import Mover
from plyground_games.traits import Bounds, Traits
from plyground_games.trees.paths import PathGame

_MASK_64 = 2**64 - 1
# Steps for `_mix` that give a node's random properties. Positive steps give its children's keys.
_IS_CHANCE, _REPEATS, _FIRST_UTILITY, _SECOND_UTILITY, _WEIGHTS = -1, -2, -3, -4, -5


class Relation(enum.StrEnum):
    """How the two utilities at a leaf are related."""

    OPPOSED = "opposed"  # |U1 + U2| ≤ k. With k = 0, the game is zero-sum.
    UNRELATED = "unrelated"
    ALIGNED = "aligned"  # |U1 − U2| ≤ k: almost cooperative.
    OFFSET = "offset"  # U1 = U2 + k.


class RandomNode(NamedTuple):
    """A position. A move is a branch's number, from 1."""

    path: tuple[int, ...]
    key: int  # All that is random about this node derives from it.
    next_seat: Mover  # The seat that moves here, or after chance has.
    tree: "RandomTree"

    def mover(self) -> Mover:
        if len(self.path) == self.tree.depth:
            return Mover.NOBODY
        is_chance = self.path and self.happens(_IS_CHANCE, self.tree.chance)
        return Mover.CHANCE if is_chance else self.next_seat

    def moves(self) -> range:
        return range(1, 1 if len(self.path) == self.tree.depth else self.tree.branching + 1)

    def play(self, move: int) -> "RandomNode":
        keeps_turn = self.mover() is Mover.CHANCE or self.happens(_REPEATS, self.tree.extra_turn)
        next_seat = self.next_seat if keeps_turn else self.next_seat.other
        return RandomNode((*self.path, move), _mix(self.key, move), next_seat, self.tree)

    def utilities(self) -> tuple[float, float]:
        tree, first = self.tree, self.draw(_FIRST_UTILITY, self.tree.values)
        match tree.utilities:
            case Relation.OPPOSED:
                return (first, self.draw(_SECOND_UTILITY, tree.k) - first)
            case Relation.UNRELATED:
                return (first, self.draw(_SECOND_UTILITY, tree.values))
            case Relation.ALIGNED:
                return (first, first + self.draw(_SECOND_UTILITY, tree.k))
            case Relation.OFFSET:
                return (first, first - tree.k)

    def __repr__(self) -> str:
        return f"RandomNode(path={self.path})"

    def happens(self, step: int, probability: float) -> bool:
        return probability > 0 and _mix(self.key, step) < probability * 2**64

    def draw(self, step: int, reach: int) -> int:
        """Return a number from `-reach` to `reach`, fixed by this node and `step`."""
        return _mix(self.key, step) % (2 * reach + 1) - reach


@dataclass(frozen=True)
class RandomTree(PathGame[RandomNode]):
    branching: int = 3
    depth: int = 3
    seed: int = 0
    values: int = 9  # The first seat's utilities are whole numbers within this far of 0.
    chance: float = 0.0  # The share of inner nodes at which chance moves.
    extra_turn: float = 0.0  # The share of nodes after which the same seat moves again.
    utilities: Relation = Relation.OPPOSED
    k: int = 0
    bounded: bool = True  # Whether a search is told the lowest and highest utility.

    name = "random-tree"
    summary = "A uniform tree with random leaves. Moves are branches, from 1."

    def __post_init__(self) -> None:
        require_range("branching", self.branching, 1, 100)
        require_range("depth", self.depth, 1, 50)
        require_range("seed", self.seed, 0, _MASK_64)
        for name in ("values", "k"):
            require_range(name, getattr(self, name), 0, 10**8)
        for name in ("chance", "extra_turn"):
            require_range(name, getattr(self, name), 0, 1)

    @cached_property
    def traits(self) -> Traits:
        is_zero_sum = self.utilities is Relation.OPPOSED and not self.k
        reach = self.values + self.k
        return Traits(
            max_moves=self.depth,
            chance=self.chance > 0,
            zero_sum=is_zero_sum,
            min_utility=-reach,
            max_utility=reach,
        )

    def bounds(self, seat: Mover) -> Bounds:
        reach = self.values if seat is Mover.FIRST else self.values + self.k
        declared = reach if self.bounded else math.inf
        total = self.k if self.utilities is Relation.OPPOSED else math.inf
        return Bounds(-declared, declared, total)

    def start(self) -> RandomNode:
        return RandomNode((), _mix(self.seed, 1), Mover.FIRST, self)

    def chances(self, position: RandomNode) -> list[tuple[int, float]]:
        weights = {move: 3 + position.draw(_WEIGHTS - move, 2) for move in position.moves()}
        total = sum(weights.values())
        return [(move, weight / total) for move, weight in weights.items()]


def _mix(key: int, step: int) -> int:
    """Return the SplitMix64 generator's output, `step` steps on from the state `key`."""
    bits = key + step * 0x9E3779B97F4A7C15 & _MASK_64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _MASK_64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _MASK_64
    return bits ^ bits >> 31
