"""Turns the trace of a built-in search into a figure."""

import math
from collections.abc import Iterator
from typing import Any, cast

from plyground_agents.analysis.problem import value_for
from plyground_agents.analysis.tracing import Trace, TraceNode
from plyground_agents.builtin import BUILT_IN
from plyground_agents.builtin.searches import ExpectimaxAgent
from plyground_agents.search.tree import NO_EVALUATION, Kind
from plyground_app.drawing.tree.figure import DrawnNode, Figure, edge_text, game_text, title_of
from plyground_common.wording import count, tidy
from plyground_games import Mover

_SIGNS = {"exact": "", "at_most": "≤", "at_least": "≥"}


def figure_of(trace: Trace) -> Figure:
    problem, formatter, counts = trace.problem, ValueFormatter(trace), trace.counts()
    kind = next(name for name, cls in BUILT_IN.items() if cls is type(problem.agent))
    root, depth = _drawn_node(trace, formatter, trace.root), trace.root.node.depth

    how = [f"{kind} on {game_text(problem.game)}"]
    if depth < math.inf:
        how.append(f"to depth {depth}")
    if problem.ordering.order != "given":
        how.append(f"{problem.ordering.order} order")
    if problem.ordering.merges_symmetries:
        how.append("up to symmetry")
    leaves = count(counts["leaves"] + counts["pruned_leaves"], "leaf", "leaves")
    visited = f"{count(counts['nodes'], 'node')} and {counts['leaves']:,} of {leaves}"
    summary = f"Value {root.label}. Visited {visited}, with {count(counts['cuts'], 'cut')}."

    seat = trace.search.seat.name.lower()
    facts = {"game": problem.game.spec, "search": kind, "seat": seat, "value": root.facts["value"]}
    facts |= {**counts, "root": root.facts}
    return Figure(
        title=", ".join(how),
        root=root,
        summary=summary,
        notes=list(_notes(trace, formatter)),
        facts=facts,
        value_text=formatter.text,
    )


class ValueFormatter:
    """Writes values as the game's own evaluations, or as utilities if the search averages them."""

    def __init__(self, trace: Trace) -> None:
        self._search, self._traits = trace.search, trace.problem.game.traits
        problem = trace.problem
        needs_utilities = problem.averages or problem.has_vectors
        has_weights = bool(problem.game.weights) and not trace.search.rolls_out
        has_evaluations = trace.has_estimates and has_weights
        self.shows_evaluations = has_evaluations and not needs_utilities
        # Use enough digits to show each utility as it was typed, so that no choice looks arbitrary.
        ends = [n.node.position for n in trace.root.walk() if n.node.mover is Mover.NOBODY]
        utilities = {utility for end in ends for utility in end.utilities()}
        exact = (d for d in range(4, 10) if all(float(_rounded(u, d)) == u for u in utilities))
        self._digits = next(exact, 6)

    def number(self, value: float) -> float | None:
        if math.isinf(value):
            return None
        is_estimate = self.shows_evaluations and not self._win_or_loss(value)
        return tidy(self._search.evaluation_for(value) if is_estimate else value)

    def text(self, value: float) -> str:
        if (shown := self.number(value)) is None:
            return "∞" if value > 0 else "−∞"
        digits = _rounded(shown, self._digits)
        return self._win_or_loss(value) or digits.replace("-", "−")

    def _win_or_loss(self, value: float) -> str:
        """Beside evaluations, a result is written as a word: a win is not an evaluation of 1."""
        words = {self._traits.max_utility: "win", self._traits.min_utility: "loss"}
        return words.get(value, "") if self.shows_evaluations else ""


def _notes(trace: Trace, formatter: ValueFormatter) -> Iterator[str]:
    game, agent, seat = trace.problem.game, trace.problem.agent, trace.search.seat
    if trace.problem.has_vectors:
        owners = ", ".join(f"{each.word} seat's" for each in game.traits.all_seats)
        yield f"Values are ({owners})."
    elif trace.problem.is_paranoid:
        yield f"Values are the {seat.word} seat's. It is paranoid: every other seat is MIN."
    elif game.name not in ("tree", "random-tree"):
        unit = "evaluations" if formatter.shows_evaluations else "utilities"
        yield f"MAX is the {seat.name.lower()} seat, and values are its {unit}."
    if trace.has_estimates and trace.search.rolls_out:
        yield NO_EVALUATION
    elif trace.has_estimates and not formatter.shows_evaluations:
        yield "Unfinished games are estimated on the same scale."
    if isinstance(agent, ExpectimaxAgent):
        yield f"MIN moves at random with probability {agent.epsilon:g}."
    elif trace.counts()["cuts"] and (game.traits.chance or not trace.problem.has_two_sides):
        lowest, highest, total = game.bounds(seat)
        known = {"lowest": lowest, "highest": highest}
        known |= {} if game.traits.zero_sum or trace.problem.is_paranoid else {"total": total}
        if told := [f"{key} {formatter.text(v)}" for key, v in known.items() if math.isfinite(v)]:
            yield f"Known bounds: {', '.join(told)}."


def _rounded(value: float, digits: int) -> str:
    return f"{value:.0f}" if abs(value) >= 10**digits else f"{value + 0:.{digits}g}"


def _drawn_node(trace: Trace, formatter: ValueFormatter, record: TraceNode) -> DrawnNode:
    node, kind = record.node, record.node.kind.name.lower()
    title = title_of(kind)
    seat = node.mover if kind in ("max", "min") and len(node.search.seats) > 2 else None
    if trace.problem.has_vectors and kind in ("max", "min"):
        title = node.mover.word
        kind = kind if seat is None else "max"  # Each seat maximizes its own utility.
    elif seat is not None:
        title += f" ({seat.word})"

    value: Any = None
    label = ""
    if record.result is not None and trace.problem.has_vectors:
        value = [formatter.number(part) for part in record.result]
        label = _vector_label(formatter, record)
    elif record.result is not None:
        own = value_for(record.result, node.search.seat)
        value, label = formatter.number(own), _SIGNS[record.bound] + formatter.text(own)

    alpha, beta = map(formatter.number, record.window) if record.window else (None, None)
    children = [_drawn_node(trace, formatter, child) for child in record.children]
    facts = {
        "move": record.move or None,
        "probability": record.probability,
        "kind": kind,
        "seat": node.mover.word if node.mover.is_seat else None,
        "value": value,
        "bound": None if value is None else record.bound,
        "label": label,
        "alpha": alpha,
        "beta": beta,
        "pruned": record.is_pruned,
        "principal": record.is_principal,
        "state": node.search.game.state(node.position),
        "children": [child.facts for child in children],
    }
    has_board = node.kind is Kind.LEAF and hasattr(node.position, "rows")
    return DrawnNode(
        kind=kind,
        title=title,
        seat=seat,
        edge=edge_text(record.move, record.probability),
        label=label,
        window=_window(formatter, record),
        is_pruned=record.is_pruned,
        is_principal=record.is_principal,
        board=cast(Any, node.position).rows() if has_board else [],
        facts=facts,
        children=children,
        result=record.result,
        entry_window=record.window,
    )


def _vector_label(formatter: ValueFormatter, record: TraceNode) -> str:
    parts = [formatter.text(part) for part in record.result]
    if record.bound != "exact":
        mover = record.node.mover
        shown = (record.guaranteed if record.bound == "at_most" else record.result)[mover]
        parts = ["?"] * len(parts)
        parts[mover] = _SIGNS[record.bound] + formatter.text(shown)
    return f"({', '.join(parts)})"


def _window(formatter: ValueFormatter, record: TraceNode) -> list[str]:
    if record.window is None:
        return []
    alpha, beta = record.window
    alpha_text, beta_text = f"α {formatter.text(alpha)}", f"β {formatter.text(beta)}"
    if record.node.kind is Kind.MAX and record.result > alpha:
        alpha_text += f" → {formatter.text(record.result)}"
    if record.node.kind is Kind.MIN and record.result < beta:
        beta_text += f" → {formatter.text(record.result)}"
    return [alpha_text, beta_text]
