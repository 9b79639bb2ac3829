"""Regret matching: how Monte Carlo tree search chooses for a seat that moves at once with others.

Each seat keeps statistics of its own, and draws its move independently of the others. UCT would
be deterministic here, so the seats' choices would fall into step, as if each saw the others'.
"""

import random
from collections.abc import Mapping, Sequence

from plyground_games import Move

_EXPLORATION = 0.2  # The share of draws that are uniform, so that every move's value stays known.
# A move with less than this share of the likeliest move's weight is taken to be sampling noise.
_NOISE = 0.1
# Most joint moves have few rollouts, so a move's overall mean is mixed in as this many more.
_PRIOR_VISITS = 4

_Tally = tuple[float, int]  # A total of utilities, and how many rollouts it is from.


class RegretMatcher:
    """Keeps one seat's visits, utilities and regrets for its moves at one node."""

    def __init__(self, moves: Sequence[Move]) -> None:
        self.moves = moves
        self._visits = dict.fromkeys(moves, 0)
        self._totals = dict.fromkeys(moves, 0.0)  # Of this seat's utility.
        self._regrets = dict.fromkeys(moves, 0.0)  # What always making each move would have gained.
        self._strategy = dict.fromkeys(moves, 1 / len(moves))
        self._average = dict(self._strategy)  # The weighted sum of the strategies so far.
        self._updates = 0

    def draw(self, rng: random.Random) -> Move:
        """Draw a move to search: each move once, and then mostly in proportion to regret."""
        if self._updates < len(self.moves):
            return rng.choice([move for move in self.moves if not self._visits[move]])
        if rng.random() < _EXPLORATION:
            return rng.choice(self.moves)
        return rng.choices(self.moves, list(self._strategy.values()))[0]

    def update(self, played: Move, utility: float, replies: Mapping[Move, _Tally]) -> None:
        """Learn from a rollout. `replies` tallies each move against what the others drew."""
        self._updates += 1
        self._visits[played] += 1
        self._totals[played] += utility
        if self._updates < len(self.moves):
            return
        values = {}
        for move in self.moves:
            gained, visits = replies.get(move, (0.0, 0))
            values[move] = (gained + _PRIOR_VISITS * self.mean(move)) / (visits + _PRIOR_VISITS)
        expected = sum(self._strategy[move] * value for move, value in values.items())
        for move, value in values.items():
            self._regrets[move] = max(0.0, self._regrets[move] + value - expected)
        total = sum(self._regrets.values())
        for move, regret in self._regrets.items():
            self._strategy[move] = regret / total if total else 1 / len(self.moves)
            # Later strategies rest on more rollouts, so they count for more.
            self._average[move] += self._updates * self._strategy[move]

    def mean(self, move: Move) -> float:
        return self._totals[move] / self._visits[move]

    def choose(self, rng: random.Random) -> Move:
        """Draw the move to play from the average strategy. A fixed choice could be exploited."""
        tried = {move: weight for move, weight in self._average.items() if self._visits[move]}
        least = _NOISE * max(tried.values())
        likely = {move: weight for move, weight in tried.items() if weight >= least}
        return rng.choices(list(likely), list(likely.values()))[0]
