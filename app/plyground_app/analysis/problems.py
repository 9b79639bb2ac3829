"""Turns the settings of `solve` and `tree` into a position and a search."""

from typing import Any, NamedTuple

from plyground_agents.analysis.orders import Order, Ordering
from plyground_agents.analysis.problem import SearchProblem, require_unfinished, search_agent
from plyground_agents.builtin import BUILT_IN
from plyground_agents.builtin.searches import SuboptimalMinAgent
from plyground_app.analysis.settings import PositionSettings
from plyground_common.errors import unknown
from plyground_games import Game, Position, SpecError
from plyground_games.typed_positions import played, restored


class Start(NamedTuple):
    """A position to search, with the moves or else the state that gives it."""

    position: Position
    moves: list[str]
    state: str = ""


def names_own_agent(settings: PositionSettings) -> bool:
    """Whether `--with` names anything but a built-in agent."""
    return bool(settings.searcher) and str(settings.searcher).partition(":")[0] not in BUILT_IN


def problem_of(game: Game[Any], settings: PositionSettings) -> SearchProblem:
    if settings.order not in list(Order):
        raise unknown("order", settings.order, Order)
    ordering = Ordering(Order(settings.order), settings.symmetry, settings.seed)
    agent = search_agent(settings.searcher, game)
    if agent.exact:
        raise SpecError("Leave out exact: with no limit, this searches to the end anyway.")
    if isinstance(agent, SuboptimalMinAgent):
        raise SpecError("suboptimal-min errs only in play. Its search is minimax's.")
    return SearchProblem(game, start_of(game, settings).position, agent, ordering)


def start_of(game: Game[Any], settings: PositionSettings) -> Start:
    if settings.moves is not None and settings.position is not None:
        raise SpecError("Give --moves or --position, not both.")
    start = restored(game, settings.position) if settings.position else game.start()
    position, moves = played(game, start, settings.moves or "")
    require_unfinished(position)
    return Start(position, moves, game.state(position) if settings.position else "")
