"""Solves a game whose positions can recur, such as Pig, where a tree search would never end.

Value iteration lists each position once, and repeats the search's backup until it converges.
"""

import time
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground_agents.analysis.problem import GIVE_A_LIMIT, SearchProblem
from plyground_agents.analysis.solution import Solution
from plyground_agents.engine.availability import why_unavailable
from plyground_agents.search.tree import Utilities, best_of
from plyground_games import Move, Mover, Position, SpecError

MAX_POSITIONS = 3_000_000
_TOLERANCE = 1e-11
_MAX_SWEEPS = 10_000  # For max-n among more than two seats, whose values may never converge.


@dataclass
class _Graph:
    """Positions, numbered breadth first. A finished position's only successor is itself."""

    numbers: dict[Position, int] = field(default_factory=dict)
    movers: bytearray = field(default_factory=bytearray)
    utilities: dict[int, Utilities] = field(default_factory=dict)  # Of the finished positions.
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
    vectors = _iterate(problem, graph)
    values = vectors[:, problem.seat]
    moves = _worth_trying(problem, position) if position.mover().is_seat else []
    # The values have converged only to within a tolerance, so ties are judged by fewer digits.
    after = {move: round(values[graph.numbers[position.play(move)]], 8) for move in moves}
    best = [game.move_text(position, move) for move in best_of(after)] if after else []
    utilities = [round(float(utility), 8) for utility in vectors[0]]
    value = utilities[problem.seat]
    return Solution(
        value=value,
        score=value,
        exact=True,
        score_exact=True,
        utilities=None if problem.has_two_sides else utilities,
        best_moves=best,
        line=best[:1],
        depth=None,
        nodes=len(graph.numbers),
        leaves=len(graph.utilities),
        cuts=0,
        seconds=time.perf_counter() - began,
    )


def _aims(problem: SearchProblem, end: Position) -> Utilities:
    """What each seat maximizes. To a paranoid search, the others want only its loss."""
    utilities = end.utilities()
    if not problem.is_paranoid:
        return utilities
    own = utilities[problem.seat]
    return tuple(own if seat == problem.seat else -own for seat in range(len(utilities)))


def _worth_trying(problem: SearchProblem, position: Position) -> list[Move]:
    """The moves that win at once, or else all. Without this, Pig's stake could grow for ever."""
    mover, moves, traits = position.mover(), position.moves(), problem.game.traits
    is_min = problem.is_paranoid and mover is not problem.seat
    highest = -traits.min_utility if is_min else traits.max_utility
    ends = [(move, position.play(move)) for move in moves]
    wins = [m for m, p in ends if p.mover() is Mover.NOBODY and _aims(problem, p)[mover] == highest]
    return wins or list(moves)


def _explore(problem: SearchProblem) -> _Graph:
    graph, positions = _Graph({problem.position: 0}), [problem.position]
    for number, position in enumerate(positions):
        mover = position.mover()
        graph.movers.append(mover)
        graph.first_edges.append(len(graph.successors))
        if mover is Mover.NOBODY:
            graph.utilities[number] = _aims(problem, position)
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


def _iterate(problem: SearchProblem, graph: _Graph) -> NDArray[np.float64]:
    """Each position's value to each seat. They start at 0, since play that never ends is a draw."""
    values = np.zeros((len(graph.movers), problem.game.traits.seats))
    for number, utilities in graph.utilities.items():
        values[number] = utilities
    parts = (graph.movers, graph.first_edges, graph.successors, graph.chances)
    sweep, sweeps = _prepare_sweep(values, parts), 0
    while sweep() > _TOLERANCE:
        sweeps += 1
        if sweeps > _MAX_SWEEPS and not problem.has_two_sides:
            raise SpecError(f"Max-n's values do not converge in {problem.game}. {GIVE_A_LIMIT}")
    return values


def _prepare_sweep(values: Any, parts: Sequence[Any]) -> Callable[[], float]:
    """Compile the sweep. Without Numba it gives the same values, much more slowly."""
    if why_unavailable():
        return partial(_sweep, memoryview(values), *parts)  # It indexes faster than NumPy does.
    import numba

    return partial(numba.njit(_sweep), values, *map(np.asarray, parts))


def _sweep(values: Any, movers: Any, first_edges: Any, successors: Any, chances: Any) -> float:
    """Update each value once, the farthest positions first. Return the largest change."""
    change, seats = 0.0, values.shape[1]
    for number in range(len(values) - 1, -1, -1):
        mover, first, end = movers[number], first_edges[number], first_edges[number + 1]
        if mover < seats:  # Keep only the mover's best edge. Its entry in `chances` is 1.
            for edge in range(first + 1, end):
                if values[successors[edge], mover] > values[successors[first], mover]:
                    first = edge
            end = first + 1
        for seat in range(seats):
            value = 0.0
            for edge in range(first, end):
                value += chances[edge] * values[successors[edge], seat]
            change = max(change, abs(value - values[number, seat]))
            values[number, seat] = value
    return change
