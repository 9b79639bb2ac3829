"""The values of a case's tree, as far as they are the same for every right agent.

An agent may value a win at 1 or at 100,000, prefer quick wins, and rescale the evaluation. So here
a win is infinite, and only the order of values is used. Where that order is unknown, values are
*coarse*: all but a sure win and a sure loss are 0. A search that is right by its own values is also
right by coarse ones, since they only add ties, and no tie is judged.
"""

import enum
import math
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from plyground_agents.analysis.diagnosis.cases import Case, Tree, TreeNode
from plyground_games import Mover, Position

_ROUNDING = 1e-9


class Kind(enum.StrEnum):
    MAX = "max"
    MIN = "min"
    CHANCE = "chance"  # Also an opponent that is taken to move at random.
    LEAF = "leaf"


class Range(NamedTuple):
    least: float
    most: float


def weighted_mean(values: Sequence[float], weights: Sequence[float]) -> float:
    return sum(value * weight for value, weight in zip(values, weights, strict=True))


@dataclass(frozen=True)
class Model:
    """How a search values a tree. `causes` replaces these parts with common mistakes."""

    has_random_opponent: bool = False
    win: float = math.inf
    estimates_results: bool = False
    is_negated: Callable[[TreeNode, Mover], bool] = lambda leaf, seat: False
    is_max: Callable[[TreeNode, Mover], bool] = lambda node, seat: node.mover is seat
    average: Callable[[Sequence[float], Sequence[float]], float] = weighted_mean


@dataclass(frozen=True)
class Valuation:
    """Values for the seat that is to move in the case."""

    case: Case
    tree: Tree
    uses_evaluation: bool  # Whether the agent's estimates are known.
    model: Model = Model()
    own_estimates: Mapping[Position, float] | None = None  # The agent's, in place of the game's.

    @cached_property
    def averages(self) -> bool:
        return self.tree.has_chance or self.model.has_random_opponent

    @cached_property
    def is_coarse(self) -> bool:
        if self.tree.has_estimates and not self.uses_evaluation:
            return True
        if self.case.game.traits.has_margins:
            return self.tree.has_estimates and self.tree.has_results
        return self.averages and self.tree.has_results

    @cached_property
    def unseen(self) -> Range:
        """The range that a search may assume for a leaf that it has not seen."""
        if self.tree.has_chance and not self.is_coarse:  # Star1 has bounds of its own choosing.
            values = list(map(self.value, self.tree.leaves))
            return Range(min(values), max(values))
        traits = self.case.game.traits
        if traits.has_margins and not (self.is_coarse or self.tree.has_estimates):
            return Range(traits.min_utility, traits.max_utility)
        return Range(-math.inf, math.inf)

    def kind(self, node: TreeNode) -> Kind:
        if not node.children:
            return Kind.LEAF
        if node.mover is Mover.CHANCE:
            return Kind.CHANCE
        if self.model.is_max(node, self._seat):
            return Kind.MAX
        return Kind.CHANCE if self.model.has_random_opponent else Kind.MIN

    def value(self, node: TreeNode) -> float:
        if node not in self._values:
            self._values[node] = self._value(node)
        return self._values[node]

    @cached_property
    def _values(self) -> dict[TreeNode, float]:
        return {}

    def _value(self, node: TreeNode) -> float:
        if node.children:
            return self.backed_up(node, [self.value(child) for child in node.children.values()])
        is_result = node.is_finished and not self.model.estimates_results
        value = self._result(node) if is_result else self._estimate(node)
        return -value if self.model.is_negated(node, self._seat) else value

    def range_from(self, seen: Container[Position], node: TreeNode) -> Range:
        """Return the range of a node's value that the leaves in `seen` prove."""
        if node.children:
            ranges = [self.range_from(seen, child) for child in node.children.values()]
            return self.backed_up_range(node, ranges)
        if node.position not in seen:
            return self.unseen
        value = self.value(node)
        return Range(value, value)

    def backed_up_range(self, node: TreeNode, ranges: Sequence[Range]) -> Range:
        least, most = zip(*ranges, strict=True)
        return Range(self.backed_up(node, least), self.backed_up(node, most))

    def backed_up(self, node: TreeNode, values: Sequence[float]) -> float:
        """Combine the values of a node's children, which are in the tree's order."""
        kind = self.kind(node)
        if kind is not Kind.CHANCE:
            return max(values) if kind is Kind.MAX else min(values)
        if self.is_coarse:
            return values[0] if len(set(values)) == 1 else 0
        return self.model.average(values, weights_at(node))

    @cached_property
    def _seat(self) -> Mover:
        return self.case.seat

    def _estimate(self, leaf: TreeNode) -> float:
        if self.is_coarse:
            return 0
        if self.own_estimates is not None:
            return self.own_estimates.get(leaf.position, 0)
        evaluation = self.case.evaluate(leaf.position)
        return evaluation if self._seat is Mover.FIRST else -evaluation

    def _result(self, leaf: TreeNode) -> float:
        traits, utility = self.case.game.traits, leaf.position.utilities()[self._seat]
        if traits.has_margins and not self.is_coarse:
            return utility
        return {traits.max_utility: self.model.win, traits.min_utility: -self.model.win}.get(
            utility, 0
        )


def weights_at(node: TreeNode) -> list[float]:
    children = node.children.values()
    return [child.probability or 1 / len(children) for child in children]


def is_less(one: float, other: float) -> bool:
    """Whether `one` is less by more than rounding could explain."""
    return one < other and not math.isclose(one, other, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
