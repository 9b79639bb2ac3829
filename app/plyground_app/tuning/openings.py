"""Varies the openings of tuning's matches, and keeps fresh ones for its final comparison."""

import random
from dataclasses import replace

from plyground_app.tournaments.plan import Plan
from plyground_common.errors import Refusal
from plyground_games import load_game

_OPENING_PLIES = 4


def with_varied_openings(plan: Plan) -> Plan:
    """Add random openings where two deterministic candidates would only repeat their matches.

    A game that is not zero-sum gets none, since agents may punish a move that they take as meant.
    """
    settings, game = plan.tournament, load_game(plan.tournament.game)
    is_settled = settings.openings or settings.opening_plies or "opening_plies" in settings.given
    has_luck = game.traits.chance or game.traits.hidden_information
    if is_settled or has_luck or not (game.traits.zero_sum and game.can_offer_moves):
        return plan
    return replace(plan, tournament=replace(settings, opening_plies=_OPENING_PLIES))


def split_plan(plan: Plan, seed: str) -> tuple[Plan, Plan]:
    """Return the plans of the search and of the comparison. Each has half of any book."""
    book = list(dict.fromkeys(plan.tournament.openings))
    if len(book) == 1:
        raise Refusal("Tuning keeps half of the openings for its comparison, so give two or more.")
    random.Random(seed).shuffle(book)
    search, comparison = (
        replace(plan, seed=f"{seed} {use}", tournament=replace(plan.tournament, openings=half))
        for use, half in {"search": book[::2], "comparison": book[1::2]}.items()
    )
    return search, comparison
