"""Reads what `solve` and `tree` are asked: a game, positions in it, and a search."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from plyground_agents.analysis.orders import Order, Ordering
from plyground_agents.analysis.question import Question, searcher, unfinished
from plyground_agents.analysis.solving import Solution, solve
from plyground_agents.builtin import built_in
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.builtin.searches import SuboptimalMinAgent
from plyground_app.analysis.settings import PositionSettings
from plyground_app.events import COMPILING, notify_if_slow
from plyground_common.errors import unknown
from plyground_common.text_files import entries_in, read_text
from plyground_games import Game, Position, SpecError
from plyground_games.typed_positions import has_short_moves, played, restored


def solver_for(game: Game[Any], options: PositionSettings) -> Callable[[Position], Solution]:
    if options.searcher and isinstance(agent := built_in(options.searcher), EngineAgent):
        from plyground_agents.analysis.by_engine import EngineSolver

        if options.symmetry or options.order != Order.GIVEN:
            raise SpecError("The engine orders moves itself: leave out --order and --symmetry.")
        with notify_if_slow(COMPILING, seconds=2):
            return EngineSolver(game, agent).solve
    question = question_of(game, options)
    return lambda position: solve(replace(question, position=position))


def question_of(game: Game[Any], options: PositionSettings) -> Question:
    if options.order not in list(Order):
        raise unknown("order", options.order, Order)
    ordering = Ordering(Order(options.order), options.symmetry, options.seed)
    agent = searcher(options.searcher, game)
    if agent.exact:
        raise SpecError("Leave out exact: with no limit, this searches to the end anyway.")
    if isinstance(agent, SuboptimalMinAgent):
        raise SpecError("suboptimal-min errs only in play. Its search is minimax's.")
    return Question(game, position_of(game, options), agent, ordering)


def position_of(game: Game[Any], options: PositionSettings) -> Position:
    if options.moves is not None and options.position is not None:
        raise SpecError("Give --moves or --position, not both.")
    start = restored(game, options.position) if options.position else game.start()
    return unfinished(played(game, start, options.moves or "")[0])


def positions_in(
    path: Path, game: Game[Any], options: PositionSettings
) -> list[tuple[list[str], Position]]:
    """Each line of a file, with its position. All are read before any is searched."""
    if options.moves is not None or options.position is not None:
        raise SpecError("--batch gives the positions, so leave out --moves and --position.")
    positions = []
    for number, moves in entries_in(read_text(path)):
        # Test sets put a known score after moves that are run together.
        scored = re.fullmatch(r"(\S{3,})\s+[-+]?\d{1,2}", moves)
        if scored and has_short_moves(game):
            moves = scored[1]
        try:
            position, texts = played(game, game.start(), moves)
            positions.append((texts, unfinished(position)))
        except SpecError as error:
            raise SpecError(f"{path}, line {number}: {error}") from None
    if not positions:
        raise SpecError(f"{path} holds no moves. Write one position's moves on each line.")
    return positions
