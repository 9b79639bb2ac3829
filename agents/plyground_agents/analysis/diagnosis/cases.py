"""A position to put to an agent, with the moves that are on offer, and its tree."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from plyground_agents.watching.probes import Probe
from plyground_agents.watching.recorder import is_pass
from plyground_games import Game, Move, Mover, Position

# An agent may visit a node several times, and its evaluation may play moves too.
_STEPS_PER_NODE, _SPARE_STEPS = 60, 5000


class Counting(NamedTuple):
    """How a search counts its depth. Textbooks differ, so each of these is right."""

    counts_chance: bool = False
    ends_at_chance: bool = False  # Whether a chance node at the full depth is a leaf.
    counts_passes: bool = True


LOOSEST = Counting(counts_passes=False)


@dataclass(eq=False, slots=True)
class TreeNode:
    position: Position
    mover: Mover
    parent: "TreeNode | None"
    move: Move  # The move that leads here.
    depth: float  # Plies left below it.
    probability: float | None = None
    children: dict[Move, "TreeNode"] = field(default_factory=dict)

    @property
    def is_finished(self) -> bool:
        return self.mover is Mover.NOBODY

    def line(self) -> list["TreeNode"]:
        """Return the nodes from the root's child down to this one."""
        return [*self.parent.line(), self] if self.parent else []

    def walk(self) -> Iterator["TreeNode"]:
        """Yield each node before its children, which the caller may add in between."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children.values())


class Tree:
    def __init__(self, case: "Case", counting: Counting) -> None:
        self.root = case.root()
        for node in self.root.walk():
            case.expand(node, counting)
        self.nodes = list(self.root.walk())
        self.leaves = [node for node in self.nodes if not node.children]
        self.has_results = any(leaf.is_finished for leaf in self.leaves)
        self.has_estimates = not all(leaf.is_finished for leaf in self.leaves)
        self.has_chance = any(node.probability is not None for node in self.nodes)
        self.has_passes = any(
            node.parent and node.parent.mover.is_seat and node.depth == node.parent.depth
            for node in self.nodes
        )


@dataclass(frozen=True, eq=False)
class Case:
    game: Game[Any]
    moves: tuple[str, ...]  # From the start of the game.
    position: Position
    depth: float
    kept: Mapping[Position, tuple[int, ...]] = field(default_factory=dict)  # As in a `Probe`.
    evaluations: Mapping[Position, float] = field(default_factory=dict)
    scale: float = 1
    follows_turn: bool = False

    @property
    def seat(self) -> Mover:
        return self.position.mover()

    @property
    def is_altered(self) -> bool:
        """Whether this differs from a turn in a match."""
        return bool(self.kept or self.evaluations or self.follows_turn)

    def tree(self, counting: Counting = LOOSEST) -> Tree:
        if counting.counts_passes and not self.tree(LOOSEST).has_passes:
            counting = counting._replace(counts_passes=False)  # The trees are the same.
        if counting not in self._trees:
            self._trees[counting] = Tree(self, counting)
        return self._trees[counting]

    def root(self) -> TreeNode:
        return TreeNode(self.position, self.seat, None, None, self.depth)

    def expand(self, node: TreeNode, counting: Counting) -> None:
        """Give a node its children, unless it is a leaf."""
        position = node.position
        branches: list[tuple[Move, float | None]]
        if node.mover is Mover.CHANCE and (node.depth or not counting.ends_at_chance):
            branches, is_ply = list(self.game.chances(position)), counting.counts_chance
        elif node.mover.is_seat and node.depth:
            moves = position.moves()
            branches = [(moves[i], None) for i in self.kept.get(position, range(len(moves)))]
            is_ply = counting.counts_passes or not is_pass(self.game, position, moves)
        else:
            return
        depth = max(0, node.depth - is_ply)
        for move, probability in branches:
            after = position.play(move)
            node.children[move] = TreeNode(after, after.mover(), node, move, depth, probability)

    def evaluate(self, position: Position) -> float:
        """Return what the game's `evaluate` gives the agent in this case."""
        if position in self.evaluations:
            return self.evaluations[position] * self.scale
        return self._real_evaluation(position) * self.scale

    def keeping(self, moves: Mapping[Position, list[Move]]) -> "Case":
        """Return this case, with only these moves on offer in these positions."""
        kept = dict(self.kept)
        for position, wanted in moves.items():
            legal = enumerate(position.moves())
            kept[position] = tuple(index for index, move in legal if move in wanted)
        return replace(self, kept=kept)

    def text_of(self, node: TreeNode) -> str:
        return self.game.move_text(node.parent.position, node.move) if node.parent else ""

    def probe(self, clock_depth: float) -> Probe:
        nodes, state = self.tree().nodes, self.game.state
        positions = {node.position for node in nodes}
        return Probe(
            moves=self.moves,
            depth=int(min(clock_depth, self.game.traits.max_moves)),
            most_steps=_STEPS_PER_NODE * len(nodes) + _SPARE_STEPS,
            kept={state(p): kept for p, kept in self.kept.items() if p in positions},
            evaluations={state(p): self.evaluate(p) for p in self.evaluations if p in positions},
            scale=self.scale,
            follows_turn=self.follows_turn,
        )

    @functools.cached_property
    def _trees(self) -> dict[Counting, Tree]:
        return {}

    @functools.cached_property
    def _real_evaluation(self) -> Callable[[Position], float]:
        return functools.cache(self.game.evaluate)
