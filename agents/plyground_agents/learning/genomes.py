"""Breeds genes, and decodes them into feature weights or a network with one hidden layer."""

import random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground_agents.search.models import Layer, Model, Network, Weights, as_floats, inputs
from plyground_games import Game
from plyground_games.untimed_match import UntimedMatch

Genes = NDArray[np.float64]

_ELITE_SHARE = 0.125
_CONTESTANTS = 3  # The fittest of this many becomes a parent.
_BLEND = 0.25  # How far beyond its parents a child's gene may lie, as a share of their distance.
_MUTATION_RATE = 0.4
_SAMPLE_POSITIONS = 3000
_TYPICAL_ESTIMATE = 0.2  # Small enough that few are cut off at a win or a loss.


def next_generation(
    population: Genes, fitness: list[float], mutation: float, rng: np.random.Generator
) -> Genes:
    ranked = population[np.argsort(np.negative(fitness), kind="stable")]
    elite = ranked[: max(1, round(_ELITE_SHARE * len(ranked)))]
    shape = (len(ranked) - len(elite), ranked.shape[1])
    # Tournament selection: the contestant with the lowest rank is the fittest.
    mothers, fathers = ranked[rng.integers(len(ranked), size=(2, shape[0], _CONTESTANTS)).min(-1)]
    children = mothers + rng.uniform(-_BLEND, 1 + _BLEND, shape) * (fathers - mothers)
    children += rng.normal(0, mutation, shape) * (rng.random(shape) < _MUTATION_RATE)
    # Only the genes' proportions matter. Normalizing keeps the mutations' relative size steady.
    children /= np.sqrt(np.mean(np.square(children), axis=1, keepdims=True))
    return np.concatenate([elite, children])


class GeneCoding:
    """Decodes genes. They weigh features that are normalized by their spread in random play."""

    def __init__(self, game: Game[Any], hidden: int) -> None:
        self._game, self._hidden = game, hidden
        self._sample = np.array([inputs(game, position) for position in _random_positions(game)])
        spread = np.sqrt(np.mean(np.square(self._sample), axis=0))
        self._unit = 1 / np.where(spread, spread, 1)
        self.length = hidden * (len(spread) + 2) if hidden else len(game.weights)

    def model(self, genes: Genes) -> Model:
        """Decode genes, on the scale that the searches expect. Scaling changes no choice."""
        if not self._hidden:
            weights = genes * self._unit[:-1]
            size = _root_mean_square(self._sample[:, :-1] @ weights)
            return Weights((weights * self._game.evaluation_scale / size).tolist())
        *rows, biases, outputs = genes.reshape(-1, self._hidden)
        first = Layer(as_floats(np.array(rows) * self._unit[:, None]), as_floats(biases))
        raw = np.maximum(self._sample @ first.weights + biases, 0) @ outputs
        gain = _TYPICAL_ESTIMATE / _root_mean_square(raw - raw.mean())
        last = Layer(as_floats(gain * outputs[:, None]), as_floats([-gain * raw.mean()]))
        return Network([first, last])


def _root_mean_square(values: Genes) -> float:
    return float(np.sqrt(np.mean(np.square(values)))) or 1


def _random_positions(game: Game[Any]) -> list[Any]:
    rng, positions = random.Random(0), list[Any]()
    while len(positions) < _SAMPLE_POSITIONS:
        match = UntimedMatch(game, lambda _: rng, keeps_moves=False)
        while not match.outcome:
            positions.append(match.position)
            match.play(rng.choice(match.position.moves()))
    return positions[:_SAMPLE_POSITIONS]
