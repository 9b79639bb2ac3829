"""Draws a traced search, in any of four forms."""

import json
import math

from plyground_agents.analysis.question import Question
from plyground_agents.analysis.sizes import Size, deepest_within, tree_size
from plyground_agents.analysis.tracing import trace
from plyground_app.drawing.tree import MOST_IN_SVG
from plyground_app.drawing.tree.dot import as_dot
from plyground_app.drawing.tree.figure import Figure, as_record, figure_of
from plyground_app.drawing.tree.svg import as_svg
from plyground_app.drawing.tree.text import as_text
from plyground_games import Game, SpecError

_MOST_IN_TEXT = Size(nodes=5000, leaves=5000)


def draw(question: Question, depth: int | None, kind: str) -> str:
    agent = question.agent
    if agent.nodes or agent.time or (depth and agent.depth and depth != agent.depth):
        raise SpecError("A drawing is of one search to one depth. Give only --depth as its limit.")
    plies = depth or agent.depth or math.inf
    _check_size(question, plies, kind)
    drawers = {"table": as_text, "svg": as_svg, "dot": as_dot, "json": _as_json}
    return drawers[kind](figure_of(trace(question, plies)))


def _as_json(figure: Figure) -> str:
    return json.dumps(as_record(figure), indent=2)


def _check_size(question: Question, depth: float, kind: str) -> None:
    size, largest = tree_size(question, depth), MOST_IN_SVG if kind == "svg" else _MOST_IN_TEXT
    if largest.holds(size):
        return
    most = deepest_within(question, largest)
    found = f"{size.nodes:,} nodes and {size.leaves:,} leaves" if size else "over 100,000 nodes"
    limit = f"{largest.leaves} leaves in SVG, and " * (kind == "svg") + f"{largest.nodes:,} nodes"
    game, can_merge = question.game, not question.ordering.merges_symmetries
    can_merge &= type(game).symmetries is not Game.symmetries and not question.models_opponent
    hints = [f"--depth {most}"] * (most > 0) + ["--symmetry"] * can_merge
    raise SpecError(
        f"This tree is too large to draw: it has {found}, and the limit is {limit}. "
        f"Try {', '.join([*hints, 'or starting later with --moves'])}."
    )
