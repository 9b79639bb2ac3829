"""Turns the trace of a built-in search into a figure."""

import math
from collections.abc import Iterator
from typing import Any, cast

from plyground_agents.analysis.tracing import Trace, TraceNode
from plyground_agents.builtin import BUILT_IN
from plyground_agents.builtin.searches import ExpectimaxAgent
from plyground_agents.search.tree import BEST_ESTIMATE, NO_EVALUATION, Kind
from plyground_app.drawing.tree.figure import DrawnNode, Figure, edge_text, game_text, title_of
from plyground_app.drawing.tree.values import ValueFormatter
from plyground_common.wording import count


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
    value = "Estimated value" if root.is_estimate else "Value"
    summary = f"{value} {root.label}. Visited {visited}, with {count(counts['cuts'], 'cut')}."

    seat = trace.search.seat.name.lower()
    facts = {"game": problem.game.spec, "search": kind, "seat": seat, "value": root.facts["value"]}
    facts |= {"estimated": root.is_estimate, **counts, "root": root.facts}
    return Figure(
        title=", ".join(how),
        root=root,
        summary=summary,
        notes=list(_notes(trace, formatter)),
        facts=facts,
    )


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
    if formatter.has_estimates and trace.search.rolls_out:
        yield NO_EVALUATION
        if trace.search.is_zero_sum:
            share = f"{1 - BEST_ESTIMATE:.0%}"
            yield f"Their mean is moved {share} towards a draw, so that a proven result beats it."
    elif formatter.has_estimates and not formatter.shows_evaluations:
        yield "Unfinished games are estimated on the same scale."
    if isinstance(agent, ExpectimaxAgent):
        yield f"MIN moves at random with probability {agent.epsilon:.15g}."
    elif trace.counts()["cuts"] and (game.traits.chance or not trace.problem.has_two_sides):
        lowest, highest, total = game.bounds(seat)
        known = {"lowest": lowest, "highest": highest}
        known |= {} if game.traits.zero_sum or trace.problem.is_paranoid else {"total": total}
        if told := [f"{key} {formatter.text(v)}" for key, v in known.items() if math.isfinite(v)]:
            yield f"Known bounds: {', '.join(told)}."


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
    if record.result is not None:
        numbers = [formatter.number(part) for part in formatter.parts(record)]
        value = numbers if trace.problem.has_vectors else numbers[0]
    label, is_estimate = formatter.label(record), formatter.is_estimate(record)

    alpha, beta = map(formatter.number, record.window) if record.window else (None, None)
    children = [_drawn_node(trace, formatter, child) for child in record.children]
    facts = {
        "move": record.move or None,
        "probability": record.probability,
        "kind": kind,
        "seat": node.mover.word if node.mover.is_seat else None,
        "value": value,
        "bound": None if value is None else record.bound,
        "estimated": is_estimate,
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
        is_estimate=is_estimate,
        window=_window(formatter, record),
        is_pruned=record.is_pruned,
        is_principal=record.is_principal,
        board=cast(Any, node.position).rows() if has_board else [],
        facts=facts,
        children=children,
    )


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
