"""How the order of moves decides what alpha-beta prunes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from plyground_agents.analysis.orders import Order, Ordering
from plyground_agents.analysis.problem import SearchProblem, search_agent
from plyground_agents.analysis.sizes import tree_size
from plyground_agents.analysis.solving import search_once
from plyground_agents.search.requirements import require_two_in_turn
from plyground_games import Game, SpecError
from plyground_games.trees.generated import RandomTree

MAX_LEAVES = 2_000_000  # The most that minimax may evaluate, over all the trees of one depth.
_SEARCHES = {
    "minimax": ("minimax", Order.GIVEN),
    "worst": ("alphabeta", Order.WORST),
    "shuffled": ("alphabeta", Order.SHUFFLED),
    "best": ("alphabeta", Order.BEST),
}


@dataclass(frozen=True)
class OrderingRow:
    """The leaves that each search evaluates at one depth, and its effective branching factor."""

    depth: int
    minimax: float
    worst: float
    shuffled: float
    best: float
    knuth_moore: int | None
    minimax_branching: float
    worst_branching: float
    shuffled_branching: float
    best_branching: float


def knuth_moore(branching: int, depth: int) -> int:
    """The leaves that alpha-beta evaluates in a uniform tree, in the best order."""
    leaves: int = branching ** math.ceil(depth / 2) + branching ** (depth // 2) - 1
    return leaves


def study_random_trees(branching: int, depth: int, trees: int, seed: int) -> Iterator[OrderingRow]:
    if trees * branching**depth > MAX_LEAVES:
        raise SpecError(
            f"Minimax would evaluate {trees * branching**depth:,} leaves, and the limit is "
            f"{MAX_LEAVES:,}. Lower --depth, --branching or --trees."
        )
    for plies in range(1, depth + 1):
        # With a million values ties are rare, and ties would prune even in the worst order.
        games = [RandomTree(branching, plies, seed + n, values=10**6) for n in range(trees)]
        yield _row(games, plies, seed, knuth_moore(branching, plies))


def study_game(game: Game[Any], depth: int, seed: int) -> Iterator[OrderingRow]:
    """Yield a row for each depth, up to `depth` or the end of the game."""
    require_two_in_turn(game, "This study")
    whole = SearchProblem(game, game.start(), search_agent("minimax", game))
    sizes = [tree_size(whole, 0)]
    while len(sizes) <= depth:
        size = tree_size(whole, len(sizes))
        if size is None or size.leaves > MAX_LEAVES:
            raise SpecError(f"The tree is too large at that depth. Try --depth {len(sizes) - 1}.")
        if size == sizes[-1]:
            break
        sizes.append(size)
    for plies in range(1, len(sizes)):
        yield _row([game], plies, seed, None)


def _row(games: Sequence[Game[Any]], depth: int, seed: int, formula: int | None) -> OrderingRow:
    leaves = {}
    for name, (kind, order) in _SEARCHES.items():
        ordering = Ordering(order, seed=seed)
        problems = [SearchProblem(g, g.start(), search_agent(kind, g), ordering) for g in games]
        leaves[name] = fmean(search_once(problem, depth).counts.leaves for problem in problems)
    factors = {f"{name}_branching": count ** (1 / depth) for name, count in leaves.items()}
    return OrderingRow(depth=depth, knuth_moore=formula, **leaves, **factors)
