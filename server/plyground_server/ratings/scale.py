"""The Elo scale, and the options of a fit."""

import math
from dataclasses import dataclass

from plyground_common.errors import Refusal

AVERAGE_ELO = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959964
DEFAULT_PRIOR = 1.0
USUAL_SPREAD = 300.0  # The standard deviation of a field's strengths, in Elo, before any result.


@dataclass(frozen=True)
class Method:
    # Each player also counts as having drawn this many matches with an average one, and
    # each seat as many with the last. That keeps a perfect score finite.
    prior: float = DEFAULT_PRIOR
    first_move_advantage: float | None = None  # None to fit it.
    anchor: int | None = None  # The id of a player whose rating is given.
    anchor_elo: float = 0.0
    # If a spread is given or estimated, the players' prior is a normal one of that many Elo.
    spread: float | None = None
    estimates_spread: bool = False
    with_utilities: bool = False  # Whether to work out each player's mean utility too.
    with_places: bool = True  # Whether to work out how sure each place is,
    hidden: frozenset[int] = frozenset()  # leaving out these players, which are not listed.

    def __post_init__(self) -> None:
        if self.prior and not 0.001 <= self.prior <= 1000:
            raise Refusal(f"The prior must be 0, or from 0.001 to 1,000, not {self.prior:g}.")
        if not abs(self.first_move_advantage or 0) <= 1000:
            raise Refusal("The first-move advantage must lie within ±1,000 Elo.")
        if not abs(self.anchor_elo) <= 100_000:
            raise Refusal("The anchor's Elo must lie within ±100,000.")


def t_95(freedom: float) -> float:
    """Student's `Z_95`, by Fisher's expansion. It is within 1% from 2 degrees of freedom."""
    terms = (Z_95, 2.372272, 2.822499, 2.555850, 1.589534)
    return sum(term / freedom**power for power, term in enumerate(terms))
