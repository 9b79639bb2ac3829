"""What can be pruned, and what is reached, as the seats' utilities go from opposed to shared."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from plyground_agents.analysis.question import Question
from plyground_agents.analysis.solving import one_pass
from plyground_agents.builtin.searches import MaxnAgent
from plyground_games import Position, SpecError
from plyground_games.trees.generated import RandomTree, Relation

VALUES = 100
MAX_LEAVES = 100_000  # Over all the trees of one row.


def relations(ks: Sequence[int]) -> list[tuple[Relation, int]]:
    """From zero-sum, through unrelated, to cooperative."""
    rising = sorted({0, *ks})
    return [
        *((Relation.OPPOSED, k) for k in rising),
        (Relation.UNRELATED, 0),
        *((Relation.ALIGNED, k) for k in reversed(rising)),
        (Relation.OFFSET, rising[-1]),
    ]


def study_utilities(shape: RandomTree, trees: int, ks: Sequence[int]) -> Iterator[dict[str, Any]]:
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
        passes = [one_pass(Question(game, game.start(), MaxnAgent())) for game in games]
        best = [_best_leaf(game.start()) for game in games]
        # At each of its turns, the other seat's choice can cost the first 2k.
        limit = {Relation.ALIGNED: 2 * k * (shape.depth // 2), Relation.OFFSET: 0}.get(relation)
        yield {
            "utilities": relation.value,
            "k": None if relation is Relation.UNRELATED else k,
            "cuts": fmean(done.tally.cuts for done in passes),
            "leaves_searched": sum(done.tally.leaves for done in passes) / leaves,
            "first": fmean(done.result[0] for done in passes),
            "second": fmean(done.result[1] for done in passes),
            "best_leaf": fmean(best),
            "worst_shortfall": max(
                b - done.result[0] for b, done in zip(best, passes, strict=True)
            ),
            "shortfall_limit": limit,
        }


def _best_leaf(position: Position) -> float:
    """For the first seat."""
    below = [_best_leaf(position.play(move)) for move in position.moves()]
    return max(below) if below else position.utilities()[0]
