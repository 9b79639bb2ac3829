"""The search to a depth. `loading` runs this file afresh for each game, with that game's `rules`.

The search is negamax: a value is for `side`, which is 1 for the first seat and -1 for the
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
    BEST_FIRST,
    KILLER_NEXT,
    history_at,
    insert_in_order,
    place_at,
    record_cut,
)
from plyground_agents.engine.rules import inlined
from plyground_games.bits import lowest_bit

rules: Any = globals()["RULES"]
_compiled = globals()["COMPILED"]

with_constants, side_of, key_of = rules.with_constants, rules.side, rules.key
score, score_bounds, evaluate = rules.score, rules.score_bounds, rules.evaluate
candidates, promise, is_quiet = rules.candidates, rules.promise, rules.is_quiet
features, planes, _SCALE = rules.features, rules.planes, rules.evaluation_scale
value_of = inlined(at.value_of)


@inlined
def final_bounds(position: Any, side: int) -> tuple[int, int]:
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
def is_out_of_nodes(work: Any) -> bool:
    return bool(work[at.NODES] >= work[at.NODE_LIMIT])


@inlined
def store(work: Any, key: int, low: int, high: int, depth: int, best: int, nodes: int) -> None:
    if not is_out_of_nodes(work):
        table.store(work, key, low, high, depth, best, nodes)


@inlined
def list_moves(position: Any, address: int, ply: int) -> tuple[Any, int]:
    """Write the moves worth trying into the work array. Return their address and their number."""
    moves, count = words_at(address + 8 * (at.MOVES + at.PLY_SIZE * ply)), 0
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
        priority += BEST_FIRST * (place == best) + KILLER_NEXT * (move == work[at.KILLERS + ply])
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
    low, high = score_bounds(position) if mover else final_bounds(position, side)
    if low == high:
        work[at.LEAVES] += 1
        return value_of(low)
    if (depth <= 0 and is_quiet(position)) or ply == MAX_PLY or is_out_of_nodes(work):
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
    store(work, key, low, high, depth, best_place, work[at.NODES] - nodes)
    return value
