"""Names the likely cause of a fault, by finding a common mistake that explains every answer."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import TreeNode
from plyground_agents.analysis.diagnosis.findings import Cause, Problem
from plyground_agents.analysis.diagnosis.judging import Fault, Judge
from plyground_agents.analysis.diagnosis.pruning import ever_prunes
from plyground_agents.analysis.diagnosis.valuing import Model, Range, is_less, weighted_mean
from plyground_games import SEATS, Mover

OF_VALUES = (Problem.MOVE, Problem.EARLY_CUT)
_FEWEST_EXPLAINED = 3  # Some mistake or other would explain fewer faults by luck.


class Explanation(NamedTuple):
    cause: Cause
    advice: str


_WHOSE_VALUES = (
    "`game.evaluate` is always for the first seat, and `utilities()` has a number for each seat."
)
WRONG_SIGN = Explanation(Cause.SIGN, f"Some leaves have the wrong sign. {_WHOSE_VALUES}")
WRONG_WEIGHTS = Explanation(
    Cause.CHANCE_WEIGHTS,
    "An average is weighted wrongly. Multiply each outcome's value by its probability, and add.",
)
WIN_TOO_SMALL = Explanation(
    Cause.WIN_NOT_PREFERRED,
    "A finished game does not outrank every estimate. Test for the end of the game before the "
    "depth, and make a win larger than any evaluation.",
)
NO_PRUNING = Explanation(
    Cause.NO_PRUNING,
    "It never prunes. Raise α at MAX and lower β at MIN after each move, pass both down, and leave "
    "the loop when α ≥ β.",
)
ALTERNATION = Explanation(
    Cause.ALTERNATION,
    "It assumes that the seats take turns. A seat may move twice running, so ask "
    "`position.mover()` at each node.",
)
_ALL_MAX = Explanation(
    Cause.OPPONENT, "It takes the opponent to choose the move that is best for the agent."
)
_MAX_TWICE = Explanation(
    Cause.OPPONENT, "Below the root, MAX and MIN are swapped. The root's children are MIN nodes."
)
_ALL_MIN = Explanation(
    Cause.OPPONENT, "It takes the least value at its own later moves too. MIN must call MAX."
)
_MIN_ONCE = Explanation(
    Cause.OPPONENT, "It takes the largest value at the opponent's later moves. MAX must call MIN."
)
_RANDOM_OPPONENT = Explanation(
    Cause.OPPONENT, "It averages over the opponent's moves, as expectimax does."
)
_BEST_OPPONENT = Explanation(
    Cause.OPPONENT, "It takes the opponent's best move, as minimax does, in place of the average."
)
_DEPTH = Explanation(
    Cause.DEPTH,
    "The depth is counted wrongly, or is not the one given in --search. The agent's own move is "
    "the first ply.",
)
_BOUND_NOT_PASSED = Explanation(
    Cause.BOUND_NOT_PASSED,
    "A bound is not updated, or is not passed down. Each call needs the latest α and β, and that "
    "includes the calls from the root.",
)
WRONG_CUT = Explanation(
    Cause.WRONG_CUT,
    "It cuts too soon. MAX may stop only when its value is at least β, and MIN only when its value "
    "is at most α.",
)
CUT_BELOW_CHANCE = Explanation(
    Cause.WRONG_CUT,
    "It cuts too soon. No bound holds across an average, so start again with a full window below "
    "each chance node.",
)
STARTS_AT_0 = Explanation(
    Cause.INITIAL_VALUE,
    "The best value so far starts at 0. Start it at −∞ for MAX, and at ∞ for MIN.",
)
BOUND_AS_VALUE = Explanation(
    Cause.BOUND_AS_VALUE,
    "It takes a bound for a tie. A move whose search was cut may be worth less than the number "
    "that came back, so at the root, replace the best move only with `>`.",
)
_STALE_TABLE = Explanation(
    Cause.STALE_TABLE,
    "It uses the result of a shallower search from its table. Store the depth with each result, "
    "and use only those that are deep enough.",
)
BOUND_IN_TABLE = Explanation(
    Cause.STALE_TABLE,
    "It takes a bound from its table for a value. Store whether each result is exact, a lower "
    "bound or an upper one, and use a bound only if it is outside the window.",
)


def explaining_mistake(
    judge: Judge, answers: Sequence[Answer], faults: Sequence[Fault]
) -> Explanation | None:
    """Return a mistake in valuing, with which the agent's moves and cuts would all be right."""
    faulty = [fault.answer for fault in faults if fault.problem in OF_VALUES]
    # A mistake with estimates often comes with another about results.
    if any(not answer.tree.has_results for answer in faulty):
        faulty = [answer for answer in faulty if not answer.tree.has_results]
        answers = [answer for answer in answers if not answer.tree.has_results]
    if len(faulty) < _FEWEST_EXPLAINED:
        return None
    is_coarse = all(judge.valuation(answer).is_coarse for answer in faulty)
    for explanation, model in _mistakes(judge.model):
        if is_coarse and explanation in (_RANDOM_OPPONENT, WIN_TOO_SMALL):
            continue  # These make nearly all coarse values tie, and so would explain anything.
        mistaken = replace(judge, model=model)
        found = map(mistaken.fault_in, [*faulty, *answers])
        if not any(fault and fault.problem in OF_VALUES for fault in found):
            return explanation
    return None


def pattern_of(
    judge: Judge, answers: Sequence[Answer], reported: Fault, faults: Sequence[Fault]
) -> Explanation | None:
    """Return the cause that the kinds of fault point to."""
    problem = reported.problem
    of_values = [fault for fault in faults if fault.problem in OF_VALUES]
    if problem is Problem.DEPTH:
        return _STALE_TABLE if _deepens_in_vain(reported.answer) else _DEPTH
    if problem is Problem.MISSED_CUT:
        return _BOUND_NOT_PASSED if ever_prunes(answers) else NO_PRUNING
    if not of_values:
        return None
    if judge.habits.unplayed_outcomes:
        return WRONG_WEIGHTS
    if all(fault.answer.case.follows_turn for fault in of_values):
        return _STALE_TABLE
    if all(map(_takes_bound_as_value, of_values)):
        return BOUND_AS_VALUE
    return None


def win_too_small(faults: Sequence[Fault]) -> Explanation | None:
    """Blame the value of a win, if the agent goes wrong only where it must weigh one."""
    is_near_end = all(f.answer.tree.has_results and f.answer.tree.has_estimates for f in faults)
    is_known = faults[0].valuation.uses_evaluation and faults[0].problem is Problem.MOVE
    return WIN_TOO_SMALL if is_near_end and is_known else None


def _takes_bound_as_value(fault: Fault) -> bool:
    """Whether the agent proved some move best, and played one of which it had only a bound."""
    ranges = _ranges(fault)
    best = max(ranges.values()).least
    has_proof = not any(is_less(best, proven.most) for proven in ranges.values())
    chosen = fault.answer.chosen and ranges[fault.answer.chosen]
    return bool(has_proof and chosen and chosen.least < chosen.most)


def _ranges(fault: Fault) -> dict[TreeNode, Range]:
    """Return what the agent's search proves of each move's value."""
    children = fault.answer.tree.root.children.values()
    return {child: fault.valuation.range_from(fault.answer.generated, child) for child in children}


def _deepens_in_vain(answer: Answer) -> bool:
    """Whether the agent makes a search for each depth, and yet falls short of the last."""
    searches = Counter(child.move for child in answer.log.root.children)
    return not answer.reaches_depth and min(searches.values(), default=0) >= answer.case.depth > 1


def _mistakes(right: Model) -> Iterator[tuple[Explanation, Model]]:
    yield WIN_TOO_SMALL, replace(right, win=1)
    yield WIN_TOO_SMALL, replace(right, estimates_results=True)
    for seats in ([Mover.SECOND], [Mover.FIRST], list(SEATS)):
        where = f"In the {seats[0].word} seat" if len(seats) == 1 else "In both seats"
        for what, finished in (
            ("estimates", [False]),
            ("results", [True]),
            ("values", [True, False]),
        ):
            advice = f"{where}, its {what} have the wrong sign. {_WHOSE_VALUES}"
            yield (
                Explanation(Cause.SIGN, advice),
                replace(right, is_negated=_negating(seats, finished)),
            )
    for is_negated in (
        lambda leaf, seat: leaf.mover is Mover.SECOND,
        lambda leaf, seat: leaf.mover is seat.other,
        lambda leaf, seat: leaf.is_finished and len(leaf.line()) % 2 == 0,
        lambda leaf, seat: leaf.is_finished and len(leaf.line()) % 2 == 1,
    ):
        yield WRONG_SIGN, replace(right, is_negated=is_negated)
    for counts_chance in (False, True):
        alternating = replace(right, is_max=_alternating(counts_chance))
        yield ALTERNATION, alternating
        yield ALTERNATION, replace(alternating, is_negated=_negamax_by(alternating.is_max))
    yield (
        _MAX_TWICE,
        replace(right, is_max=lambda node, seat: not node.parent or node.mover is not seat),
    )
    yield _ALL_MAX, replace(right, is_max=lambda node, seat: True)
    yield _ALL_MIN, replace(right, is_max=lambda node, seat: not node.parent)
    yield _MIN_ONCE, replace(right, is_max=lambda node, seat: len(node.line()) != 1)
    if right.has_random_opponent:
        yield _BEST_OPPONENT, replace(right, has_random_opponent=False)
    else:
        yield _RANDOM_OPPONENT, replace(right, has_random_opponent=True)
    for average in (
        lambda values, weights: sum(values),
        lambda values, weights: fmean(values),
        lambda values, weights: weighted_mean(values, weights) / len(values),
        lambda values, weights: sum(values) / max(1, len(values) - 1),
        lambda values, weights: min(values),
        lambda values, weights: max(values),
    ):
        yield WRONG_WEIGHTS, replace(right, average=average)


NodeTest = Callable[[TreeNode, Mover], bool]


def _negating(seats: list[Mover], finished: list[bool]) -> NodeTest:
    return lambda leaf, seat: seat in seats and leaf.is_finished in finished


def _alternating(counts_chance: bool) -> NodeTest:
    def is_max(node: TreeNode, seat: Mover) -> bool:
        return sum(counts_chance or each.probability is None for each in node.line()) % 2 == 0

    return is_max


def _negamax_by(is_max: NodeTest) -> NodeTest:
    """Negamax values a leaf for its mover, so the sign is wrong where it mistakes the mover."""
    return lambda leaf, seat: leaf.mover.is_seat and is_max(leaf, seat) != (leaf.mover is seat)
