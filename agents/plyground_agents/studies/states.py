"""Counts a game's positions, tree nodes and results at each depth."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from plyground_agents.search.requirements import require_two_in_turn
from plyground_games import Game, Mover, Position

MAX_POSITIONS = 50_000  # The study stops before a depth that has more positions.


@dataclass(frozen=True)
class StatesRow:
    depth: int
    positions: int
    up_to_symmetry: int
    tree_nodes: int
    matches: int
    first_wins: int
    second_wins: int
    draws: int


def study_states(game: Game[Any], depth: int) -> tuple[list[StatesRow], dict[str, int], bool]:
    """Return the rows, their totals, and whether the last row is at the game's last depth."""
    require_two_in_turn(game, "This study")
    level = Counter([game.start()])  # Each position, with the number of paths that lead to it.
    rows: list[StatesRow] = []
    total: Counter[str] = Counter()
    positions, classes = set[Position](), set[frozenset[Position]]()
    while level and len(rows) <= depth and len(level) <= MAX_POSITIONS:
        here = {frozenset(game.symmetries(position)) for position in level}
        counts = {"tree_nodes": level.total(), **_results(level)}
        rows.append(StatesRow(len(rows), len(level), len(here), **counts))
        total.update(counts)
        positions.update(level)
        classes |= here
        level = _next_level(level)
    # A position can occur at several depths, so these two totals are not sums.
    distinct = {"positions": len(positions), "up_to_symmetry": len(classes)}
    return rows, {**distinct, **total}, not level


def _next_level(level: Counter[Position]) -> Counter[Position]:
    below: Counter[Position] = Counter()
    for position, paths in level.items():
        for move in position.moves():
            below[position.play(move)] += paths
    return below


def _results(level: Counter[Position]) -> dict[str, int]:
    results = {"matches": 0, "first_wins": 0, "second_wins": 0, "draws": 0}
    for position, paths in level.items():
        if position.mover() is Mover.NOBODY:
            first, second = position.utilities()
            winner = "first_wins" if first > second else "second_wins"
            results["draws" if first == second else winner] += paths
            results["matches"] += paths
    return results
