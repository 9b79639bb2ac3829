"""The orders in which a search can be made to try moves."""

import enum
import random
from dataclasses import dataclass, replace

from plyground_agents.search.alphabeta import alphabeta
from plyground_agents.search.maxn import maxn
from plyground_agents.search.tree import Node
from plyground_games import Move, Position


class Order(enum.StrEnum):
    GIVEN = "given"  # The order of the game's `moves`.
    EVALUATION = "evaluation"  # By the evaluation of the position after each move.
    BEST = "best"  # By true value, which is found by a separate, uncounted search.
    WORST = "worst"
    SHUFFLED = "shuffled"


@dataclass(frozen=True)
class Ordering:
    order: Order = Order.GIVEN
    merges_symmetries: bool = False  # Keeps one of each set of moves with equivalent results.
    seed: int | str = 0
    is_paranoid: bool = False  # Whether the other seats' best moves are the searcher's worst.

    def __call__(self, node: Node) -> list[Move]:
        moves = _distinct(node) if self.merges_symmetries else list(node.position.moves())
        if self.order is Order.SHUFFLED:
            # Seeded by the position, so that a node has one order however often it is visited.
            random.Random(f"{self.seed} {node.search.game.state(node.position)}").shuffle(moves)
        elif self.order is not Order.GIVEN:
            depth = 0 if self.order is Order.EVALUATION else node.depth - 1
            is_best_first = self.order is not Order.WORST
            moves.sort(
                key=lambda move: self._value_to_mover(node, move, depth), reverse=is_best_first
            )
        return moves

    def _value_to_mover(self, node: Node, move: Move, depth: float) -> float:
        seat = node.search.seat if self.is_paranoid else node.mover
        uncounted = replace(node.search, seat=seat, observer=None, order=None)
        child = uncounted.root(node.position.play(move), depth)
        if self.is_paranoid or uncounted.is_strictly_competitive:
            return alphabeta(child) if seat is node.mover else -alphabeta(child)
        return maxn(child)[seat]


def _distinct(node: Node) -> list[Move]:
    moves, seen = [], set[Position]()
    for move in node.position.moves():
        after = node.position.play(move)
        if after not in seen:
            seen.update(node.search.game.symmetries(after))
            moves.append(move)
    return moves
