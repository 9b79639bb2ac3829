"""Turns a fault into what its author is shown."""

from collections.abc import Iterator
from typing import Any

from plyground_agents.analysis.diagnosis.cases import Case
from plyground_agents.analysis.diagnosis.causes import NO_PRUNING, Explanation
from plyground_agents.analysis.diagnosis.comparing import Comparison
from plyground_agents.analysis.diagnosis.findings import Problem, SearchFault
from plyground_agents.analysis.diagnosis.judging import Fault, Judge
from plyground_agents.analysis.diagnosis.wording import detail_of
from plyground_agents.watching.probes import Observation
from plyground_common.wording import brief, count

_MOST_SHOWN_NODES = 130


def search_fault(
    fault: Fault, judge: Judge, comparison: Comparison, explanation: Explanation | None
) -> SearchFault:
    case, difference = fault.answer.case, comparison.difference
    found = SearchFault(problem=fault.problem, detail=detail_of(fault, judge), **_place(case))
    if explanation:
        found.cause, found.advice = explanation
    if len(fault.answer.in_tree) > 1:
        found.node = [case.text_of(node) for node in difference.node.line()]
        found.difference = difference.text
        if len(fault.answer.tree.nodes) <= _MOST_SHOWN_NODES:
            found.agent_tree, found.right_tree = comparison.agent_tree, comparison.right_tree
        found.tree_notes = list(_tree_notes(fault, comparison))
    return found


def crash_in(case: Case, observation: Observation) -> SearchFault | None:
    """Return a fault if the agent gave no legal move."""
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
    return {"seat": case.seat.word, "moves": list(case.moves), "position": view}


def _tree_notes(fault: Fault, comparison: Comparison) -> Iterator[str]:
    case = fault.answer.case
    yield f"MAX is the agent, in the {case.seat.word} seat."
    if case.kept:
        yield "To keep the tree small, the agent was offered only these moves."
    if case.evaluations and not fault.valuation.is_coarse:
        yield "The leaves' evaluations were made up."
    if case.follows_turn:
        yield "The agent had first been given its previous turn."
    if comparison.values.is_negamax:
        yield "The agent's negamax values are shown from its own seat."
    if fault.valuation.is_coarse:
        yield "? stands for anything but a sure win or loss."
