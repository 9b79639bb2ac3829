"""Compares `tune`'s SPSA with the cmaes package, on simulated matches of known strengths."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from cmaes import CMA
from numpy.typing import NDArray

from benchmarks.figures import Figure
from plyground_app.tuning.ranges import Interval, Values
from plyground_app.tuning.search import rotations_in_step
from plyground_app.tuning.spsa import Spsa

Point = NDArray[Any]  # Each option's value, from 0 to 1.
Shape = Callable[[Point], float]  # Gives the loss at an offset from the best point, on any scale.

_MATCHES, _SEEDS = 2000, range(100)
_ELO_LOST_AT_START = 200
_DRAW_CHANCE = 0.1
# These did best, on other seeds, among populations of 8 to 200, 5 to 25 generations, sigmas of
# 0.08 to 0.3, and four ways to pair candidates. `lr_adapt` and averaging the means did no better.
_POPULATION, _GENERATIONS, _SIGMA = 50, 10, 0.2
_SURFACES: list[tuple[int, str, Shape]] = [
    (3, "of equal importance", lambda x: float(x @ x)),
    (10, "of equal importance", lambda x: float(x @ x)),
    (6, "whose importance differs 100-fold", lambda x: x**2 @ np.logspace(0, -2, 6)),
    (4, "whose differences matter most", lambda x: 20 * x.var() + x.mean() ** 2),
    (3, "that matter little far from the best", lambda x: 1 - np.exp(-8 * x @ x)),
]


def measure() -> Iterator[Figure]:
    totals = np.zeros(2)
    for options, kind, shape in _SURFACES:
        ours, theirs = (_losses(optimise, options, shape) for optimise in (spsa, cma_es))
        totals += ours.mean(), theirs.mean()
        measured = f"SPSA {_in_words(ours)}, CMA-ES {_in_words(theirs)}"
        yield Figure(f"Elo below the best, with {options} options {kind}", measured)
    our_mean, their_mean = totals / len(_SURFACES)
    measured = f"SPSA {our_mean:.1f}, CMA-ES {their_mean:.1f}"
    yield Figure("The mean of those", measured, "less than CMA-ES", bool(our_mean < their_mean))


class Problem:
    def __init__(self, options: int, shape: Shape, seed: int) -> None:
        self.seed, self._shape, self.rng = seed, shape, np.random.default_rng(seed)
        self._best = self.rng.uniform(0.3, 0.7, options)
        sides = self.rng.permutation(np.resize([-1, 1], options))
        self.start = self._best + sides * self.rng.uniform(0.15, 0.3, options)
        self._scale = _ELO_LOST_AT_START / shape(self.start - self._best)

    def elo_lost(self, point: Point) -> float:
        return self._scale * self._shape(point - self._best)

    def lead(self, first: Point, second: Point, matches: int) -> float:
        """Return the first point's wins less its losses, as a share of the matches."""
        chance = 1 / (1 + 10 ** ((self.elo_lost(first) - self.elo_lost(second)) / 400))
        decided = self.rng.binomial(matches, 1 - _DRAW_CHANCE)
        return (2 * self.rng.binomial(decided, chance) - decided) / matches


def spsa(problem: Problem) -> Point:
    def point(values: Values) -> Point:
        return np.array([float(text) for text in values.values()])

    ranges = [Interval(str(i), 0, 1, False, float(x)) for i, x in enumerate(problem.start)]
    optimiser, left, step = Spsa(ranges, str(problem.seed)), _MATCHES, 0
    while (matches := 2 * rotations_in_step(step)) <= left:
        first, second = optimiser.ask()
        optimiser.tell(problem.lead(point(first), point(second), matches))
        left, step = left - matches, step + 1
    return point(optimiser.best())


def cma_es(problem: Problem) -> Point:
    """Candidates come in opposite pairs, and are ranked by matches against random others."""
    optimiser = CMA(problem.start.copy(), _SIGMA, seed=problem.seed, population_size=_POPULATION)
    for _ in range(_GENERATIONS):
        drawn = [optimiser.ask() for _ in range(_POPULATION // 2)]
        candidates = drawn + [2 * optimiser.mean - each for each in drawn]
        points, losses = np.clip(candidates, 0, 1), np.zeros(_POPULATION)
        for _ in range(_MATCHES // _GENERATIONS // _POPULATION):
            for first, second in problem.rng.permutation(_POPULATION).reshape(-1, 2):
                lead = problem.lead(points[first], points[second], 2)
                losses[first] -= lead
                losses[second] += lead
        optimiser.tell(list(zip(candidates, losses, strict=True)))
    return np.array(optimiser.mean).clip(0, 1)


def _losses(optimise: Callable[[Problem], Point], options: int, shape: Shape) -> NDArray[Any]:
    problems = [Problem(options, shape, seed) for seed in _SEEDS]
    return np.array([problem.elo_lost(optimise(problem)) for problem in problems])


def _in_words(losses: NDArray[Any]) -> str:
    margin = 1.96 * losses.std(ddof=1) / np.sqrt(losses.size)
    return f"{losses.mean():.1f} ± {margin:.1f}"
