"""Selective search: a position whose estimate is far outside the window is searched less deeply."""

from plyground_agents.engine.layout import WEIGHT_SCALE, WIN
from plyground_agents.engine.rules import inlined

# Plies taken off for each unit of utility, where a loss is -1 and a win is 1. A position below the
# window loses fewer, since the mover needs only one good move that the network has overlooked.
_PLIES_ABOVE, _PLIES_BELOW = 6.6, 3.3


@inlined
def reduction(estimate: int, alpha: int, beta: int, scale: float) -> int:
    """The plies to take off. A window between proven results loses none: estimates say nothing."""
    if alpha > WIN or beta < -WIN:
        return 0
    utility = _utility(estimate, scale)
    above, below = utility - _utility(beta, scale), _utility(alpha, scale) - utility
    return int(max(0, _PLIES_ABOVE * above, _PLIES_BELOW * below))


@inlined
def _utility(value: int, scale: float) -> float:
    return value / (abs(value) + WEIGHT_SCALE * scale)
