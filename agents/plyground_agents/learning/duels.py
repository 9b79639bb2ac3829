"""Quick matches between two evaluations, with no referee."""

import random
from typing import Any, NamedTuple

from plyground_agents.learning.searchers import searcher_for, shuffled_moves
from plyground_agents.search.models import Model
from plyground_games import SEATS, Game
from plyground_games.outcomes import Reason
from plyground_games.untimed_match import UntimedMatch

_MOST_PLIES = 160  # Without chance, a match this long is drawn: it says little, at great cost.
_TYPICAL_MARGIN = 20
_EXTRA_OPENING = 2  # For more variety than a game's usual opening gives.


class Duel(NamedTuple):
    game: Game[Any]
    depth: int
    model: Model
    opponent: Model | None  # None for the game's own evaluation.
    openings: list[str]  # A seed for each pair of matches.
    counts_margins: bool = False  # A wide win then counts for more, which leaves less to luck.


def play_duel(duel: Duel) -> float:
    """Play each opening from both seats, and return the model's share of the points."""
    lead = 0.0
    for opening in duel.openings:
        lead += _play(duel, (duel.model, duel.opponent), opening)
        lead -= _play(duel, (duel.opponent, duel.model), opening)
    return 0.5 + lead / (4 * len(duel.openings))


def _play(duel: Duel, models: tuple[Model | None, Model | None], seed: str) -> float:
    """Play one match. The result is up to 1 for the first seat's win, and down to -1 for a loss."""
    game, rng = duel.game, random.Random(seed)
    searchers = [searcher_for(game, seat) for seat in SEATS]
    for searcher, model in zip(searchers, models, strict=True):
        searcher.start(model)
    opening = game.opening_plies + _EXTRA_OPENING if game.opening_plies else 0
    match = UntimedMatch(game, lambda _: rng, keeps_moves=False)
    while not match.outcome:
        moves = shuffled_moves(match.position, rng)
        move = moves[0]
        if match.turn_number > opening and len(moves) > 1:
            move = searchers[match.mover].best_move(match.position, moves, duel.depth)
        match.play(move)
        if match.plies >= _MOST_PLIES and not game.traits.chance:
            return 0
    margin = game.score(match.position) if match.outcome.reason is Reason.RULES else 0
    softening = _TYPICAL_MARGIN if duel.counts_margins else 0
    return margin / (abs(margin) + softening) if margin else 0
