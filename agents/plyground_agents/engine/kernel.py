"""The search itself. `loading` runs this file afresh for each game, with that game's `rules`.

Both searches are negamax: a value is for `side`, which is 1 for the first seat and -1 for the
second. Once a thread's nodes reach its limit, its values are invalid and are not stored.
"""

from typing import Any

import numba
from numba import int64

from plyground_agents.engine import layout as at
from plyground_agents.engine import selective, table
from plyground_agents.engine.intrinsics import words_at
from plyground_agents.engine.layout import INFINITE, MAX_MOVES, MAX_PLY, SOLVED, WIN
from plyground_agents.engine.models import evaluate_by_model
from plyground_agents.engine.ordering import (
    ORDER,
    defer,
    history_at,
    insert_in_order,
    place_at,
    record_cut,
)
from plyground_agents.engine.rules import inlined
from plyground_games.bits import lowest_bit

rules: Any = globals()["RULES"]
_compiled = globals()["COMPILED"]

with_constants, side_of, key_of, plies_left = (
    rules.with_constants,
    rules.side,
    rules.key,
    rules.plies_left,
)
score, score_bounds, evaluate = rules.score, rules.score_bounds, rules.evaluate
candidates, promise, is_quiet = rules.candidates, rules.promise, rules.is_quiet
features, planes, _SCALE = rules.features, rules.planes, rules.evaluation_scale
_value_of, _margin_of = inlined(at.value_of), inlined(at.margin_of)

# With fewer plies left than these, the table and the order of moves cost more than they save.
_TABLE_PLIES = 8
_ORDER_PLIES = 5
_LOOK_AHEAD_PLIES = 14  # For looking up every move's position before searching any.
_SHARING_PLIES = 12

_BEST_FIRST, _KILLER_NEXT = 1 << 50, 1 << 40


@inlined
def _final_bounds(position: Any, side: int) -> tuple[int, int]:
    return side * score(position), side * score(position)


@inlined
def _estimate(position: Any, side: int, address: int) -> int:
    model = words_at(address)[at.MODEL]
    if not model:
        return max(-WIN, min(WIN, side * evaluate(position)))
    units = address + 8 * at.UNITS
    value = evaluate_by_model(model, units, features(position), planes(position), side, _SCALE)
    return round(max(-WIN, min(WIN, at.WEIGHT_SCALE * value)))


@inlined
def _is_out_of_nodes(work: Any) -> bool:
    return bool(work[at.NODES] >= work[at.NODE_LIMIT])


@inlined
def _store(work: Any, key: int, low: int, high: int, depth: int, best: int, nodes: int) -> None:
    if not _is_out_of_nodes(work):
        table.store(work, key, low, high, depth, best, nodes)


@inlined
def list_moves(position: Any, address: int, ply: int) -> tuple[Any, int]:
    """Write the moves worth trying into the work array. Return their address and their number."""
    moves, count = words_at(address + 8 * (at.MOVES + 2 * ORDER * ply)), 0
    bits = candidates(position)
    while bits:
        moves[count] = lowest_bit(bits)
        bits, count = bits & (bits - 1), count + 1
    if not count:
        count = _list_all_moves(position, moves)
    return moves, count


@numba.njit(error_model="numpy")
def _list_all_moves(position: Any, moves: Any) -> int:
    count = 0
    for move in position.moves():
        if count == MAX_MOVES:
            raise ValueError("a position has more moves than the engine takes, which is 255")
        moves[count], count = move, count + 1
    return count


@inlined
def _order_moves(
    work: Any, position: Any, moves: Any, count: int, side: int, ply: int, best: int
) -> None:
    """Put the table's move first, then this ply's killer move, then the rest by history."""
    for place in range(count):
        move = moves[place]
        priority = work[history_at(move, side)] + 16 * promise(position, move)
        priority += _BEST_FIRST * (place == best) + _KILLER_NEXT * (move == work[at.KILLERS + ply])
        insert_in_order(moves, place, priority)


@numba.njit(int64(rules.kind, int64, int64, int64, int64, int64, int64), **_compiled)
def search(
    position: Any, side: int, alpha: int, beta: int, depth: int, ply: int, address: int
) -> int:
    """Principal-variation search, which goes on past its depth until the position is quiet."""
    position, work = with_constants(position), words_at(address)
    mover = side_of(position)
    if mover == -side:  # A seat moves twice running.
        return -search(position, -side, -beta, -alpha, depth, ply, address)
    work[at.NODES] += 1
    low, high = score_bounds(position) if mover else _final_bounds(position, side)
    if low == high:
        work[at.LEAVES] += 1
        return _value_of(low)
    if (depth <= 0 and is_quiet(position)) or ply == MAX_PLY or _is_out_of_nodes(work):
        work[at.LEAVES] += 1
        work[at.ESTIMATES] += 1
        return _estimate(position, side, address)

    key, depth = key_of(position), max(depth, 0)
    low, high, known_depth, best_place = table.look_up(work, key)
    if known_depth >= depth and (low >= beta or high <= alpha or low == high):
        work[at.ESTIMATES] += known_depth != SOLVED
        return low if low >= beta else high

    moves, count = list_moves(position, address, ply)
    is_selective = work[at.IS_SELECTIVE] != 0
    child_depth = depth if is_selective and count == 1 else depth - 1  # A forced move is free.
    is_proven, estimate = low > WIN or high < -WIN, selective.NO_ESTIMATE
    if is_selective and count > 1 and not is_proven and is_quiet(position):
        estimate = _estimate(position, side, address)
        child_depth -= selective.reduction(estimate, alpha, beta, _SCALE)
        if child_depth < 0:
            work[at.LEAVES] += 1
            work[at.ESTIMATES] += 1
            return estimate
    alpha = selective.value_needed(alpha + 1, estimate, _SCALE) - 1
    beta = selective.value_needed(beta, estimate, _SCALE)

    _order_moves(work, position, moves, count, side, ply, best_place)
    nodes, estimates, best = work[at.NODES], work[at.ESTIMATES], -INFINITE
    for rank in range(count):
        move, floor = moves[place_at(moves, rank)], max(alpha, best)
        child = position.play(move)
        # Any move but the first is expected to be no better, which a null window shows cheaply.
        ceiling = floor + 1 if rank else beta
        value = -search(child, -side, -ceiling, -floor, child_depth, ply + 1, address)
        if ceiling <= value < beta:
            value = -search(child, -side, -beta, -floor, child_depth, ply + 1, address)
        best_place = place_at(moves, rank) if value > best else best_place
        best = max(best, value)
        if best >= beta:
            record_cut(work, move, side, depth, ply)
            break

    value = selective.mixed_value(best, estimate, _SCALE)
    work[at.ESTIMATES] += selective.is_mixed(best, estimate)
    low, high = value if best > alpha else -INFINITE, value if best < beta else INFINITE
    depth = SOLVED if work[at.ESTIMATES] == estimates else depth
    _store(work, key, low, high, depth, best_place, work[at.NODES] - nodes)
    return value


@inlined
def _known_margins(work: Any, key: int) -> tuple[int, int, int]:
    low, high, depth, best_place = table.look_up(work, key)
    if depth != SOLVED:
        low, high = -INFINITE, INFINITE
    return _margin_of(low), _margin_of(high), best_place


@inlined
def _order_or_cut(
    work: Any, position: Any, side: int, goal: int, moves: Any, count: int, best: int
) -> int:
    """Return the margin of a move that is known to reach the goal, or else order the moves."""
    left = plies_left(position)
    if count == 1 or left < _ORDER_PLIES:
        for place in range(count):
            insert_in_order(moves, place, 0)
        return -INFINITE
    for place in range(count):
        child = position.play(moves[place])
        if left > _TABLE_PLIES:
            table.prefetch_bucket(work, key_of(child))
        if side_of(child) == -side and -score_bounds(child)[1] >= goal:
            return -score_bounds(child)[1]
        insert_in_order(
            moves, place, promise(position, moves[place]) + _BEST_FIRST * (place == best)
        )
    for place in range(count if left >= _LOOK_AHEAD_PLIES else 0):
        child = position.play(moves[place])
        _, high, _ = _known_margins(work, key_of(child))
        if -high >= goal and side_of(child) == -side:
            return -high
    return -INFINITE


@inlined
def _mark_busy(work: Any, position: Any, is_shared: bool, is_entering: bool) -> None:
    if is_shared:
        table.set_busy(work, key_of(position), is_entering)


@numba.njit(int64(rules.kind, int64, int64, int64, int64), **_compiled)
def prove(position: Any, side: int, goal: int, ply: int, address: int) -> int:
    """Search to the end. Return a lower bound at or above `goal`, or an upper bound below it."""
    position, work = with_constants(position), words_at(address)
    mover = side_of(position)
    if mover == -side:
        return -prove(position, -side, 1 - goal, ply, address)
    work[at.NODES] += 1
    low, high = score_bounds(position) if mover else _final_bounds(position, side)
    key, best_place, uses_table = 0, table.NO_MOVE, plies_left(position) >= _TABLE_PLIES
    if low < goal <= high and uses_table:
        key = key_of(position)
        known_low, known_high, best_place = _known_margins(work, key)
        low, high = max(low, known_low), min(high, known_high)
    if not low < goal <= high or _is_out_of_nodes(work):
        work[at.LEAVES] += 1
        return low if low >= goal else high

    if ply == MAX_PLY:
        raise ValueError("a game that has plies_left is longer than the engine's 200 plies")
    moves, count = list_moves(position, address, ply)
    best, nodes = (
        _order_or_cut(work, position, side, goal, moves, count, best_place),
        work[at.NODES],
    )
    is_shared = work[at.BUSY] != 0 and plies_left(position) >= _SHARING_PLIES
    rank = deferred = 0
    while rank < count and best < goal:
        child = position.play(moves[place_at(moves, rank)])
        # Threads all try the first move, which often makes a cut, and divide the rest.
        if is_shared and 0 < rank < count - deferred - 1 and table.is_busy(work, key_of(child)):
            defer(moves, rank, count)
            deferred += 1
            continue
        _mark_busy(work, child, is_shared, True)
        value = -prove(child, -side, 1 - goal, ply + 1, address)
        _mark_busy(work, child, is_shared, False)
        if value > best:
            best, best_place = value, place_at(moves, rank)
        rank += 1

    work[at.CUTS] += rank < count
    if uses_table:
        low, high = (best, high) if best >= goal else (low, best)
        _store(
            work, key, _value_of(low), _value_of(high), SOLVED, best_place, work[at.NODES] - nodes
        )
    return best
