"""Quick matches between two evaluations, with no referee."""

import random
from typing import Any, NamedTuple

from plyground_agents.learning.model import Model
from plyground_agents.learning.searchers import after_chance, searcher_for, shuffled_moves
from plyground_agents.search import Budget
from plyground_games import SEATS, Game

_MOST_PLIES = 160  # One that drags on is drawn: it says little, at great cost.
_TYPICAL_MARGIN = 20
_EXTRA_OPENING = 2  # For more variety than a game's usual opening gives.


class Duel(NamedTuple):
    game: Game[Any]
    depth: int
    model: Model
    opponent: Model | None  # None for the game's own evaluation.
    openings: list[str]  # A seed for each pair.
    counts_margins: bool = False  # A wide win then counts for more, which leaves less to luck.


def play_duel(duel: Duel) -> float:
    """The model's share of the points."""
    lead = 0.0
    for opening in duel.openings:
        lead += _play(duel, (duel.model, duel.opponent), opening)
        lead -= _play(duel, (duel.opponent, duel.model), opening)
    return 0.5 + lead / (4 * len(duel.openings))


def _play(duel: Duel, models: tuple[Model | None, Model | None], seed: str) -> float:
    """Up to 1 if the first seat wins, and down to -1 if the second does."""
    game, rng, position = duel.game, random.Random(seed), duel.game.start()
    searchers = [searcher_for(game, seat) for seat in SEATS]
    for searcher, model in zip(searchers, models, strict=True):
        searcher.start(model)
    opening = game.opening_plies and game.opening_plies + _EXTRA_OPENING
    for ply in range(game.traits.max_moves if game.traits.chance else _MOST_PLIES):
        position = after_chance(game, position, rng)
        if not (moves := shuffled_moves(position, rng)):
            margin = game.score(position)
            return margin and margin / (abs(margin) + _TYPICAL_MARGIN * duel.counts_margins)
        if ply >= opening and moves[1:]:
            moves = [searchers[position.mover()].judge(position, moves, Budget(duel.depth)).move]
        position = position.play(moves[0])
    return 0
