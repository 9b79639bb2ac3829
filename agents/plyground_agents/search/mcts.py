"""Monte Carlo tree search: grow the tree where random play went well, or was little tried."""

import math
import random
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plyground_agents.search.deepening import Budget
from plyground_agents.search.tree import PLIES_PER_NODE
from plyground_games import SEATS, Game, Move, Mover, Position
from plyground_games.game import draw_chance


@dataclass(slots=True)
class _TreeNode:
    position: Position
    untried: list[Move] | None = None  # None until the search first descends from this node.
    children: dict[Move, "_TreeNode"] = field(default_factory=dict)
    visits: int = 0
    totals: list[float] = field(default_factory=lambda: [0.0, 0.0])  # Of each seat's utility.


class Choice(NamedTuple):
    move: Move
    value: float
    nodes: int
    out_of_time: bool


def mcts(
    game: Game[Any], position: Position, budget: Budget, rng: random.Random, exploration: float
) -> Choice:
    """Search by UCT, and choose the most visited move. The better total breaks a tie."""
    root, nodes, deadline = _TreeNode(position), 0.0, time.monotonic() + budget.seconds
    uct_constant = exploration * (game.traits.max_utility - game.traits.min_utility)
    while not root.visits or (nodes < budget.nodes and time.monotonic() < deadline):
        path = [root]
        while path[-1].position.mover() is not Mover.NOBODY:
            path.append(_select_child(game, path[-1], rng, uct_constant))
            if not path[-1].visits:
                break
        utilities, plies = game.roll_out(path[-1].position, rng)
        for node in path:
            node.visits += 1
            for seat in SEATS:
                node.totals[seat] += utilities[seat]
        nodes += 1 + plies / PLIES_PER_NODE
    seat = position.mover()
    move, best = max(root.children.items(), key=lambda c: (c[1].visits, c[1].totals[seat]))
    return Choice(move, best.totals[seat] / best.visits, int(nodes), nodes < budget.nodes)


def _select_child(
    game: Game[Any], node: _TreeNode, rng: random.Random, uct_constant: float
) -> _TreeNode:
    """Sample a chance move. For a seat, try each move once, then pick by upper confidence bound."""
    position, mover = node.position, node.position.mover()
    if mover is Mover.CHANCE:
        move = draw_chance(game, position, rng)
    else:
        if node.untried is None:
            node.untried = rng.sample(position.moves(), len(position.moves()))
        if not node.untried:
            bonus = uct_constant * math.sqrt(math.log(node.visits))
            return max(
                node.children.values(),
                key=lambda child: child.totals[mover] / child.visits + bonus / child.visits**0.5,
            )
        move = node.untried.pop()
    if move not in node.children:
        node.children[move] = _TreeNode(position.play(move))
    return node.children[move]
