"""Self-play in compiled code. `loading` runs this file afresh for each game, like the kernel."""

from typing import Any

import numba
from numba import float64, int64

from plyground_agents.engine import layout as at
from plyground_agents.engine import table
from plyground_agents.engine.intrinsics import store_value, words_at
from plyground_agents.engine.layout import INFINITE, MAX_PLY, WEIGHT_SCALE, WIN
from plyground_agents.engine.rules import inlined, mixed

_kernel: Any = globals()["KERNEL"]
_ROW = globals()["ROW"]
_HAS_PLANES = _ROW["position"].itemsize > 0
_POSITION_AT = _ROW.fields["position"][1]

rules, search, list_moves = _kernel.rules, _kernel.search, _kernel.list_moves
side_of, key_of, score_bounds = rules.side, rules.key, rules.score_bounds
features, evaluate, images, planes = rules.features, rules.evaluate, rules.images, rules.planes
_SCALE = rules.evaluation_scale * WEIGHT_SCALE
_margin_of = inlined(at.margin_of)
_OVERRUN = 5  # An iteration is given up at this multiple of the nodes.


@inlined
def _is_settled(position: Any) -> bool:
    """Whether the result is known without a search, so that no network need learn it."""
    if not side_of(position):
        return True
    low, high = score_bounds(position)
    return bool(low == high)


@numba.njit(error_model="numpy")
def _deepen(position: Any, nodes: int, address: int) -> tuple[int, bool, int]:
    """Deepen until past `nodes`. Return the value, whether it is exact, and the move's place."""
    work, side = words_at(address), side_of(position)
    work[at.NODES], work[at.NODE_LIMIT] = 0, 2**62  # The first iteration always finishes.
    for depth in range(1, MAX_PLY // 2):
        work[at.ESTIMATES] = 0
        value = search(position, side, -INFINITE, INFINITE, depth, 0, address)
        if work[at.NODES] >= work[at.NODE_LIMIT]:
            break
        is_exact = abs(value) > WIN or not work[at.ESTIMATES]
        found = value, is_exact, table.look_up(work, key_of(position))[3]
        if is_exact or work[at.NODES] >= nodes:
            break
        work[at.NODE_LIMIT] = _OVERRUN * nodes
    return found


@inlined
def _identity(position: Any) -> int:
    """Positions that differ only in a counter are the same to a network that has planes."""
    if not _HAS_PLANES:
        return int(key_of(position))
    key = side_of(position)
    for bits in planes(position):
        key = mixed(key + bits)
    return int(key)


@numba.njit(error_model="numpy")
def _describe(position: Any, rows: Any, index: int) -> None:
    row, side = rows[index], side_of(position)
    if _HAS_PLANES:
        store_value(rows.ctypes.data + index * rows.itemsize + _POSITION_AT, position)
    row["key"] = _identity(position)
    for image in images(position):
        row["key"] = min(row["key"], _identity(image))
    for place, feature in enumerate(features(position)):
        row["inputs"][place] = side * feature
    row["inputs"][-1] = side
    row["own"] = side * evaluate(position) / WEIGHT_SCALE


@numba.njit(
    int64(rules.kind, numba.from_dtype(_ROW)[::1], int64, float64[::1], int64, int64),
    **globals()["COMPILED"],
)
def play(position: Any, rows: Any, opening: int, picks: Any, nodes: int, address: int) -> int:
    """Play as `searchers.Plan` says. Write a row for each search, and return their number."""
    count = 0
    for ply, pick in enumerate(picks):
        if ply and _is_settled(position):
            break
        best_place = table.NO_MOVE
        if ply >= opening:
            value, is_exact, best_place = _deepen(position, nodes, address)
            _describe(position, rows, count)
            rows[count]["label"] = _margin_of(value) if is_exact else value / (abs(value) + _SCALE)
            rows[count]["is_exact"] = is_exact
        moves, choices = list_moves(position, address, 0)
        place = best_place if pick < 0 else int(pick * choices)
        if ply >= opening:
            rows[count]["is_followed"] = place == best_place
            count += 1
        position = position.play(moves[min(place, choices - 1)])
    return count
