"""The part of a network's first layer that reads planes. It is compiled afresh for each game.

A plane's bits are 0 or 1, and few are set. So both passes touch only the rows of the set bits.
"""

from typing import Any

import numba
from numba import float32, int64, void

from plyground_agents.engine.intrinsics import load_value
from plyground_agents.search.models import PLANE_BITS
from plyground_games.bits import lowest_bit

rules: Any = globals()["RULES"]
_compiled = globals()["COMPILED"]
_Words, _Floats = int64[:, ::1], float32[:, ::1]

images, planes = rules.images, rules.planes


@numba.njit(void(rules.kind, _Words, int64[::1], _Words), **_compiled)
def write_planes(example: Any, positions: Any, picks: Any, written: Any) -> None:
    """Write the planes of each position, in the one of its symmetric forms that is picked."""
    for index, pick in enumerate(picks):
        forms = images(load_value(positions[index].ctypes.data, example))
        for place, bits in enumerate(planes(forms[pick % len(forms)])):
            written[index, place] = bits


@numba.njit(void(_Words, _Floats, _Floats), **_compiled)
def add_weights(table: Any, weights: Any, units: Any) -> None:
    for index in range(len(table)):
        for place, bits in enumerate(table[index]):
            while bits:
                row = place * PLANE_BITS + lowest_bit(bits)
                for unit in range(units.shape[1]):
                    units[index, unit] += weights[row, unit]
                bits &= bits - 1


@numba.njit(void(_Words, _Floats, _Floats), **_compiled)
def add_gradients(table: Any, errors: Any, gradients: Any) -> None:
    for index in range(len(table)):
        for place, bits in enumerate(table[index]):
            while bits:
                row = place * PLANE_BITS + lowest_bit(bits)
                for unit in range(errors.shape[1]):
                    gradients[row, unit] += errors[index, unit]
                bits &= bits - 1
