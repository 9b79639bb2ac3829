"""What a selective search does with the estimate of a position that is not a leaf.

It searches less deeply where the estimate is far outside the window. And it mixes the estimate
into the best move's value, so that one leaf's error cannot pass unchanged to the root.
"""

from plyground_agents.engine.layout import INFINITE, WEIGHT_SCALE, WIN
from plyground_agents.engine.rules import inlined

NO_ESTIMATE = INFINITE

# Plies taken off for each unit of utility, where a loss is -1 and a win is 1. A position below the
# window loses fewer, since the mover needs only one good move that the network has overlooked.
_PLIES_ABOVE, _PLIES_BELOW = 6.6, 3.3
_PARTS = 5  # A mixed value is one part the estimate. A fifth made the fewest mistakes.
_FURTHEST = 4  # In units of the game's scale. Beyond it, an estimate would outweigh the search.


@inlined
def reduction(estimate: int, alpha: int, beta: int, scale: float) -> int:
    """The plies to take off. A window between proven results loses none: estimates say nothing."""
    if alpha > WIN or beta < -WIN:
        return 0
    utility = _utility(estimate, scale)
    above, below = utility - _utility(beta, scale), _utility(alpha, scale) - utility
    return int(max(0, _PLIES_ABOVE * above, _PLIES_BELOW * below))


@inlined
def is_mixed(value: int, estimate: int) -> bool:
    """A proven result stays as it is."""
    return estimate != NO_ESTIMATE and abs(value) <= WIN


@inlined
def mixed_value(value: int, estimate: int, scale: float) -> int:
    if not is_mixed(value, estimate):
        return value
    return ((_PARTS - 1) * value + _limited(estimate, scale)) // _PARTS


@inlined
def value_needed(goal: int, estimate: int, scale: float) -> int:
    """The least value that is `goal` or more after mixing."""
    if not is_mixed(goal, estimate):
        return goal
    needed = -((_limited(estimate, scale) - _PARTS * goal) // (_PARTS - 1))
    return max(-WIN, min(WIN + 1, needed))


@inlined
def _limited(estimate: int, scale: float) -> int:
    limit = int(_FURTHEST * WEIGHT_SCALE * scale)
    return max(-limit, min(limit, estimate))


@inlined
def _utility(value: int, scale: float) -> float:
    return value / (abs(value) + WEIGHT_SCALE * scale)
