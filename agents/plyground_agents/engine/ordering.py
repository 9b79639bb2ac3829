"""The order in which a ply's moves are tried, and the killer moves and history behind it."""

from typing import Any

from plyground_agents.engine import layout as at
from plyground_agents.engine.layout import ORDER
from plyground_agents.engine.rules import inlined

BEST_FIRST, KILLER_NEXT = 1 << 50, 1 << 40  # Priorities above any other.


@inlined
def insert_in_order(moves: Any, place: int, priority: int) -> None:
    """Insert a move into the order so far. Of equal moves, the earlier one stays ahead."""
    entry, slot = (priority << 8) | (255 - place), ORDER + place
    while slot > ORDER and moves[slot - 1] < entry:
        moves[slot], slot = moves[slot - 1], slot - 1
    moves[slot] = entry


@inlined
def keep_order(moves: Any, count: int) -> None:
    for place in range(count):
        insert_in_order(moves, place, 0)


@inlined
def place_at(moves: Any, rank: int) -> int:
    place: int = 255 - (moves[ORDER + rank] & 255)
    return place


@inlined
def defer(moves: Any, rank: int, count: int) -> None:
    """Put a move last in the order."""
    entry = moves[ORDER + rank]
    for slot in range(ORDER + rank, ORDER + count - 1):
        moves[slot] = moves[slot + 1]
    moves[ORDER + count - 1] = entry


@inlined
def history_at(move: int, side: int) -> int:
    return at.HISTORY + (((move ^ (move >> 7)) * 2 + (side > 0)) & (at.HISTORY_SIZE - 1))


@inlined
def record_cut(work: Any, move: int, side: int, depth: int, ply: int) -> None:
    work[at.CUTS] += 1
    work[at.KILLERS + ply] = move
    work[history_at(move, side)] += depth * depth
