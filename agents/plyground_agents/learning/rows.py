"""Labelled positions as the rows of an array, and their split into training and held-out rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground_agents.search.models import count_planes
from plyground_games import Game, SpecError

Rows = NDArray[Any]  # An array of `row_type`.
_Keys = NDArray[np.int64]

_HELD_OUT_EVERY = 10  # One match in this many is held out.


def row_type(game: Game[Any]) -> np.dtype[Any]:
    """`label` and `own`, the game's evaluation, are the mover's."""
    return np.dtype(
        [
            ("match", "<i8"),
            ("key", "<i8"),  # The same for symmetric positions.
            # The position, from which its planes are made when needed. They take far more room.
            ("position", "<i8", (_count_numbers(game.start()) if count_planes(game) else 0,)),
            ("inputs", "<f4", (len(game.weights) + 1,)),
            ("own", "<f4"),
            ("label", "<f4"),
            ("is_exact", "?"),
            ("is_followed", "?"),  # Whether the search's move was the one played.
        ],
        align=True,
    )


def _count_numbers(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_count_numbers, value))
    if not isinstance(value, int | float | np.number):
        raise SpecError(f"A position with planes must hold only numbers, and not {value!r}.")
    return 1


class Split(NamedTuple):
    training: Rows
    held_out: Rows


class Splitter:
    """Splits by match, except that a position stays on the side where it was first put."""

    def __init__(self) -> None:
        self.training_keys = self._held_out_keys = np.zeros(0, np.int64)  # Both are sorted.

    def split(self, rows: Rows) -> Split:
        rows = distinct(rows)
        keys = np.ascontiguousarray(rows["key"])
        was_held_out = _is_among(keys, self._held_out_keys)
        is_new = ~was_held_out & ~_is_among(keys, self.training_keys)
        is_held_out = was_held_out | (is_new & (rows["match"] % _HELD_OUT_EVERY == 0))
        if not len(self.training_keys) and len(np.unique(is_held_out)) == 1:
            # A few matches hold all of a small game's positions, so split by position instead.
            is_held_out = np.arange(len(rows)) % _HELD_OUT_EVERY == 0
        self.training_keys = _merged(self.training_keys, keys[is_new & ~is_held_out])
        self._held_out_keys = _merged(self._held_out_keys, keys[is_new & is_held_out])
        return Split(rows[~is_held_out], rows[is_held_out])


def distinct(rows: Rows) -> Rows:
    """Keep the latest row for each key, in the order of the keys."""
    _, latest = np.unique(rows["key"][::-1], return_index=True)
    return rows.take(len(rows) - 1 - latest)


def _is_among(keys: _Keys, known: _Keys) -> NDArray[np.bool_]:
    """Unlike `np.isin`, this does not sort the millions of known keys again."""
    return np.searchsorted(known, keys, "right") > np.searchsorted(known, keys, "left")


def _merged(known: _Keys, new: _Keys) -> _Keys:
    return np.insert(known, np.searchsorted(known, new), new)
