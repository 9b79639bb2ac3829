"""Calls the hook that only `train` uses, so that `check` finds out whether it compiles."""

from typing import Any

import numba

rules: Any = globals()["RULES"]

images, side_of = rules.images, rules.side


@numba.njit(numba.int64(rules.kind, numba.int64), **globals()["COMPILED"])
def side_in_image(position: Any, pick: int) -> int:
    forms = images(position)
    return int(side_of(forms[pick % len(forms)]))
