"""Turns a fault into what its author is shown."""

from collections.abc import Iterator
from typing import Any

from plyground_agents.analysis.diagnosis.backups import Backup
from plyground_agents.analysis.diagnosis.cases import Case
from plyground_agents.analysis.diagnosis.causes import ALTERNATION, NO_PRUNING, Explanation
from plyground_agents.analysis.diagnosis.comparing import Comparison
from plyground_agents.analysis.diagnosis.findings import Cause, Problem, SearchFault
from plyground_agents.analysis.diagnosis.judging import Fault, Judge
from plyground_agents.analysis.diagnosis.seat_signs import SameSigns
from plyground_agents.analysis.diagnosis.wording import detail_of, number_text
from plyground_agents.watching.probes import Observation
from plyground_common.wording import brief, count


def search_fault(
    fault: Fault, comparison: Comparison, judge: Judge, explanation: Explanation | None
) -> SearchFault:
    """`comparison` is of the same fault, in a smaller case."""
    small = comparison.fault
    is_real_turn = not fault.answer.case.is_altered
    detail = detail_of(fault if is_real_turn else small, judge)
    found = SearchFault(problem=fault.problem, detail=detail, **_place(fault.answer.case))
    if explanation:
        found.cause, found.advice = explanation
    if small.answer.plays_moves:
        found.node = [small.answer.case.text_of(node) for node in comparison.difference.node.line()]
        found.difference = comparison.difference.text
        found.agent_tree, found.right_tree = comparison.agent_tree, comparison.right_tree
        found.tree_notes = list(_tree_notes(small, comparison, is_real_turn))
    return found


def own_sign(evidence: SameSigns) -> SearchFault:
    first, second = map(number_text, evidence.values)
    return SearchFault(
        problem=Problem.VALUE,
        detail=(
            f"It was shown {evidence.matches} positions from each seat. Those that it values "
            "highly as the first seat, it also values highly as the second. It values a line of "
            f"play from this one at {second}, and as the first seat nearly the same at {first}."
        ),
        cause=Cause.SIGN,
        advice=(
            "Its own estimate has the wrong sign in one seat. What is good for the first seat must "
            "be bad for the second."
        ),
        **_place(evidence.case),
    )


def mixed_backups(largest: Backup, least: Backup) -> SearchFault:
    is_own = least.node.mover is least.answer.case.seat
    wrong = least if is_own else largest
    line = " ".join(wrong.answer.case.text_of(node) for node in wrong.node.line())
    values = " and ".join(map(number_text, wrong.below))
    return SearchFault(
        problem=Problem.VALUE,
        detail=(
            f"Where {'it' if is_own else 'the opponent'} is to move, it sometimes takes the "
            f"largest value and sometimes the least. After {line}, it takes "
            f"{number_text(wrong.value)} from {values}."
        ),
        cause=ALTERNATION.cause,
        advice=ALTERNATION.advice,
        **_place(wrong.answer.case),
    )


def crash_in(case: Case, observation: Observation) -> SearchFault | None:
    """Return a fault if the agent gave no legal move."""
    if case.kept or case.evaluations:
        return None  # It may rely on moves that are not on offer.
    if observation.failure:
        detail = "It failed."
    elif observation.was_stopped or observation.move in case.game.moves_by_text(case.position):
        return None
    elif observation.move is None:
        return None  # It resigned.
    else:
        detail = f"It chose {brief(observation.move)!r}, which is not a legal move."
    return SearchFault(
        problem=Problem.CRASH, detail=detail, traceback=observation.failure, **_place(case)
    )


def no_pruning(case: Case, positions: int) -> SearchFault:
    return SearchFault(
        problem=Problem.MISSED_CUT,
        detail=f"In {count(positions, 'position')}, such as this one, it looks at every leaf.",
        cause=NO_PRUNING.cause,
        advice=NO_PRUNING.advice,
        **_place(case),
    )


def _place(case: Case) -> dict[str, Any]:
    view = case.game.view(case.position, case.seat)
    place = {"seat": case.seat.word, "moves": list(case.moves), "position": view}
    return place | {"is_real_turn": not case.is_altered}


def _tree_notes(fault: Fault, comparison: Comparison, is_real_turn: bool) -> Iterator[str]:
    case = fault.answer.case
    yield f"MAX is the agent, in the {case.seat.word} seat."
    if case.kept:
        yield "To keep the tree small, the agent was offered only these moves."
        if is_real_turn and fault.problem in (Problem.MOVE, Problem.VALUE):
            yield "So the values may differ from those of the whole turn."
    if fault.valuation.own_estimates is not None:
        yield "Both trees have the agent's own estimates."
    elif case.evaluations and not fault.valuation.is_coarse:
        yield "The leaves' evaluations were made up."
    if len(list(comparison.right_tree.walk())) < len(fault.answer.tree.nodes):
        yield "Only the nodes on the way to the difference are drawn with their children."
    if case.follows_turn:
        yield "The agent had first been given its previous turn."
    if comparison.values.is_negamax or comparison.values.is_for_first_seat:
        yield "The agent's values are shown from its own seat, so some of them are negated."
    if fault.valuation.is_coarse:
        yield "? stands for anything but a sure win or loss."
