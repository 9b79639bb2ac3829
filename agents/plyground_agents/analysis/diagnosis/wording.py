"""Says in sentences what a fault is."""

import math

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.findings import Problem
from plyground_agents.analysis.diagnosis.judging import Fault, Judge
from plyground_agents.analysis.diagnosis.log import LoggedNode
from plyground_agents.analysis.diagnosis.valuing import Valuation
from plyground_agents.watching.recorder import is_counted


def number_text(value: float) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    text = f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{round(value, 9) + 0:.4g}"
    return text.replace("-", "−")


def move_name(text: str) -> str:
    """Name a move so that it cannot be taken for a value."""
    return f"move {text}" if text.isdigit() else text


def value_text(value: float, valuation: Valuation, is_label: bool = False) -> str:
    if math.isinf(value):
        return ("" if is_label else "a ") + ("win" if value > 0 else "loss")
    if valuation.is_coarse:
        return "?" if is_label else "no sure win or loss"
    return number_text(value)


def detail_of(fault: Fault, judge: Judge) -> str:
    answer, valuation = fault.answer, fault.valuation
    if fault.problem is Problem.DEPTH:
        return _depth_detail(answer, judge)
    assert fault.node
    chosen = move_name(answer.observation.move or "")
    other = move_name(answer.case.text_of(fault.node))
    other_value = value_text(valuation.value(fault.node), valuation)
    match fault.problem:
        case Problem.MOVE:
            assert answer.chosen
            value = value_text(valuation.value(answer.chosen), valuation)
            return f"It plays {chosen}, which gives {value}. But {other} gives {other_value}."
        case Problem.EARLY_CUT:
            return (
                f"It skips too much: for all that it has seen, {other} may be better than {chosen}."
            )
        case Problem.MISSED_CUT:
            return "It searches a move that alpha-beta would prune, in the agent's own move order."
        case Problem.TIE:
            return f"It plays {chosen}. But {other}, which it searched earlier, is just as good."
        case _:
            assert answer.observation.report
            reported = number_text(answer.observation.report.value or 0)
            return f"It reports {reported} for {chosen}, which gives its own seat {other_value}."


def _depth_detail(answer: Answer, judge: Judge) -> str:
    beyond = list(answer.searched_beyond(judge.habits.search_functions))
    reached = max(_plies_to(node, answer) for node in beyond or answer.in_tree)
    if math.isinf(judge.standard.depth):
        return (
            f"It stops at depth {reached}, short of the end of the game. "
            f"If it is meant to, check it against {judge.standard.algorithm}:depth={reached}."
        )
    if reached == judge.standard.depth:
        return f"It goes on from positions that are already at depth {reached}."
    or_more = " or more" if answer.observation.steps_in_time is not None else ""
    return f"It searches to depth {reached}{or_more}, and not {judge.standard.depth}."


def _plies_to(node: LoggedNode, answer: Answer) -> int:
    parents = [each.parent.position for each in node.line() if each.parent]
    return sum(is_counted(answer.case.game, position, position.moves()) for position in parents)
