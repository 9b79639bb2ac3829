"""Iterative deepening: search one ply further each time, until a limit is reached."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from plyground_agents.search.tree import Evaluation, Node, OutOfNodes, OutOfTime, Search, best_of
from plyground_games import Game, Move, Position

MAX_DEPTH = 100  # Keeps a search well inside Python's recursion limit.


@dataclass(frozen=True)
class Budget:
    """The limits of a search. Nodes and seconds count over all iterations."""

    depth: int = MAX_DEPTH
    nodes: float = math.inf
    seconds: float = math.inf


def remaining_budget(budget: Budget, nodes: int, seconds: float) -> Budget:
    return Budget(budget.depth, max(0, budget.nodes - nodes), max(0, budget.seconds - seconds))


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """What the deepest finished iteration found."""

    values: dict[Move, float]  # In the game's order of moves. All 0 if no iteration finished.
    depth: int
    nodes: int
    out_of_time: bool
    is_whole: bool = False  # Whether every line ran to the end of the game.

    @property
    def best_moves(self) -> list[Move]:
        return best_of(self.values)


def deepen(
    value_moves: Callable[[Node], dict[Move, float]],
    game: Game[Any],
    position: Position,
    budget: Budget,
    *,
    evaluate: Evaluation | None = None,
    seed: int = 0,
) -> Analysis:
    """Value the mover's moves with `value_moves`, such as `alphabeta_moves`, at growing depths."""
    deadline = time.monotonic() + budget.seconds
    search = Search(game, position.mover(), budget.nodes, deadline, evaluate=evaluate, seed=seed)
    moves = position.moves()
    values = dict.fromkeys(moves, 0.0)
    depth = 0
    out_of_time = is_whole = False
    # An interrupted iteration has not seen every move, so all of it is thrown away.
    try:
        while depth < budget.depth:
            # With rollouts, depth 1 can cost more than the whole budget, but it must finish.
            search.max_nodes = math.inf if search.rolls_out and not depth else budget.nodes
            estimates_before = search.estimates
            values = value_moves(search.root(position, depth + 1))
            depth += 1
            is_whole = search.estimates == estimates_before
            if is_whole:
                break
    except OutOfNodes:
        pass
    except OutOfTime:
        out_of_time = True
    return Analysis(
        values={move: values[move] for move in moves},
        depth=depth,
        nodes=search.nodes,
        out_of_time=out_of_time,
        is_whole=is_whole,
    )
