"""Fits a network to labelled positions, by Adam with weight decay."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from plyground_agents.learning.backpropagation import examples_of, gradients
from plyground_agents.learning.rows import Rows
from plyground_agents.search.models import PLANE_BITS, Floats, Layer, Network, as_floats, bits_of
from plyground_games import Game

_LARGEST_BATCH, _FEWEST_STEPS = 1024, 256  # The steps are those of one epoch.
_LEARNING_RATE, _DECAY = 0.003, 0.02
_MEAN_MEMORY, _SQUARE_MEMORY = 0.9, 0.998
_PLANE_SPREAD = 0.05  # Of a plane's first weights.
_PLANE_DECIMALS = 2  # The planes have most of the weights, so this sets the size of the file.
_TINY = 1e-15  # It keeps Adam's averages from becoming subnormal numbers, which are slow.
_SAMPLE_ROWS = 50_000


@dataclass
class Learner:
    """A network in training. Its fields are arrays, so that it can be saved and taken up again."""

    sizes: Any  # The number of inputs, and of each layer's units.
    scale: Floats  # It normalizes the inputs other than planes.
    parameters: Floats  # Every layer's weights and biases, end to end.
    averages: Floats  # Adam's two running averages: of the gradient, and of its square.
    steps: Any

    @classmethod
    def start(
        cls, game: Game[Any], rows: Rows, hidden: Sequence[int], rng: np.random.Generator
    ) -> "Learner":
        _, inputs, planes = examples_of(game, rows[:_SAMPLE_ROWS], rng)
        spread = np.sqrt(np.mean(np.square(inputs), axis=0))
        scale = as_floats(0.5 / np.where(spread, spread, 1))
        sizes = np.array([len(scale) + PLANE_BITS * planes.shape[1], *hidden, 1])
        count = sum((below + 1) * units for below, units in pairwise(sizes))
        parameters = rng.standard_normal(count, np.float32)
        learner = cls(sizes, scale, parameters, np.zeros((2, count), np.float32), np.array(0))
        first, *others = learner._layers()
        for weights, biases in others:
            weights *= math.sqrt(1 / len(weights))
            biases[:] = 0
        first.biases[:] *= 0.1
        first.weights[: len(scale)] *= _PLANE_SPREAD if planes.size else 1
        # The weights of a bit that is never set stay 0, which keeps the model's file small.
        is_used = bits_of(np.bitwise_or.reduce(planes, axis=0))
        first.weights[len(scale) :] *= _PLANE_SPREAD * is_used[:, None]
        return learner

    def network(self) -> Network:
        """The network so far, with the normalization folded into its first layer."""
        layers = [Layer(weights.copy(), biases.copy()) for weights, biases in self._layers()]
        for_inputs, for_planes = np.split(layers[0].weights, [len(self.scale)])
        for_inputs *= self.scale[:, None]
        for_planes[:] = for_planes.round(_PLANE_DECIMALS)
        return Network(layers, len(for_planes) // PLANE_BITS, is_calibrated=True)

    def fit(
        self, game: Game[Any], rows: Rows, stage: tuple[float, float], rng: np.random.Generator
    ) -> None:
        """Pass over the rows once. `stage` is this epoch's start and end, as shares of the run."""
        steps = min(len(rows), max(_FEWEST_STEPS, len(rows) // _LARGEST_BATCH))
        parts, layers = np.array_split(rng.permutation(len(rows)), steps), self._layers()
        with threadpool_limits(1):  # Sums come out the same, whatever the number of cores.
            for part, done in zip(parts, np.linspace(*stage, steps).tolist(), strict=True):
                batch = rows.take(part)
                examples = examples_of(game, batch, rng)
                examples.inputs[:] *= self.scale
                found = gradients(layers, examples, batch["label"])
                gradient = np.concatenate([array.ravel() for layer in found for array in layer])
                self._step(gradient, _LEARNING_RATE * (1 - done))

    def _step(self, gradient: Floats, rate: float) -> None:
        self.steps += 1
        mean, square = self.averages
        gradient += _TINY
        mean += (1 - _MEAN_MEMORY) * (gradient - mean)
        square += (1 - _SQUARE_MEMORY) * (gradient * gradient - square)
        steps = int(self.steps)
        correction = math.sqrt(1 - _SQUARE_MEMORY**steps) / (1 - _MEAN_MEMORY**steps)
        self.parameters *= 1 - rate * _DECAY
        self.parameters -= rate * correction * mean / (np.sqrt(square) + 1e-8)

    def _layers(self) -> list[Layer]:
        """The layers, as views of the parameters."""
        layers, rest = [], self.parameters
        for below, units in pairwise(self.sizes):
            own, rest = np.split(rest, [(below + 1) * units])
            layers.append(Layer(own[:-units].reshape(below, units), own[-units:]))
        return layers
