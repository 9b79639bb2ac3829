"""Draws one small search step by step. This runs in a worker process."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from plyground_agents.analysis.orders import Order, Ordering
from plyground_agents.analysis.question import Question, searcher
from plyground_agents.analysis.sizes import Size, deepest_within, tree_size
from plyground_agents.analysis.tracing import trace
from plyground_app.browsing.replays import Frame, frame_of
from plyground_app.drawing.tree import MOST_IN_SVG
from plyground_app.drawing.tree.figure import figure_of
from plyground_app.drawing.tree.stepping import in_steps
from plyground_games import SpecError, load_game
from plyground_games.typed_positions import played, restored

_EASY_TO_SEE = Size(nodes=150, leaves=50)


class Search(NamedTuple):
    game: str
    position: str  # A state to start from. Empty for the game's start.
    moves: str  # Played from that position.
    algorithm: str
    order: Order
    depth: int | None  # None for as deep as is easy to see.
    symmetry: bool


@dataclass(frozen=True)
class Exploration:
    title: str
    summary: str
    notes: list[str]
    steps: list[str]
    svg: str  # Each element shows from the step in its data-from until that in its data-until.
    game: str
    parameters: dict[str, Any]
    frame: Frame
    legal: list[str]
    moves: list[str]


def explore(search: Search) -> Exploration:
    game = load_game(search.game)
    start = restored(game, search.position) if search.position.strip() else game.start()
    position, moves = played(game, start, search.moves)
    ordering = Ordering(search.order, search.symmetry)
    question = Question(game, position, searcher(search.algorithm, game), ordering)
    figure = figure_of(trace(question, _depth(question, search.depth)))
    svg, steps = in_steps(figure)
    return Exploration(
        title=figure.title,
        summary=figure.summary,
        notes=figure.notes,
        steps=steps,
        svg=svg,
        game=game.name,
        parameters=asdict(game),
        frame=frame_of(game, position),
        legal=list(game.moves_by_text(position)),
        moves=moves,
    )


def _depth(question: Question, requested: int | None) -> float:
    depth = requested or float("inf")
    if MOST_IN_SVG.holds(tree_size(question, depth)):
        return depth
    most = deepest_within(question, MOST_IN_SVG)
    if not requested and most:
        return min(most, max(1, deepest_within(question, _EASY_TO_SEE)))
    remedy = f"Try a depth of {most}, or a later position." if most else "Try a narrower tree."
    raise SpecError(f"That tree has over {MOST_IN_SVG.leaves} leaves, too many to draw. {remedy}")
