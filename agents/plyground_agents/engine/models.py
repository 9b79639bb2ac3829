"""Evaluates by a model in compiled code. A model is data, so a new one needs no compiling."""

from typing import Any

import numba
import numpy as np

from plyground_agents.engine.vectors import float_at, loader, plus, relu, store, times
from plyground_agents.search.models import (
    MAX_ESTIMATE,
    MAX_UNITS,
    PLANE_BITS,
    Floats,
    Model,
    Weights,
    squashed,
)
from plyground_games.bits import lowest_bit

_WIDE, _NARROW = MAX_UNITS
_wide, _narrow = loader(_WIDE), loader(_NARROW)
_squashed = numba.njit(forceinline=True, error_model="numpy")(squashed)

# A packed model is an array of floats that begins with its kind. Weights follow directly.
_WEIGHTS, _NETWORK, _CALIBRATED_NETWORK = range(3)
# A network's parts begin at these indexes. A layer is its biases, then a row for each input.
_DEPTH, _WIDTH, _PLANES, _OUTPUT = 1, 2, 3, 4
_SECOND = _WIDE + 16
_FIRST = _SECOND + _NARROW * (_WIDE + 1) + 16


def pack_model(model: Model) -> Floats:
    if isinstance(model, Weights):
        return np.array([_WEIGHTS, *model.values], np.float32)
    first, *second, last = (np.vstack([biases, weights]) for weights, biases in model.layers)
    floats = np.zeros(_FIRST + _WIDE * len(first), np.float32)
    kind = _CALIBRATED_NETWORK if model.is_calibrated else _NETWORK
    floats[:_OUTPUT] = kind, len(model.layers), first.shape[1], model.planes
    floats[_OUTPUT:][: len(last)] = last[:, 0]
    for start, width, rows in zip((_FIRST, _SECOND), MAX_UNITS, (first, *second), strict=False):
        floats[start:][: width * len(rows)].reshape(-1, width)[:, : rows.shape[1]] = rows
    return floats


@numba.njit(error_model="numpy")
def evaluate_by_model(
    model: int, scratch: int, features: Any, planes: Any, side: int, scale: float
) -> float:
    """Evaluate as `Weights.evaluator` and `Network.evaluator` do, but for the mover."""
    if float_at(model) == _WEIGHTS:
        total = 0.0
        for place, feature in enumerate(features):
            total += feature * float_at(model + 4 * (1 + place))
        return side * total
    units = _first_layer(model, features, planes, side)
    store(scratch, units)
    count = int(float_at(model + 4 * _WIDTH))
    if float_at(model + 4 * _DEPTH) > 2:
        store(scratch, _second_layer(model + 4 * _SECOND, scratch, count))
        count = _NARROW
    estimate = float_at(model + 4 * _OUTPUT)
    for unit in range(count):
        estimate += float_at(scratch + 4 * unit) * float_at(model + 4 * (_OUTPUT + 1 + unit))
    if float_at(model) == _CALIBRATED_NETWORK:
        estimate = _squashed(estimate)
    estimate = max(-MAX_ESTIMATE, min(MAX_ESTIMATE, estimate))
    return scale * estimate / (1 - abs(estimate))


@numba.njit(forceinline=True)
def _first_layer(model: int, features: Any, planes: Any, side: int) -> Any:
    """A plane's bits are 0 or 1, so the layer only adds the rows of the set bits."""
    row = model + 4 * _FIRST
    units = _wide(row)
    for feature in features:
        row += 4 * _WIDE
        units = plus(units, times(_wide(row), side * feature))
    units, row = plus(units, times(_wide(row + 4 * _WIDE), side)), row + 8 * _WIDE
    for place in range(int(float_at(model + 4 * _PLANES))):
        bits = planes[place]
        while bits:
            units = plus(units, _wide(row + 4 * _WIDE * lowest_bit(bits)))
            bits &= bits - 1
        row += 4 * _WIDE * PLANE_BITS
    return relu(units)


@numba.njit(forceinline=True)
def _second_layer(layer: int, below: int, width: int) -> Any:
    """The layer keeps two partial sums, so that an addition need not wait for the one before."""
    units = _narrow(layer)
    more = times(units, 0)
    for unit in range(0, width, 2):
        row = layer + 4 * _NARROW * (1 + unit)
        units = plus(units, times(_narrow(row), float_at(below + 4 * unit)))
        more = plus(more, times(_narrow(row + 4 * _NARROW), float_at(below + 4 * unit + 4)))
    return relu(plus(units, more))
