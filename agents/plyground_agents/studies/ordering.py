"""How the order of moves decides what alpha-beta prunes."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from plyground_agents.analysis.orders import Order, Ordering
from plyground_agents.analysis.question import Question, searcher
from plyground_agents.analysis.sizes import tree_size
from plyground_agents.analysis.solving import one_pass
from plyground_games import Game, SpecError
from plyground_games.trees.generated import RandomTree

MAX_LEAVES = 2_000_000  # Of minimax, over all the trees of one depth.
SEARCHES = {
    "minimax": ("minimax", Order.GIVEN),
    "worst": ("alphabeta", Order.WORST),
    "shuffled": ("alphabeta", Order.SHUFFLED),
    "best": ("alphabeta", Order.BEST),
}


def knuth_moore(branching: int, depth: int) -> int:
    """The leaves that alpha-beta evaluates in a uniform tree, in the best order."""
    leaves: int = branching ** math.ceil(depth / 2) + branching ** (depth // 2) - 1
    return leaves


def study_random_trees(
    branching: int, depth: int, trees: int, seed: int
) -> Iterator[dict[str, Any]]:
    if trees * branching**depth > MAX_LEAVES:
        raise SpecError(
            f"Minimax would evaluate {trees * branching**depth:,} leaves, and the limit is "
            f"{MAX_LEAVES:,}. Lower --depth, --branching or --trees."
        )
    for plies in range(1, depth + 1):
        # With a million values ties are rare, and ties would prune even in the worst order.
        games = [RandomTree(branching, plies, seed + n, values=10**6) for n in range(trees)]
        yield _row(games, plies, seed, knuth_moore(branching, plies))


def study_game(game: Game[Any], depth: int, seed: int) -> Iterator[dict[str, Any]]:
    """It stops at the game's last depth."""
    whole = Question(game, game.start(), searcher("minimax", game))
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


def _row(games: Sequence[Game[Any]], depth: int, seed: int, formula: int | None) -> dict[str, Any]:
    leaves = {}
    for name, (kind, order) in SEARCHES.items():
        ordering = Ordering(order, seed=seed)
        questions = [Question(g, g.start(), searcher(kind, g), ordering) for g in games]
        leaves[name] = fmean(one_pass(question, depth).tally.leaves for question in questions)
    factors = {f"{name}_branching": count ** (1 / depth) for name, count in leaves.items()}
    return {"depth": depth, **leaves, "knuth_moore": formula, **factors}
