"""What a list of genes stands for: feature weights, or those of a network with one hidden layer."""

import random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground_agents.learning.model import Layer, Model, Network, Weights, inputs
from plyground_agents.learning.searchers import after_chance
from plyground_games import Game

Genes = NDArray[np.float64]

_SAMPLE_POSITIONS = 3000
_TYPICAL_ESTIMATE = 0.2  # Small enough that few are cut off at a win or a loss.


class Coding:
    """Genes weigh features that are brought to one size, by how they vary in random play."""

    def __init__(self, game: Game[Any], hidden: int) -> None:
        self._game, self._hidden = game, hidden
        self._sample = np.array([inputs(game, position) for position in _random_positions(game)])
        spread = np.sqrt(np.mean(np.square(self._sample), axis=0))
        self._unit = 1 / np.where(spread, spread, 1)
        self.length = hidden * (len(spread) + 2) if hidden else len(game.weights)

    def model(self, genes: Genes) -> Model:
        """Scaling an evaluation changes no choice, so each is scaled as the searches expect."""
        if not self._hidden:
            weights = genes * self._unit[:-1]
            size = _size(self._sample[:, :-1] @ weights)
            return Weights((weights * self._game.evaluation_scale / size).tolist())
        *rows, biases, outputs = genes.reshape(-1, self._hidden)
        first = Layer(_floats(np.array(rows) * self._unit[:, None]), _floats(biases))
        raw = np.maximum(self._sample @ first.weights + biases, 0) @ outputs
        gain = _TYPICAL_ESTIMATE / _size(raw - raw.mean())
        return Network(
            [first, Layer(_floats(gain * outputs[:, None]), _floats([-gain * raw.mean()]))]
        )


def _size(values: Genes) -> float:
    return float(np.sqrt(np.mean(np.square(values)))) or 1


def _floats(numbers: Any) -> Any:
    return np.array(numbers, np.float32)


def _random_positions(game: Game[Any]) -> list[Any]:
    rng, position, positions = random.Random(0), game.start(), list[Any]()
    while len(positions) < _SAMPLE_POSITIONS:
        position = after_chance(game, position, rng)
        if moves := position.moves():
            positions.append(position)
        position = position.play(rng.choice(moves)) if moves else game.start()
    return positions
