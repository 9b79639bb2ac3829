"""Traces a search, to be drawn as text, SVG, DOT or JSON, or step by step on a page."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plyground_agents.analysis.orders import Order, Ordering
from plyground_agents.analysis.problem import SearchProblem, search_agent
from plyground_agents.analysis.sizes import Size, deepest_within, tree_size
from plyground_agents.analysis.tracing import trace
from plyground_agents.analysis.watched import WatchedSearch, pruned_moves
from plyground_agents.search.requirements import require_whole_tree
from plyground_app.analysis.problems import names_own_agent, problem_of, start_of
from plyground_app.analysis.settings import TreeSettings
from plyground_app.drawing.tree.dot import as_dot
from plyground_app.drawing.tree.figure import Figure
from plyground_app.drawing.tree.stepping import in_steps
from plyground_app.drawing.tree.svg import as_svg
from plyground_app.drawing.tree.text import as_text
from plyground_app.drawing.tree.traced import figure_of
from plyground_app.drawing.tree.watched import figure_of_agent
from plyground_games import Game, Position, SpecError
from plyground_games.trees.typed import TypedTree

_MOST_IN_TEXT = Size(nodes=5000, leaves=5000)
_MOST_IN_SVG = Size(nodes=5000, leaves=150)  # A larger picture is too wide to read.
_MOST_IN_STEPS = Size(nodes=5000, leaves=300)  # The page can zoom and pan.
_EASY_TO_SEE = Size(nodes=150, leaves=50)
_FORMATS = {".svg": "svg", ".dot": "dot", ".gv": "dot", ".json": "json", ".txt": "table"}


@dataclass(repr=False)
class SearchTree:
    """A traced search. It prints as text, and a notebook draws it if it is narrow enough."""

    game: str
    search: str
    seat: str  # The seat that is MAX.
    value: float | list[float] | None  # None if a user's agent gave the root no finite value.
    estimated: bool | None  # Whether the value is an estimate. None for a user's agent.
    nodes: int
    leaves: int
    cuts: int
    pruned_nodes: int
    pruned_leaves: int
    root: dict[str, Any]
    _figure: Figure

    def __repr__(self) -> str:
        return as_text(self._figure)

    def _repr_svg_(self) -> str | None:
        ends = sum(not shape.children for shape in self._figure.root.walk())
        return as_svg(self._figure) if ends <= _MOST_IN_SVG.leaves else None


@dataclass(frozen=True)
class SteppedTree:
    title: str
    summary: str
    notes: list[str]
    steps: list[str]  # A sentence for each step.
    svg: str
    """A part shows from the step in data-from, until the step in data-until."""


def tree(game: Game[Any], settings: TreeSettings) -> SearchTree:
    """Trace a search, with its values, α and β, and the branches that it prunes."""
    figure = _figure(game, settings, _MOST_IN_TEXT)
    return SearchTree(**figure.facts, _figure=figure)


def draw_tree(game: Game[Any], settings: TreeSettings, format: str) -> str:
    """Draw a search. `format` is table, svg, dot or json."""
    figure = _figure(game, settings, _MOST_IN_SVG if format == "svg" else _MOST_IN_TEXT)
    if format == "json":
        return json.dumps(figure.facts, indent=2)
    return {"table": as_text, "svg": as_svg, "dot": as_dot}[format](figure)


def format_of(path: Path) -> str:
    if path.suffix.lower() not in _FORMATS:
        raise SpecError(f"End the file's name with one of {', '.join(_FORMATS)}, or give --format.")
    return _FORMATS[path.suffix.lower()]


def tree_in_steps(
    game: Game[Any],
    position: Position,
    searcher: str | None,
    order: Order,
    depth: int | None,
    symmetry: bool = False,
) -> SteppedTree:
    """Draw a search step by step.

    With no depth, a typed tree is searched whole, and another large one as deep as is easy to see.
    """
    problem = SearchProblem(game, position, search_agent(searcher, game), Ordering(order, symmetry))
    size, notes = tree_size(problem, depth or math.inf), []
    if not (depth or isinstance(game, TypedTree) or _MOST_IN_SVG.holds(size)):
        depth = max(1, deepest_within(problem, _EASY_TO_SEE))
        size = tree_size(problem, depth)
        notes.append(f"The whole tree is too large to draw, so the search stops at depth {depth}.")
    if not _MOST_IN_STEPS.holds(size):
        raise _too_large_for_steps(problem, size)
    traced = trace(problem, depth or math.inf)
    figure = figure_of(traced)
    svg, steps = in_steps(traced, figure)
    return SteppedTree(figure.title, figure.summary, [*notes, *figure.notes], steps, svg)


def _too_large_for_steps(problem: SearchProblem, size: Size | None) -> SpecError:
    depth = deepest_within(problem, _MOST_IN_STEPS)
    remedy = "a narrower tree"
    if depth:
        is_typed = isinstance(problem.game, TypedTree)
        other = "a smaller tree" if is_typed else "a later position"
        remedy = f"a depth of {depth}, which gives an estimate, or {other}"
    return SpecError(
        f"That tree is too large to draw: it has {_size_text(size)}, and the limit is "
        f"{_size_text(_MOST_IN_STEPS)}. Try {remedy}."
    )


def _size_text(size: Size | None) -> str:
    return f"{size.nodes:,} nodes and {size.leaves:,} leaves" if size else "over 100,000 nodes"


def _figure(game: Game[Any], settings: TreeSettings, limit: Size) -> Figure:
    if names_own_agent(settings):
        return _figure_of_own_agent(game, settings, limit)
    problem = problem_of(game, settings)
    agent = problem.agent
    depths = {settings.depth, agent.depth} - {None}
    if agent.nodes or agent.time or len(depths) > 1:
        raise SpecError("A drawing is of one search to one depth. Give only --depth as its limit.")
    depth = settings.depth or agent.depth or math.inf
    size = tree_size(problem, depth)
    if not limit.holds(size):
        raise _too_large(size, limit, deepest_within(problem, limit), _could_merge(problem))
    return figure_of(trace(problem, depth))


def _figure_of_own_agent(game: Game[Any], settings: TreeSettings, limit: Size) -> Figure:
    from plyground_app.analysis.own_agents import OwnAgent  # Loads the code that launches agents.

    require_whole_tree(game, "This search")
    agent = OwnAgent(game, settings)
    (search,) = agent.searches([start_of(game, settings)], settings.depth, records_values=True)
    if not search.root.children:
        raise SpecError(f"{agent.unseen} It played {search.move}.")
    if settings.depth:
        search = search.to_depth(settings.depth)
    size = _size_of(search)
    if not limit.holds(size):
        depth = 0
        while limit.holds(_size_of(search.to_depth(depth + 1))):
            depth += 1
        raise _too_large(size, limit, depth)
    return figure_of_agent(agent.name, search)


def _size_of(search: WatchedSearch) -> Size:
    counts = search.counts()
    pruned = sum(len(pruned_moves(visit)) for visit in search.root.walk())
    return Size(nodes=counts["nodes"] + pruned, leaves=counts["leaves"] + pruned)


def _could_merge(problem: SearchProblem) -> bool:
    has_symmetries = type(problem.game).symmetries is not Game.symmetries
    return has_symmetries and not (problem.ordering.merges_symmetries or problem.models_opponent)


def _too_large(size: Size | None, limit: Size, depth: int, could_merge: bool = False) -> SpecError:
    """`depth` is the deepest at which the tree would fit, or 0."""
    allowed = f"{limit.nodes:,} nodes"
    if limit is _MOST_IN_SVG:
        allowed = f"{limit.leaves} leaves in SVG, and {allowed}"
    hints = []
    if depth:
        hints.append(f"--depth {depth}")
    if could_merge:
        hints.append("--symmetry")
    hints.append("or starting later with --moves" if hints else "starting later with --moves")
    return SpecError(
        f"This tree is too large to draw: it has {_size_text(size)}, and the limit is {allowed}. "
        f"Try {', '.join(hints)}."
    )
