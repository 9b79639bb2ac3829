"""Solves a game whose positions can recur, such as Pig, where a tree search would never end.

It lists each position once, and repeats expectiminimax's step over them until no value moves.
"""

import time
from array import array
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground_agents.analysis.question import GIVE_A_LIMIT, Question
from plyground_agents.analysis.solving import Solution
from plyground_agents.search.tree import best_of
from plyground_games import SEATS, Move, Mover, Position, SpecError

MAX_POSITIONS = 3_000_000
_SETTLED = 1e-11


@dataclass
class _Graph:
    """Positions by number, nearest first. One that is over is its own only successor."""

    numbers: dict[Position, int] = field(default_factory=dict)
    movers: bytearray = field(default_factory=bytearray)
    utilities: dict[int, float] = field(default_factory=dict)  # The first seat's, where it is over.
    first_edges: "array[int]" = field(default_factory=lambda: array("q"))
    successors: "array[int]" = field(default_factory=lambda: array("q"))
    chances: "array[float]" = field(default_factory=lambda: array("d"))


def solve_by_iteration(question: Question) -> Solution:
    game, position = question.game, question.position
    if question.models_opponent or not game.traits.zero_sum:
        raise SpecError(
            f"Positions recur in {game}, so that search would never end. {GIVE_A_LIMIT}"
        )
    began = time.perf_counter()
    graph = _explore(question)
    values = _iterate(graph) * (1 if question.seat is Mover.FIRST else -1)
    moves = _worth_trying(question, position) if position.mover() in SEATS else []
    # The values have settled only to within a margin, so ties are judged by fewer digits.
    after = {move: round(values[graph.numbers[position.play(move)]], 8) for move in moves}
    best = [game.move_text(position, move) for move in best_of(after)] if after else []
    value = round(float(values[0]), 8)
    work = (len(graph.numbers), len(graph.utilities), 0, time.perf_counter() - began)
    return Solution(value, value, True, True, best, best[:1], None, *work)


def _worth_trying(question: Question, position: Position) -> list[Move]:
    """Only those that win at once, if any does. Otherwise Pig's stake could grow for ever."""
    mover, moves, highest = position.mover(), position.moves(), question.game.traits.max_utility
    ends = [(move, position.play(move)) for move in moves]
    wins = [m for m, p in ends if p.mover() is Mover.NOBODY and p.utilities()[mover] == highest]
    return wins or list(moves)


def _explore(question: Question) -> _Graph:
    graph, positions = _Graph({question.position: 0}), [question.position]
    for number, position in enumerate(positions):
        graph.movers.append(mover := position.mover())
        graph.first_edges.append(len(graph.successors))
        if mover is Mover.NOBODY:
            graph.utilities[number] = position.utilities()[Mover.FIRST]
            edges = [(position, 1.0)]
        elif mover is Mover.CHANCE:
            edges = [(position.play(move), p) for move, p in question.game.chances(position)]
        else:
            edges = [(position.play(move), 1.0) for move in _worth_trying(question, position)]
        for successor, chance in edges:
            graph.successors.append(found := graph.numbers.setdefault(successor, len(positions)))
            graph.chances.append(chance)
            if found == len(positions):
                positions.append(successor)
        if len(positions) > MAX_POSITIONS:
            raise SpecError(f"It has over {MAX_POSITIONS:,} positions. {GIVE_A_LIMIT}")
    graph.first_edges.append(len(graph.successors))
    return graph


def _iterate(graph: _Graph) -> NDArray[np.float64]:
    """The first seat's values. They start at 0, since play that never ends is a draw."""
    import numba

    values = np.zeros(len(graph.movers))
    values[list(graph.utilities)] = list(graph.utilities.values())
    parts = (graph.movers, graph.first_edges, graph.successors, graph.chances)
    sweep, arrays = numba.njit(_sweep), [np.asarray(part) for part in parts]
    while sweep(values, *arrays) > _SETTLED:
        pass
    return values


def _sweep(values: Any, movers: Any, first_edges: Any, successors: Any, chances: Any) -> float:
    """The farthest positions first, so that each sees their news. Gives the largest change."""
    change = 0.0
    for number in range(len(values) - 1, -1, -1):
        mean, most, least = 0.0, -np.inf, np.inf
        for edge in range(first_edges[number], first_edges[number + 1]):
            offer = values[successors[edge]]
            mean, most, least = mean + chances[edge] * offer, max(most, offer), min(least, offer)
        value = (most, least, mean, mean)[movers[number]]  # By `Mover`.
        change, values[number] = max(change, abs(value - values[number])), value
    return change
