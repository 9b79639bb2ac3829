"""Simultaneous perturbation stochastic approximation (SPSA), with a rule for lists of choices.

Each step shifts all options at once, in a random direction, to make two opposite candidates. The
estimate then moves toward the candidate that did better against the other.
"""

import math
import random
from collections.abc import Sequence
from statistics import fmean

from plyground_app.tuning.ranges import Choices, Interval, Range, Values

# Distances are shares of an option's range. The exponents are Spall's. The other constants did
# best on simulated surfaces of three to ten options.
_FIRST_SHIFT, _SHIFT_DECAY = 0.2, 0.101
_GAIN, _GAIN_DELAY, _GAIN_DECAY = 0.4, 5, 0.602
_GAIN_FOR_CHOICES = 0.3
_LOWEST_LOGIT = -6  # Below the best choice, so that every choice keeps a chance.
_AVERAGED_SHARE = 0.35  # Of the steps. Later steps are longer, so these hold half of the matches.


class Spsa:
    """The same seed and the same leads give the same candidates, so a run can be replayed."""

    def __init__(self, ranges: Sequence[Range], seed: str) -> None:
        self.estimates: list[Estimate] = [
            IntervalEstimate(each) if isinstance(each, Interval) else ChoiceEstimate(each)
            for each in ranges
        ]
        self._rng = random.Random(seed)
        self._squared_leads: list[float] = []

    def ask(self) -> tuple[Values, Values]:
        """Draw the next step's two candidates, which differ."""
        first: Values = {}
        second: Values = {}
        while first == second:
            for each in self.estimates:
                first[each.range.name], second[each.range.name] = each.draw(self._rng)
        return first, second

    def tell(self, lead: float) -> None:
        """Finish a step. `lead` is how much better the first candidate did, on any scale."""
        self._squared_leads.append(lead**2)
        usual_lead = math.sqrt(fmean(self._squared_leads))
        for estimate in self.estimates:
            estimate.update(lead / usual_lead if usual_lead else 0)

    def best(self) -> Values:
        return {each.range.name: each.best() for each in self.estimates}


class IntervalEstimate:
    def __init__(self, range: Interval) -> None:
        self.range = range
        self.history = [range.start_share]  # The estimate at the start, and after each step.
        self._shift = 0.0

    def draw(self, rng: random.Random) -> tuple[str, str]:
        size = _FIRST_SHIFT / len(self.history) ** _SHIFT_DECAY
        if self.range.is_whole:  # A smaller shift could round both candidates to one value.
            size = max(size, 0.6 / (self.range.high - self.range.low))
        self._shift = rng.choice([-size, size])
        share = self.history[-1]
        return self.range.text_at(share + self._shift), self.range.text_at(share - self._shift)

    def update(self, lead: float) -> None:
        gain = _GAIN / (len(self.history) + _GAIN_DELAY) ** _GAIN_DECAY
        share = self.history[-1] + gain * lead * math.copysign(1, self._shift)
        self.history.append(min(max(share, 0), 1))

    def best(self) -> str:
        """The mean of the latest estimates, in which their noise partly cancels."""
        averaged = math.ceil(len(self.history) * _AVERAGED_SHARE)
        return self.range.text_at(fmean(self.history[-averaged:]))


class ChoiceEstimate:
    """Each candidate draws its own choice. One that wins becomes likelier, until both draw it."""

    def __init__(self, range: Choices) -> None:
        self.range = range
        self._logits = dict.fromkeys(range.texts, 0.0)
        self.history = [self._chances()]
        self._drawn = ("", "")

    def draw(self, rng: random.Random) -> tuple[str, str]:
        first, second = rng.choices(self.range.texts, list(self._chances().values()), k=2)
        self._drawn = first, second
        return self._drawn

    def update(self, lead: float) -> None:
        first, second = self._drawn
        if first != second:
            self._logits[first] += _GAIN_FOR_CHOICES * lead
            self._logits[second] -= _GAIN_FOR_CHOICES * lead
        top = max(self._logits.values())
        self._logits = {k: max(logit - top, _LOWEST_LOGIT) for k, logit in self._logits.items()}
        self.history.append(self._chances())

    def best(self) -> str:
        """The likeliest choice. A tie goes to the agent's own."""
        return max(self._logits, key=lambda text: (self._logits[text], text == self.range.start))

    def _chances(self) -> dict[str, float]:
        weights = {text: math.exp(logit) for text, logit in self._logits.items()}
        return {text: weight / sum(weights.values()) for text, weight in weights.items()}


Estimate = IntervalEstimate | ChoiceEstimate
