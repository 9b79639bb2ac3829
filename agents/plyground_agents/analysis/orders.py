"""The orders in which a search can be made to try moves."""

import enum
import random
from dataclasses import dataclass, replace

from plyground_agents.search.alphabeta import alphabeta
from plyground_agents.search.maxn import maxn
from plyground_agents.search.tree import Node
from plyground_games import Move, Position


class Order(enum.StrEnum):
    GIVEN = "given"  # The game's own.
    EVALUATION = "evaluation"  # By how the position after each looks.
    BEST = "best"  # By true value, which takes another, uncounted search to know.
    WORST = "worst"
    SHUFFLED = "shuffled"


@dataclass(frozen=True)
class Ordering:
    order: Order = Order.GIVEN
    merges_symmetries: bool = False  # Keeps one of each set of moves with equivalent results.
    seed: int | str = 0

    def __call__(self, node: Node) -> list[Move]:
        moves = _distinct(node) if self.merges_symmetries else list(node.position.moves())
        if self.order is Order.SHUFFLED:
            # By position, so that a node has one order however often it is visited.
            random.Random(f"{self.seed} {node.search.game.state(node.position)}").shuffle(moves)
        elif self.order is not Order.GIVEN:
            depth = 0 if self.order is Order.EVALUATION else node.depth - 1
            moves.sort(
                key=lambda move: _worth(node, move, depth), reverse=self.order is not Order.WORST
            )
        return moves


def _distinct(node: Node) -> list[Move]:
    moves, seen = [], set[Position]()
    for move in node.position.moves():
        if (after := node.position.play(move)) not in seen:
            seen.update(node.search.game.symmetries(after))
            moves.append(move)
    return moves


def _worth(node: Node, move: Move, depth: float) -> float:
    """To the seat that makes it."""
    aside = replace(node.search, seat=node.mover, observer=None, order=None)
    child = aside.root(node.position.play(move), depth)
    return alphabeta(child) if aside.is_zero_sum else maxn(child)[node.mover]
