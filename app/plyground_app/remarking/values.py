"""Finds reported values that contradict an agent's results, on whatever scale they are.

A shallow search is often honestly wrong about who will win, so a wrong forecast is not enough.
"""

from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median_low
from typing import Any

from plyground_agents.search.tree import has_evaluation
from plyground_app.remarking.remarks import Kind, Sign
from plyground_app.remarking.replaying import Replayer, Seated
from plyground_app.remarking.significance import Share, chance_of_excess
from plyground_common.wording import number
from plyground_games import Game, Mover
from plyground_games.outcomes import PlayedMove, Reason

_MOST_AGREEMENT = 1 / 3  # In a seat whose values are taken to be reversed.


def values_can_be_judged(game: Game[Any]) -> bool:
    """Whether a value's sign says who wins, and an agent can know what its move leads to."""
    traits = game.traits
    return traits.zero_sum and not (traits.hidden_information or traits.simultaneous)


def reported_values(match: Seated) -> dict[int, float]:
    """Return the values that the seat reported, by the index of their moves."""
    values = {ply: _value_of(move) for ply, move in match.own_moves()}
    return {ply: value for ply, value in values.items() if value is not None}


def contrary_last_value(match: Seated) -> Sign | None:
    """Find a value that is opposed to the result of the very move that it came with."""
    moves = match.attempt.moves
    if match.outcome.reason is not Reason.RULES or not moves or moves[-1].mover is not match.seat:
        return None
    value = _value_of(moves[-1])
    if value is None or not _are_opposed(value, match.utility):
        return None
    predicate = (
        f"reported a value of {number(value)} with move {len(moves)}, which ended the match and "
        f"gave its own seat, the {match.seat.word}, a utility of {number(match.utility)}."
    )
    return Sign(Kind.CONTRARY_VALUES, predicate, match.attempt, len(moves) - 1)


class Trends:
    """Counts how often one agent's value moves the same way as the game's own evaluation.

    An honest evaluation, however unlike the game's, agrees with it equally often in both seats.
    """

    def __init__(self) -> None:
        # By seat, and then by the two positions, so that a repeated line of play counts once.
        self._agreements: dict[Mover, dict[int, bool]] = defaultdict(dict)
        self._matches: Counter[Mover] = Counter()
        self._contradicted: dict[Mover, list[Seated]] = defaultdict(list)

    def add(self, replayer: Replayer, match: Seated) -> None:
        game, values = replayer.game, reported_values(match)
        if not (values_can_be_judged(game) and has_evaluation(game)):
            return
        side = 1 if match.seat is Mover.FIRST else -1
        points = [
            (turn.after, values[turn.ply], side * game.evaluate(turn.after))
            for turn in replayer.turns_of(match)
            if turn.ply in values and turn.after.mover() is not Mover.NOBODY
        ]
        for (earlier, value, estimate), (later, next_value, next_estimate) in pairwise(points):
            if value != next_value and estimate != next_estimate:
                agrees = (next_value > value) == (next_estimate > estimate)
                self._agreements[match.seat][hash((earlier, later))] = agrees
        self._matches[match.seat] += 1
        if _are_opposed(median_low(values.values()), match.utility):
            self._contradicted[match.seat].append(match)

    def reversed_seat(self, level: float) -> Sign | None:
        """Find a seat whose values go against both the evaluation and most matches' results."""
        for seat, contradicted in self._contradicted.items():
            if len(contradicted) <= self._matches[seat] / 2:
                continue
            here, there = self._agreement(seat), self._agreement(seat.next(2))
            is_reversed = here.rate <= _MOST_AGREEMENT and there.rate > 1 / 2
            if is_reversed and chance_of_excess(_halved(there), _halved(here)) <= level:
                return _reversal(contradicted[0], here, there)
        return None

    def _agreement(self, seat: Mover) -> Share:
        agreements = self._agreements[seat]
        return Share(sum(agreements.values()), len(agreements))


def _halved(share: Share) -> Share:
    """Each turn is in two comparisons, which are therefore not independent, and count half each."""
    tries = share.tries // 2
    return Share(round(share.rate * tries), tries)


def _reversal(match: Seated, here: Share, there: Share) -> Sign:
    values = reported_values(match)
    typical = median_low(values.values())
    ply = next(ply for ply, value in values.items() if value == typical)
    predicate = (
        f"seems to have the sign of its values reversed in the {match.seat.word} seat: they follow "
        f"the game's evaluation in {here.rate:.0%} of its turns there and {there.rate:.0%} in the "
        f"other seat, and it reported {number(typical)} at move {ply + 1} of a match that it "
        f"{match.outcome.ending_for(match.seat)}."
    )
    return Sign(Kind.CONTRARY_VALUES, predicate, match.attempt, ply)


def _value_of(move: PlayedMove) -> float | None:
    return move.report.value if move.report else None


def _are_opposed(value: float, utility: float) -> bool:
    return value * utility < 0
