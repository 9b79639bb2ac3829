"""Monte Carlo tree search: grow the tree where random play went well, or was little tried."""

import math
import random
import time
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from plyground_agents.search.deepening import Budget
from plyground_agents.search.regrets import RegretMatcher
from plyground_agents.search.tree import PLIES_PER_NODE, Utilities
from plyground_games import Game, Move, Mover, Position
from plyground_games.game import draw_chance
from plyground_games.position import movers_of, moves_of


@dataclass(slots=True)
class _TreeNode:
    position: Position
    move: Move  # The move that led here.
    totals: list[float]  # Of each seat's utility.
    untried: list[Move] | None = None  # None until the search first descends from this node.
    children: dict[Move, "_TreeNode"] = field(default_factory=dict)
    visits: int = 0
    matchers: dict[Mover, RegretMatcher] | None = None  # For the seats that move here at once.


class Choice(NamedTuple):
    move: Move
    value: float
    nodes: int
    out_of_time: bool


def mcts(
    game: Game[Any],
    position: Position,
    seat: Mover,
    budget: Budget,
    rng: random.Random,
    exploration: float,
) -> Choice:
    """Search by UCT, and choose the seat's most visited move. The better total breaks a tie.

    Where seats move at once, each chooses by regret matching instead.
    """
    traits, nodes, deadline = game.traits, 0.0, time.monotonic() + budget.seconds
    root, seats = _TreeNode(position, None, [0.0] * traits.seats), range(traits.seats)
    uct_constant = exploration * (traits.max_utility - traits.min_utility)
    moves_per_ply = traits.seats if traits.simultaneous else 1
    while not root.visits or (nodes < budget.nodes and time.monotonic() < deadline):
        path = [root]
        while path[-1].position.mover() is not Mover.NOBODY:
            path.append(_select_child(game, path[-1], rng, uct_constant))
            if not path[-1].visits:
                break
        utilities, plies = game.roll_out(path[-1].position, rng)
        for node in path:
            node.visits += 1
            for each in seats:
                node.totals[each] += utilities[each]
        if traits.simultaneous:
            for node, child in pairwise(path):
                _update_regrets(node, child.move, utilities)
        nodes += 1 + plies * moves_per_ply / PLIES_PER_NODE
    if root.matchers:
        move = root.matchers[seat].choose(rng)
        return Choice(move, root.matchers[seat].mean(move), int(nodes), nodes < budget.nodes)
    move, best = max(root.children.items(), key=lambda c: (c[1].visits, c[1].totals[seat]))
    return Choice(move, best.totals[seat] / best.visits, int(nodes), nodes < budget.nodes)


def _select_child(
    game: Game[Any], node: _TreeNode, rng: random.Random, uct_constant: float
) -> _TreeNode:
    """Sample a chance move. For a seat, try each move once, then pick by upper confidence bound."""
    position, mover = node.position, node.position.mover()
    if mover is Mover.CHANCE:
        move = draw_chance(game, position, rng)
    elif mover is Mover.SEVERAL:
        if node.matchers is None:
            node.matchers = {s: RegretMatcher(moves_of(position, s)) for s in movers_of(position)}
        drawn = {seat: matcher.draw(rng) for seat, matcher in node.matchers.items()}
        move = game.traits.joint_move(drawn)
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
        node.children[move] = _TreeNode(position.play(move), move, [0.0] * len(node.totals))
    return node.children[move]


def _update_regrets(node: _TreeNode, joint: Move, utilities: Utilities) -> None:
    """Tell each seat that moved at once what its moves are worth against the others' draws."""
    for seat, matcher in (node.matchers or {}).items():
        replies = {}
        for move in matcher.moves:
            child = node.children.get((*joint[:seat], move, *joint[seat + 1 :]))
            if child:
                replies[move] = (child.totals[seat], child.visits)
        matcher.update(joint[seat], utilities[seat], replies)
