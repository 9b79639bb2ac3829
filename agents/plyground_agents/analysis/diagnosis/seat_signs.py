"""Tests the sign of an agent's own estimates, without the game's evaluation.

The agent values nearly the same position from each seat. What is good for one seat is bad for the
other, so over many matches the two values should not rise and fall together.
"""

import bisect
import math
from collections import Counter
from collections.abc import Sequence
from statistics import correlation
from typing import NamedTuple

from plyground_agents.analysis.diagnosis.cases import Case
from plyground_agents.analysis.diagnosis.choosing import SeatPair
from plyground_agents.analysis.diagnosis.questioning import Questioner

# An estimate that counts only its own seat's assets may be correlated too, but far less than this.
_LEAST_CORRELATION = 0.8
_FEWEST_VARIED = 15  # Values that differ from the commonest one.


class SameSigns(NamedTuple):
    matches: int
    case: Case  # The second seat's turn in the match with the highest value for the first seat.
    values: tuple[float, float]  # That match's, for each seat.


def same_signs(pairs: Sequence[SeatPair], questioner: Questioner) -> SameSigns | None:
    """Return the evidence that an agent's estimates ignore which seat it is in, if they do."""
    by_seat = [_values([pair[seat] for pair in pairs], questioner) for seat in range(2)]
    valued = [
        (first, second, pair[1][0])
        for first, second, pair in zip(*by_seat, pairs, strict=True)
        if math.isfinite(first) and math.isfinite(second)
    ]
    firsts, seconds = [each[0] for each in valued], [each[1] for each in valued]
    if min(_count_varied(firsts), _count_varied(seconds)) < _FEWEST_VARIED:
        return None
    if correlation(_ranks(firsts), _ranks(seconds)) < _LEAST_CORRELATION:
        return None
    first, second, case = max(valued, key=lambda each: each[0])
    return SameSigns(len(valued), case, (first, second))


def _values(turns: Sequence[tuple[Case, str]], questioner: Questioner) -> list[float]:
    """Return the agent's value of each move, such that it prefers higher ones. NaN if unknown."""
    values, prefers_higher = [], 0
    for case, move in turns:
        answer = questioner.with_values().answer(case)
        by_move = {}
        for visit in answer.visits.children if answer else []:
            if visit.node.value is not None:
                by_move[case.game.move_text(case.position, visit.node.move)] = visit.node.value
        values.append(by_move.get(move, math.nan))
        if answer and answer.observation.move in by_move:
            chosen = by_move[answer.observation.move]
            prefers_higher += (chosen > min(by_move.values())) - (chosen < max(by_move.values()))
    if abs(prefers_higher) < _FEWEST_VARIED:  # These numbers are not what it chooses by.
        return [math.nan] * len(values)
    return values if prefers_higher > 0 else [-value for value in values]


def _count_varied(values: Sequence[float]) -> int:
    return len(values) - max(Counter(values).values(), default=0)


def _ranks(values: Sequence[float]) -> list[int]:
    """Rank values so that equal ones share a rank."""
    ordered = sorted(values)
    return [bisect.bisect_left(ordered, v) + bisect.bisect_right(ordered, v) for v in values]
