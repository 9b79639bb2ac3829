"""Solves a game whose positions can recur, such as Pig, where a tree search would never end.

Value iteration lists each position once, and repeats expectiminimax's backup until it converges.
"""

import time
from array import array
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground_agents.analysis.problem import GIVE_A_LIMIT, SearchProblem
from plyground_agents.analysis.solution import Solution
from plyground_agents.search.tree import best_of
from plyground_games import SEATS, Move, Mover, Position, SpecError

MAX_POSITIONS = 3_000_000
_TOLERANCE = 1e-11


@dataclass
class _Graph:
    """Positions, numbered breadth first. A finished position's only successor is itself."""

    numbers: dict[Position, int] = field(default_factory=dict)
    movers: bytearray = field(default_factory=bytearray)
    utilities: dict[int, float] = field(default_factory=dict)  # For the first seat, at the end.
    first_edges: "array[int]" = field(default_factory=lambda: array("q"))
    successors: "array[int]" = field(default_factory=lambda: array("q"))
    chances: "array[float]" = field(default_factory=lambda: array("d"))


def solve_by_iteration(problem: SearchProblem) -> Solution:
    game, position = problem.game, problem.position
    if problem.models_opponent or not game.traits.zero_sum:
        raise SpecError(
            f"Positions recur in {game}, so that search would never end. {GIVE_A_LIMIT}"
        )
    began = time.perf_counter()
    graph = _explore(problem)
    values = _iterate(graph) * (1 if problem.seat is Mover.FIRST else -1)
    moves = _worth_trying(problem, position) if position.mover() in SEATS else []
    # The values have converged only to within a tolerance, so ties are judged by fewer digits.
    after = {move: round(values[graph.numbers[position.play(move)]], 8) for move in moves}
    best = [game.move_text(position, move) for move in best_of(after)] if after else []
    value = round(float(values[0]), 8)
    return Solution(
        value=value,
        score=value,
        exact=True,
        score_exact=True,
        best_moves=best,
        line=best[:1],
        depth=None,
        nodes=len(graph.numbers),
        leaves=len(graph.utilities),
        cuts=0,
        seconds=time.perf_counter() - began,
    )


def _worth_trying(problem: SearchProblem, position: Position) -> list[Move]:
    """The moves that win at once, or else all. Without this, Pig's stake could grow for ever."""
    mover, moves, highest = position.mover(), position.moves(), problem.game.traits.max_utility
    ends = [(move, position.play(move)) for move in moves]
    wins = [m for m, p in ends if p.mover() is Mover.NOBODY and p.utilities()[mover] == highest]
    return wins or list(moves)


def _explore(problem: SearchProblem) -> _Graph:
    graph, positions = _Graph({problem.position: 0}), [problem.position]
    for number, position in enumerate(positions):
        mover = position.mover()
        graph.movers.append(mover)
        graph.first_edges.append(len(graph.successors))
        if mover is Mover.NOBODY:
            graph.utilities[number] = position.utilities()[Mover.FIRST]
            edges = [(position, 1.0)]
        elif mover is Mover.CHANCE:
            edges = [(position.play(move), p) for move, p in problem.game.chances(position)]
        else:
            edges = [(position.play(move), 1.0) for move in _worth_trying(problem, position)]
        for successor, chance in edges:
            found = graph.numbers.setdefault(successor, len(positions))
            graph.successors.append(found)
            graph.chances.append(chance)
            if found == len(positions):
                positions.append(successor)
        if len(positions) > MAX_POSITIONS:
            raise SpecError(f"The game has over {MAX_POSITIONS:,} positions. {GIVE_A_LIMIT}")
    graph.first_edges.append(len(graph.successors))
    return graph


def _iterate(graph: _Graph) -> NDArray[np.float64]:
    """The first seat's values. They start at 0, since play that never ends is a draw."""
    import numba

    values = np.zeros(len(graph.movers))
    values[list(graph.utilities)] = list(graph.utilities.values())
    parts = (graph.movers, graph.first_edges, graph.successors, graph.chances)
    sweep, arrays = numba.njit(_sweep), [np.asarray(part) for part in parts]
    while sweep(values, *arrays) > _TOLERANCE:
        pass
    return values


def _sweep(values: Any, movers: Any, first_edges: Any, successors: Any, chances: Any) -> float:
    """Update each value once, the farthest positions first. Return the largest change."""
    change = 0.0
    for number in range(len(values) - 1, -1, -1):
        mean, most, least = 0.0, -np.inf, np.inf
        for edge in range(first_edges[number], first_edges[number + 1]):
            successor_value = values[successors[edge]]
            mean += chances[edge] * successor_value
            most, least = max(most, successor_value), min(least, successor_value)
        value = (most, least, mean, mean)[movers[number]]  # Indexed by `Mover`.
        change, values[number] = max(change, abs(value - values[number])), value
    return change
