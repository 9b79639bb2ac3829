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
class _Branch:
    position: Position
    untried: list[Move] | None = None  # Until a seat's node is first left.
    children: dict[Move, "_Branch"] = field(default_factory=dict)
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
    """UCT. It takes the move that it visited most, and of equals the one that did best."""
    root, nodes, deadline = _Branch(position), 0.0, time.monotonic() + budget.seconds
    reach = exploration * (game.traits.max_utility - game.traits.min_utility)
    while not root.visits or (nodes < budget.nodes and time.monotonic() < deadline):
        path = [root]
        while path[-1].position.mover() is not Mover.NOBODY and (path[-1].visits or not path[1:]):
            path.append(_step(game, path[-1], rng, reach))
        utilities, plies = game.roll_out(path[-1].position, rng)
        for branch in path:
            branch.visits += 1
            for seat in SEATS:
                branch.totals[seat] += utilities[seat]
        nodes += 1 + plies / PLIES_PER_NODE
    seat = position.mover()
    move, best = max(root.children.items(), key=lambda c: (c[1].visits, c[1].totals[seat]))
    return Choice(move, best.totals[seat] / best.visits, int(nodes), nodes < budget.nodes)


def _step(game: Game[Any], branch: _Branch, rng: random.Random, reach: float) -> _Branch:
    """Chance by its odds. A seat tries each move once, and then that with the best upper bound."""
    position, mover = branch.position, branch.position.mover()
    if mover is Mover.CHANCE:
        move = draw_chance(game, position, rng)
    else:
        if branch.untried is None:
            branch.untried = rng.sample(position.moves(), len(position.moves()))
        if not branch.untried:
            spread = reach * math.sqrt(math.log(branch.visits))
            return max(
                branch.children.values(),
                key=lambda child: child.totals[mover] / child.visits + spread / child.visits**0.5,
            )
        move = branch.untried.pop()
    if move not in branch.children:
        branch.children[move] = _Branch(position.play(move))
    return branch.children[move]
