"""Finds a position's value, its best moves and its principal line, and counts the work."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from plyground_agents.analysis.problem import (
    GIVE_A_LIMIT,
    LIMIT_TOO_SMALL,
    SearchProblem,
    value_for,
)
from plyground_agents.analysis.solution import Solution
from plyground_agents.search.deepening import MAX_DEPTH
from plyground_agents.search.tree import Kind, Node, OutOfNodes, OutOfTime, best_of, has_evaluation
from plyground_games import Move, Position, SpecError


@dataclass
class NodeCounter:
    """An observer that counts a search's work. A cut is a node that leaves a move untried."""

    nodes: int = 0
    leaves: int = 0
    cuts: int = 0
    _children: int = 0  # The children visited so far of the node that is being searched.

    def __call__(self, algorithm: Callable[..., Any], node: Node, *args: Any) -> Any:
        siblings, self._children = self._children + 1, 0
        result = algorithm(node, *args)
        self.nodes += 1
        if node.kind is Kind.LEAF:
            self.leaves += 1
        elif self._children < node.branching:
            self.cuts += 1
        self._children = siblings
        return result


@dataclass(frozen=True)
class CountedSearch:
    """The result and the work of one search to one depth, from an unbounded window."""

    depth: float
    result: Any
    counts: NodeCounter
    has_estimates: bool


def solve(problem: SearchProblem) -> Solution:
    """Search to the end of the game, or to the agent's limit."""
    agent = problem.agent
    if problem.game.traits.positions_recur and not agent.has_limit:
        from plyground_agents.analysis.value_iteration import solve_by_iteration  # Loads NumPy.

        return solve_by_iteration(problem)
    began = time.perf_counter()
    try:
        done = _deepest_search(problem)
        best_moves = _best_moves(problem, problem.position, done.depth)
        line = _principal_line(problem, best_moves, done.depth)
    except RecursionError:
        raise SpecError(f"The game is too long to search to its end. {GIVE_A_LIMIT}") from None

    game, score = problem.game, value_for(done.result, problem.seat)
    lowest, highest = game.traits.min_utility, game.traits.max_utility
    value = min(max(score, lowest), highest)
    # Only between two sides is a win forced. Otherwise an estimate may have swayed a choice.
    is_exact = not done.has_estimates or (problem.has_two_sides and value in (lowest, highest))
    if not is_exact and game.weights and has_evaluation(game) and not problem.averages:
        score = problem.search(problem.seat).evaluation_for(value)
    return Solution(
        value=value,
        score=score,
        exact=is_exact,
        score_exact=not done.has_estimates,
        best_moves=[game.move_text(problem.position, move) for move in best_moves],
        line=line,
        depth=None if done.depth == math.inf else int(done.depth),
        nodes=done.counts.nodes,
        leaves=done.counts.leaves,
        cuts=done.counts.cuts,
        seconds=time.perf_counter() - began,
        utilities=list(done.result) if problem.has_vectors and not problem.has_two_sides else None,
    )


def search_once(problem: SearchProblem, depth: float = math.inf, **limits: float) -> CountedSearch:
    counts = NodeCounter()
    search = problem.search(problem.seat, counts, by_score=not problem.averages, **limits)
    result = problem.agent.search(search.root(problem.position, depth))
    return CountedSearch(depth, result, counts, search.estimates > 0)


def _deepest_search(problem: SearchProblem) -> CountedSearch:
    agent = problem.agent
    if agent.nodes is None and agent.time is None:
        return search_once(problem, agent.depth or math.inf)
    nodes, deadline = agent.nodes or math.inf, time.monotonic() + (agent.time or math.inf)
    done = None
    for depth in range(1, (agent.depth or MAX_DEPTH) + 1):
        try:
            done = search_once(problem, depth, max_nodes=nodes, deadline=deadline)
        except (OutOfNodes, OutOfTime):
            break
        nodes -= done.counts.nodes
        if not done.has_estimates:
            break
    if done is None:
        raise SpecError(LIMIT_TOO_SMALL)
    return done


def _best_moves(problem: SearchProblem, position: Position, depth: float) -> list[Move]:
    """The best moves in the search's order, including any that symmetry would merge."""
    mover = position.mover()
    if not mover.is_seat or not depth or (problem.models_opponent and mover is not problem.seat):
        return []
    unmerged = replace(problem, ordering=replace(problem.ordering, merges_symmetries=False))
    if problem.is_paranoid and mover is not problem.seat:
        root = unmerged.search(problem.seat).root(position, depth)
        return best_of({child.move: -problem.agent.search(child) for child in root.children()})
    search = unmerged.search(mover, by_score=not problem.averages)
    return best_of(problem.agent.value_moves(search.root(position, depth)))


def _principal_line(problem: SearchProblem, best_moves: list[Move], depth: float) -> list[str]:
    position, line = problem.position, []
    while best_moves:
        line.append(problem.game.move_text(position, best_moves[0]))
        position = position.play(best_moves[0])
        best_moves = _best_moves(problem, position, depth - len(line))
    return line
