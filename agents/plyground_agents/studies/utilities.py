"""How max-n's cuts and results change as the seats' utilities go from opposed to shared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from plyground_agents.analysis.problem import SearchProblem
from plyground_agents.analysis.solving import search_once
from plyground_agents.builtin.searches import MaxnAgent
from plyground_games import Position, SpecError
from plyground_games.trees.generated import RandomTree, Relation

VALUES = 100
MAX_LEAVES = 100_000  # Over all the trees of one row.


@dataclass(frozen=True)
class UtilitiesRow:
    utilities: str  # How the seats' utilities are related.
    k: int | None
    cuts: float
    leaves_searched: float  # As a share of all leaves.
    first: float  # The first seat's mean utility under max-n.
    second: float
    best_leaf: float  # The mean of the first seat's highest utility in each tree.
    worst_shortfall: float  # The largest gap between `first` and `best_leaf` in one tree.
    shortfall_limit: int | None  # The largest gap that theory allows.


def relations(ks: Sequence[int]) -> list[tuple[Relation, int]]:
    """Each row's relation and k: from zero-sum, through unrelated, to cooperative."""
    rising = sorted({0, *ks})
    return [
        *((Relation.OPPOSED, k) for k in rising),
        (Relation.UNRELATED, 0),
        *((Relation.ALIGNED, k) for k in reversed(rising)),
        (Relation.OFFSET, rising[-1]),
    ]


def study_utilities(shape: RandomTree, trees: int, ks: Sequence[int]) -> Iterator[UtilitiesRow]:
    if (leaves := trees * shape.branching**shape.depth) > MAX_LEAVES:
        raise SpecError(
            f"The trees would have {leaves:,} leaves, and the limit is {MAX_LEAVES:,}. "
            "Lower --depth, --branching or --trees."
        )
    for relation, k in relations(ks):
        games = [
            replace(shape, seed=shape.seed + n, values=VALUES, utilities=relation, k=k)
            for n in range(trees)
        ]
        searches = [search_once(SearchProblem(game, game.start(), MaxnAgent())) for game in games]
        best = [_best_leaf(game.start()) for game in games]
        # At each of its turns, the other seat's choice can cost the first 2k.
        limit = {Relation.ALIGNED: 2 * k * (shape.depth // 2), Relation.OFFSET: 0}.get(relation)
        firsts, seconds = zip(*(search.result for search in searches), strict=True)
        yield UtilitiesRow(
            utilities=relation.value,
            k=None if relation is Relation.UNRELATED else k,
            cuts=fmean(search.counts.cuts for search in searches),
            leaves_searched=sum(search.counts.leaves for search in searches) / leaves,
            first=fmean(firsts),
            second=fmean(seconds),
            best_leaf=fmean(best),
            worst_shortfall=max(leaf - first for leaf, first in zip(best, firsts, strict=True)),
            shortfall_limit=limit,
        )


def _best_leaf(position: Position) -> float:
    """The first seat's highest utility at any leaf below the position."""
    below = [_best_leaf(position.play(move)) for move in position.moves()]
    return max(below) if below else position.utilities()[0]
