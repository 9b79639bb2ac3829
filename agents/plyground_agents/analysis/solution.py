"""The result of solving a position."""

from dataclasses import dataclass

from plyground_common.wording import tidy


@dataclass(kw_only=True)
class Solution:
    value: float  # The mover's utility, or an estimate of it.
    score: float  # The game's own margin, or its evaluation where the value is an estimate.
    exact: bool
    score_exact: bool  # If not, a proven winner may have a larger margin and more winning moves.
    utilities: list[float] | None = None  # Every seat's, by max-n, unless `value` implies them.
    best_moves: list[str]
    line: list[str]  # Best play, as far as the first chance node or modelled opponent.
    depth: int | None  # None if the search went to the end of the game.
    nodes: int
    leaves: int
    cuts: int
    seconds: float

    def __post_init__(self) -> None:
        self.value, self.score = tidy(self.value), tidy(self.score)
        self.seconds = round(self.seconds, 6)
        if self.utilities:
            self.utilities = list(map(tidy, self.utilities))


@dataclass(kw_only=True)
class AgentSolution:
    """What a user's agent made of a position. None of it is known to be right."""

    move: str
    value: float | None  # As the agent reported it, if that was a finite number.
    depth: int | None  # As the agent reported it.
    nodes: int  # The work is 0 if the agent never called `position.play`.
    leaves: int
    cuts: int
