"""How large a game is, level by level."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from plyground_games import Game, Mover, Position

MAX_POSITIONS = 50_000  # At one depth. The study stops before a level that has more.
COUNTS = [
    "positions",
    "up_to_symmetry",
    "tree_nodes",
    "matches",
    "first_wins",
    "second_wins",
    "draws",
]


@dataclass(frozen=True)
class States:
    by_depth: list[dict[str, int]]
    total: dict[str, int]
    is_whole: bool  # Whether the last depth is the game's last.


def study_states(game: Game[Any], depth: int) -> States:
    level = Counter([game.start()])  # Each position, with the number of ways that lead to it.
    rows: list[dict[str, int]] = []
    positions, classes = set[Position](), set[frozenset[Position]]()
    while level and len(rows) <= depth and len(level) <= MAX_POSITIONS:
        here = {frozenset(game.symmetries(position)) for position in level}
        sizes = (len(level), len(here), level.total(), *_results(level.items()))
        rows.append({"depth": len(rows), **dict(zip(COUNTS, sizes, strict=True))})
        positions.update(level)
        classes |= here
        level = _below(level)
    total = {key: sum(row[key] for row in rows) for key in COUNTS}
    # A position can occur at several depths.
    return States(
        rows, total | {"positions": len(positions), "up_to_symmetry": len(classes)}, not level
    )


def _below(level: Counter[Position]) -> Counter[Position]:
    below: Counter[Position] = Counter()
    for position, ways in level.items():
        for move in position.moves():
            below[position.play(move)] += ways
    return below


def _results(level: Iterable[tuple[Position, int]]) -> tuple[int, int, int, int]:
    leads: Counter[int] = Counter()
    for position, ways in level:
        if position.mover() is Mover.NOBODY:
            first, second = position.utilities()
            leads[(first > second) - (first < second)] += ways
    return leads.total(), leads[1], leads[-1], leads[0]
