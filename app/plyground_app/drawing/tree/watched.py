"""Turns the watched search of a user's agent into a figure."""

import math
from typing import Any, cast

from plyground_agents.analysis.diagnosis.log import LoggedNode
from plyground_agents.analysis.diagnosis.visits import Visit
from plyground_agents.analysis.watched import WatchedSearch, finite, pruned_moves
from plyground_app.drawing.tree.figure import DrawnNode, Figure, edge_text, game_text, title_of
from plyground_app.drawing.tree.numbers import NumberWriter
from plyground_common.wording import count, tidy
from plyground_games import Mover, Position


def figure_of_agent(name: str, search: WatchedSearch) -> Figure:
    seat, counts = search.root.node.position.mover(), search.counts()
    root = _drawn_node(search, search.root)
    pruned = [shape for shape in root.walk() if shape.is_pruned]

    reported = "" if search.report.value is None else f", and reported {_text(search.report.value)}"
    visited = f"{count(counts['nodes'], 'node')} and {count(counts['leaves'], 'leaf', 'leaves')}"
    work = f"Visited {visited}, with {count(counts['cuts'], 'cut')}."
    values = "Values are as its functions returned them, so in negamax they are the mover's."
    facts: dict[str, Any] = {"game": search.game.spec, "search": name, "seat": seat.word}
    facts |= {"value": root.facts["value"], "estimated": None}
    facts |= {**counts, "pruned_nodes": len(pruned)}
    facts |= {"pruned_leaves": sum(shape.kind == "leaf" for shape in pruned), "root": root.facts}
    return Figure(
        title=f"{name} on {game_text(search.game)}",
        root=root,
        summary=f"Played {search.move}{reported}. {work}",
        notes=[f"MAX is the agent, in the {seat.word} seat.", values, *search.notes],
        principal="the move played",
        facts=facts,
    )


def _drawn_node(
    search: WatchedSearch, visit: Visit, is_pruned: bool = False, is_inner: bool = False
) -> DrawnNode:
    """Draw a visit and all below it. `is_inner` keeps a pruned node from being drawn as a leaf."""
    game, node, mover = search.game, visit.node, visit.node.position.mover()
    kind = _kind(search, node.position) if visit.children or is_inner else "leaf"
    move, probability = "", None
    if node.parent:
        move = game.move_text(node.parent.position, node.move)
        if node.parent.position.mover() is Mover.CHANCE:
            probability = dict(game.chances(node.parent.position)).get(node.move, 0)

    children = [_drawn_node(search, child) for child in visit.children]
    has_inner_child = any(child.children for child in visit.children)
    for pruned in pruned_moves(visit):
        unseen = Visit(LoggedNode(node.position.play(pruned), node, pruned))
        children.append(_drawn_node(search, unseen, is_pruned=True, is_inner=has_inner_child))

    value = node.value if node.parent else search.report.value
    label = "" if value is None else _text(value)
    shown = finite(value)
    is_played = node.parent is search.root.node and move == search.move
    facts = {
        "move": move or None,
        "probability": probability,
        "kind": kind,
        "seat": mover.word if mover.is_seat else None,
        "value": None if shown is None else tidy(shown),
        "bound": None,
        "estimated": None,
        "label": label,
        "alpha": None,
        "beta": None,
        "pruned": is_pruned,
        "principal": is_played or not node.parent,
        "state": game.state(node.position),
        "children": [child.facts for child in children],
    }
    has_board = kind == "leaf" and hasattr(node.position, "rows")
    return DrawnNode(
        kind=kind,
        title=title_of(kind),
        seat=mover if kind in ("max", "min") and game.traits.seats > 2 else None,
        edge=edge_text(move, probability),
        label=label,
        is_pruned=is_pruned,
        is_principal=is_played,
        board=cast(Any, node.position).rows() if has_board else [],
        facts=facts,
        children=children,
    )


def _kind(search: WatchedSearch, position: Position) -> str:
    kinds = {Mover.NOBODY: "leaf", Mover.CHANCE: "chance", search.root.node.position.mover(): "max"}
    return kinds.get(position.mover(), "min")


def _text(value: float) -> str:
    if math.isnan(value):
        return "nan"
    if abs(value) >= 10_000 and float(value).is_integer():
        return f"{value:,.0f}".replace("-", "−")
    return NumberWriter().text(value)
