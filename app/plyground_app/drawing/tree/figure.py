"""What a drawing of a search says, whatever form it takes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from plyground_agents.analysis.question import NO_EVALUATION, worth
from plyground_agents.analysis.tracing import Trace, TraceNode
from plyground_agents.builtin import BUILT_IN
from plyground_agents.builtin.searches import ExpectimaxAgent
from plyground_agents.search.tree import Kind
from plyground_common.wording import brief, count, tidy
from plyground_games import Mover

_SIGNS = {"exact": "", "at_most": "≤", "at_least": "≥"}


@dataclass
class Shape:
    """One node."""

    kind: str  # max, min, chance or leaf. With two utilities, max is the first seat.
    title: str
    edge: str  # The move that leads to it, with any probability.
    label: str  # Its value, marked if it is a bound.
    window: list[str]  # α and β, each with what it became, if it changed.
    is_pruned: bool
    is_principal: bool
    board: list[str]  # Of a leaf, if the game has one.
    facts: dict[str, Any]
    children: list["Shape"]
    record: TraceNode

    def walk(self) -> Iterator["Shape"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Figure:
    title: str
    summary: str
    notes: list[str]
    root: Shape
    facts: dict[str, Any]
    scale: "Scale"


def figure_of(trace: Trace) -> Figure:
    question, scale, counts = trace.question, Scale(trace), trace.counts()
    kind = next(name for name, cls in BUILT_IN.items() if cls is type(question.agent))
    root, depth = _shape(trace, scale, trace.root), trace.root.node.depth

    how = [f"{kind} on {'a tree' if question.game.name == 'tree' else brief(question.game.spec)}"]
    how += [f"to depth {depth}"] if depth < math.inf else []
    how += [f"{question.ordering.order} order"] if question.ordering.order != "given" else []
    how += ["up to symmetry"] if question.ordering.merges_symmetries else []
    leaves = count(counts["leaves"] + counts["pruned_leaves"], "leaf", "leaves")
    summary = (
        f"Value {root.label}. Visited {count(counts['nodes'], 'node')} and {counts['leaves']:,} "
    )
    summary += f"of {leaves}, with {count(counts['cuts'], 'cut')}."

    seat = trace.search.seat.name.lower()
    facts = {"game": question.game.spec, "search": kind, "seat": seat, "value": root.facts["value"]}
    return Figure(", ".join(how), summary, list(_notes(trace, scale)), root, facts | counts, scale)


def as_record(figure: Figure) -> dict[str, Any]:
    def record(shape: Shape) -> dict[str, Any]:
        return shape.facts | {"children": [record(child) for child in shape.children]}

    return figure.facts | {"root": record(figure.root)}


class Scale:
    """Shows a game's own evaluations, unless the search averages: it does that to utilities."""

    def __init__(self, trace: Trace) -> None:
        self._search, self._traits = trace.search, trace.question.game.traits
        question = trace.question
        can = not question.averages and not trace.has_pairs and bool(question.game.weights)
        self.shows_evaluations = trace.has_estimates and can
        # Enough to show each utility as it was typed, so that no choice looks arbitrary.
        ends = [n.node.position for n in trace.root.walk() if n.node.mover is Mover.NOBODY]
        utilities = {utility for end in ends for utility in end.utilities()}
        exact = (d for d in range(4, 10) if all(float(_rounded(u, d)) == u for u in utilities))
        self._digits = next(exact, 6)

    def number(self, value: float) -> float | None:
        if math.isinf(value):
            return None
        is_estimate = self.shows_evaluations and not self._verdict(value)
        return tidy(self._search.evaluation_for(value) if is_estimate else value)

    def text(self, value: float) -> str:
        if (shown := self.number(value)) is None:
            return "∞" if value > 0 else "−∞"
        digits = _rounded(shown, self._digits)
        return self._verdict(value) or digits.replace("-", "−")

    def _verdict(self, value: float) -> str:
        """A win is worth 1, and must not be taken for an evaluation of 1."""
        verdicts = {self._traits.max_utility: "win", self._traits.min_utility: "loss"}
        return verdicts.get(value, "") if self.shows_evaluations else ""


def _notes(trace: Trace, scale: Scale) -> Iterator[str]:
    game, agent, seat = trace.question.game, trace.question.agent, trace.search.seat
    if trace.has_pairs:
        yield "Values are (first seat's, second seat's)."
    elif game.name not in ("tree", "random-tree"):
        unit = "evaluations" if scale.shows_evaluations else "utilities"
        yield f"MAX is the {seat.name.lower()} seat, and values are its {unit}."
    if trace.has_estimates and not scale.shows_evaluations:
        yield (
            NO_EVALUATION
            if trace.search.rolls_out
            else "Unfinished games are estimated on the same scale."
        )
    if isinstance(agent, ExpectimaxAgent):
        yield f"MIN moves at random with probability {agent.epsilon:g}."
    elif trace.counts()["cuts"] and (game.traits.chance or not game.traits.zero_sum):
        lowest, highest, total = game.bounds(seat)
        known = {"lowest": lowest, "highest": highest}
        known |= {} if game.traits.zero_sum else {"total": total}
        if told := [f"{key} {scale.text(v)}" for key, v in known.items() if math.isfinite(v)]:
            yield f"Known bounds: {', '.join(told)}."


def _rounded(value: float, digits: int) -> str:
    return f"{value:.0f}" if abs(value) >= 10**digits else f"{value + 0:.{digits}g}"


def _shape(trace: Trace, scale: Scale, record: TraceNode) -> Shape:
    node, kind = record.node, record.node.kind.name.lower()
    title = kind.upper() if kind in ("max", "min") else kind
    if trace.has_pairs and kind in ("max", "min"):
        title = node.mover.name.lower()

    value: Any = None
    label = ""
    if record.result is not None and trace.has_pairs:
        value, label = [scale.number(part) for part in record.result], _pair_label(scale, record)
    elif record.result is not None:
        own = worth(record.result, node.search.seat)
        value, label = scale.number(own), _SIGNS[record.bound] + scale.text(own)

    alpha, beta = record.window or (None, None)
    facts = {
        "move": record.move or None,
        "probability": record.probability,
        "kind": kind,
        "value": value,
        "bound": None if value is None else record.bound,
        "label": label,
        "alpha": None if alpha is None else scale.number(alpha),
        "beta": None if beta is None else scale.number(beta),
        "pruned": record.is_pruned,
        "principal": record.is_principal,
        "state": node.search.game.state(node.position),
    }
    odds = "" if record.probability is None else f" ({record.probability:.3g})"
    board = (
        node.position.rows() if node.kind is Kind.LEAF and hasattr(node.position, "rows") else []
    )
    children = [_shape(trace, scale, child) for child in record.children]
    flags = (record.is_pruned, record.is_principal)
    window = _window(scale, record)
    return Shape(
        kind, title, record.move + odds, label, window, *flags, board, facts, children, record
    )


def _pair_label(scale: Scale, record: TraceNode) -> str:
    parts = [scale.text(part) for part in record.result]
    if record.bound != "exact":
        mover = record.node.mover
        shown = (record.sure if record.bound == "at_most" else record.result)[mover]
        parts[mover], parts[mover.other] = _SIGNS[record.bound] + scale.text(shown), "?"
    return f"({', '.join(parts)})"


def _window(scale: Scale, record: TraceNode) -> list[str]:
    if record.window is None:
        return []
    alpha, beta = record.window
    has_raised = record.node.kind is Kind.MAX and record.result > alpha
    has_lowered = record.node.kind is Kind.MIN and record.result < beta
    became = f" → {scale.text(record.result)}"
    return [
        f"α {scale.text(alpha)}{became * has_raised}",
        f"β {scale.text(beta)}{became * has_lowered}",
    ]
