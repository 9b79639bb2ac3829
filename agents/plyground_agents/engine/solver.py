"""The search to the end of the game. `loading` runs this file afresh for each game.

It is negamax with a null window, on margins, and shares the kernel's table and work array.
"""

from typing import Any

import numba
from numba import int64

from plyground_agents.engine import layout as at
from plyground_agents.engine import table
from plyground_agents.engine.intrinsics import words_at
from plyground_agents.engine.layout import INFINITE, MAX_PLY, SOLVED
from plyground_agents.engine.ordering import (
    BEST_FIRST,
    defer,
    insert_in_order,
    keep_order,
    place_at,
)
from plyground_agents.engine.rules import inlined

_kernel: Any = globals()["KERNEL"]
_compiled = globals()["COMPILED"]

rules, list_moves, final_bounds = _kernel.rules, _kernel.list_moves, _kernel.final_bounds
is_out_of_nodes, store, value_of = _kernel.is_out_of_nodes, _kernel.store, _kernel.value_of
with_constants, side_of, plies_left = rules.with_constants, rules.side, rules.plies_left
key_of, canonical_key = rules.key, rules.canonical_key
score_bounds, solver_bounds = rules.score_bounds, rules.solver_bounds
promise, solver_promise = rules.promise, rules.solver_promise
_margin_of = inlined(at.margin_of)

# With fewer plies left than these, the table and the order of moves cost more than they save.
_TABLE_PLIES = 8
_ORDER_PLIES = 5
_LOOK_AHEAD_PLIES = 14  # For looking up every move's position before searching any.
_SHARING_PLIES = 12

_LOW, _HIGH, _KEY = range(at.NOTE_SIZE)  # A key of 0 has not been worked out.


@inlined
def _key(position: Any, uses_hooks: bool) -> int:
    return int(canonical_key(position) if uses_hooks else key_of(position))


@inlined
def _bounds(position: Any, uses_hooks: bool) -> tuple[int, int]:
    low, high = solver_bounds(position) if uses_hooks else score_bounds(position)
    return low, high


@inlined
def _promise(position: Any, move: int, uses_hooks: bool) -> int:
    return int(solver_promise(position, move) if uses_hooks else promise(position, move))


@inlined
def _notes_at(address: int, ply: int, place: int) -> int:
    """The address of the bounds and the key of a move's position, which ordering works out."""
    return address + 8 * (at.MOVES + at.PLY_SIZE * ply + at.NOTES + at.NOTE_SIZE * place)


@inlined
def _known_margins(work: Any, key: int) -> tuple[int, int, int]:
    low, high, depth, best_place = table.look_up(work, key)
    if depth != SOLVED:
        low, high = -INFINITE, INFINITE
    return _margin_of(low), _margin_of(high), best_place


@inlined
def _order_or_cut(
    position: Any, side: int, goal: int, moves: Any, count: int, best: int, ply: int, address: int
) -> int:
    """Return the margin of a move that is known to reach the goal, or else order the moves."""
    work, left = words_at(address), plies_left(position)
    uses_hooks = work[at.USES_SOLVER_HOOKS] != 0
    for place in range(count):
        move, notes = moves[place], words_at(_notes_at(address, ply, place))
        child = position.play(move)
        mover = side_of(child)
        low, high = _bounds(child, uses_hooks) if mover else final_bounds(child, -side)
        if mover == -side and -high >= goal:
            return -high
        notes[_LOW], notes[_HIGH], notes[_KEY] = low, high, 0
        is_hopeless = mover == -side and -low < goal
        if is_hopeless and uses_hooks:
            insert_in_order(moves, place, -BEST_FIRST)
            continue
        if left > _TABLE_PLIES:
            notes[_KEY] = _key(child, uses_hooks)
            table.prefetch_bucket(work, notes[_KEY])
        priority = _promise(position, move, uses_hooks) + BEST_FIRST * (place == best)
        insert_in_order(moves, place, priority)
    for place in range(count if left >= _LOOK_AHEAD_PLIES else 0):
        notes = words_at(_notes_at(address, ply, place))
        if -notes[_LOW] >= goal:
            _, high, _ = _known_margins(work, notes[_KEY])
            if -high >= goal and side_of(position.play(moves[place])) == -side:
                return -high
    return -INFINITE


@inlined
def _mark_busy(work: Any, position: Any, is_shared: bool, is_entering: bool) -> None:
    if is_shared:
        table.set_busy(work, key_of(position), is_entering)


@numba.njit(int64(rules.kind, int64, int64, int64, int64, int64), **_compiled)
def prove(position: Any, side: int, goal: int, ply: int, address: int, notes: int) -> int:
    """Search to the end. Return a lower bound at or above `goal`, or an upper bound below it.

    `notes` is the address of the position's bounds and key, or 0 if they are not yet known.
    """
    position, work = with_constants(position), words_at(address)
    mover = side_of(position)
    if mover == -side:
        return -prove(position, -side, 1 - goal, ply, address, notes)
    work[at.NODES] += 1
    uses_hooks = work[at.USES_SOLVER_HOOKS] != 0
    if notes:
        low, high, key = words_at(notes)[_LOW], words_at(notes)[_HIGH], words_at(notes)[_KEY]
    else:
        low, high = _bounds(position, uses_hooks) if mover else final_bounds(position, side)
        key = 0
    best_place, uses_table = table.NO_MOVE, plies_left(position) >= _TABLE_PLIES
    if low < goal <= high and uses_table:
        key = key or _key(position, uses_hooks)
        known_low, known_high, best_place = _known_margins(work, key)
        low, high = max(low, known_low), min(high, known_high)
    if not low < goal <= high or is_out_of_nodes(work):
        work[at.LEAVES] += 1
        return low if low >= goal else high

    if ply == MAX_PLY:
        raise ValueError("a game that has plies_left is longer than the engine's 200 plies")
    moves, count = list_moves(position, address, ply)
    best, nodes = -INFINITE, work[at.NODES]
    is_ordered = count > 1 and plies_left(position) >= _ORDER_PLIES
    if is_ordered:
        best = _order_or_cut(position, side, goal, moves, count, best_place, ply, address)
    else:
        keep_order(moves, count)
    is_shared = work[at.BUSY] != 0 and plies_left(position) >= _SHARING_PLIES
    rank = deferred = 0
    while rank < count and best < goal:
        place = place_at(moves, rank)
        child = position.play(moves[place])
        # Threads all try the first move, which often makes a cut, and divide the rest.
        if is_shared and 0 < rank < count - deferred - 1 and table.is_busy(work, key_of(child)):
            defer(moves, rank, count)
            deferred += 1
            continue
        _mark_busy(work, child, is_shared, True)
        child_notes = _notes_at(address, ply, place) if is_ordered else 0
        value = -prove(child, -side, 1 - goal, ply + 1, address, child_notes)
        _mark_busy(work, child, is_shared, False)
        best_place = place if value > best else best_place
        best = max(best, value)
        rank += 1

    work[at.CUTS] += rank < count
    if uses_table:
        low, high = (best, high) if best >= goal else (low, best)
        store(work, key, value_of(low), value_of(high), SOLVED, best_place, work[at.NODES] - nodes)
    return best
