"""Models, which replace a game's own evaluation: weights for its features, or a network."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground_games import Game, Mover

Floats = NDArray[np.float32]

# The largest hidden layers. The engine keeps a whole layer in the processor's registers.
MAX_UNITS = (128, 32)
PLANE_BITS = 64
MAX_ESTIMATE = 0.98  # The nearest that a network's estimate comes to a win or a loss.


class Layer(NamedTuple):
    weights: Floats  # A row for each input, and a column for each unit.
    biases: Floats


@dataclass(frozen=True, eq=False)
class Weights:
    """A linear model, with one weight for each of the game's features."""

    values: Sequence[float]

    def evaluator(self, game: Game[Any]) -> Callable[[Any], float]:
        return lambda position: sum(map(operator.mul, self.values, game.features(position)))


@dataclass(frozen=True, eq=False)
class Network:
    """A network that maps `inputs`, and the bits of any planes, to the mover's utility in ±1."""

    layers: Sequence[Layer]  # All but the last use ReLU.
    planes: int = 0  # How many of the game's planes it reads, from the first.
    # True for a network from `train`. Its output is `squashed`, and the engine prunes by it.
    is_calibrated: bool = False

    def predict(self, rows: Floats) -> Floats:
        for weights, biases in self.layers[:-1]:
            rows = np.maximum(rows @ weights + biases, 0)
        outputs = (rows @ self.layers[-1].weights + self.layers[-1].biases)[..., 0]
        return squashed(outputs) if self.is_calibrated else outputs

    def evaluator(self, game: Game[Any]) -> Callable[[Any], float]:
        """An evaluation that `Search.utility_for` turns back into the network's estimate."""

        def evaluate(position: Any) -> float:
            side = -1 if position.mover() is Mover.SECOND else 1
            estimate = max(-MAX_ESTIMATE, min(MAX_ESTIMATE, self._estimate(game, position)))
            return side * game.evaluation_scale * estimate / (1 - abs(estimate))

        return evaluate

    def _estimate(self, game: Game[Any], position: Any) -> float:
        if self.is_calibrated and hasattr(position, "score_bounds"):
            # The engine knows such a result without asking, so `train` never saw one.
            low, high = position.score_bounds()
            if low == high:
                return float(np.sign(low))
        row = as_floats(inputs(game, position))
        if self.planes:
            planes = np.array(position.planes()[: self.planes], np.int64)
            row = np.concatenate([row, bits_of(planes)])
        return float(self.predict(row))


Model = Weights | Network


def inputs(game: Game[Any], position: Any) -> list[float]:
    """The features as the mover sees them, and then 1 for the first seat or -1 for the second."""
    side = -1 if position.mover() is Mover.SECOND else 1
    return [*(side * feature for feature in game.features(position)), side]


def squashed(outputs: Any) -> Any:
    """Map numbers into ±1. Unlike tanh, this is rounded alike by every processor."""
    return outputs / np.sqrt(1 + outputs * outputs)


def count_planes(game: Game[Any]) -> int:
    start = game.start()
    return len(start.planes()) if game.compiles and hasattr(start, "planes") else 0


def as_floats(numbers: Any) -> Floats:
    return np.array(numbers, np.float32)


def bits_of(planes: NDArray[np.int64]) -> NDArray[np.uint8]:
    return np.unpackbits(planes.astype("<i8").view(np.uint8), axis=-1, bitorder="little")
