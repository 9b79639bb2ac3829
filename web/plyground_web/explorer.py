"""A job for a worker: one small search, drawn step by step."""

from dataclasses import asdict

from plyground_agents.analysis.orders import Ordering
from plyground_agents.analysis.question import Question, searcher
from plyground_agents.analysis.sizes import Size, deepest_within, tree_size
from plyground_agents.analysis.tracing import trace
from plyground_app.drawing.tree import MOST_IN_SVG
from plyground_app.drawing.tree.figure import figure_of
from plyground_app.drawing.tree.stepping import in_steps
from plyground_games import SpecError, load_game
from plyground_games.typed_positions import played, restored
from plyground_web import schemas
from plyground_web.replays import frame_of

_EASY_TO_SEE = Size(nodes=150, leaves=50)


def explore(asked: schemas.Search) -> schemas.Exploration:
    is_typed = asked.game.strip() == "tree" and asked.tree.strip()
    game = load_game(f"tree:{asked.tree}" if is_typed else asked.game)
    start = restored(game, asked.position) if asked.position.strip() else game.start()
    position, moves = played(game, start, asked.moves)
    ordering = Ordering(asked.order, asked.symmetry)
    question = Question(game, position, searcher(asked.algorithm, game), ordering)
    figure = figure_of(trace(question, _depth(question, asked.depth)))
    svg, steps = in_steps(figure)
    return schemas.Exploration(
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


def _depth(question: Question, asked: int | None) -> float:
    depth = asked or float("inf")
    if MOST_IN_SVG.holds(tree_size(question, depth)):
        return depth
    most = deepest_within(question, MOST_IN_SVG)
    if not asked and most:
        return min(most, max(1, deepest_within(question, _EASY_TO_SEE)))
    remedy = f"Try a depth of {most}, or a later position." if most else "Try a narrower tree."
    raise SpecError(f"That tree has over {MOST_IN_SVG.leaves} leaves, too many to draw. {remedy}")
