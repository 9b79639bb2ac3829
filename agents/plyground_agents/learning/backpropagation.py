"""A network's forward and backward passes over many labelled positions at once."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground_agents.learning.rows import Rows
from plyground_agents.search.models import Floats, Layer, count_planes, squashed
from plyground_games import Game


class Examples(NamedTuple):
    game: Game[Any]
    inputs: Floats
    planes: NDArray[np.int64]


def examples_of(game: Game[Any], rows: Rows, rng: np.random.Generator | None = None) -> Examples:
    """With `rng`, each position is in a random one of its symmetric forms."""
    planes = np.zeros((len(rows), count_planes(game)), np.int64)
    if planes.size:
        picks = rng.integers(2**31, size=len(rows)) if rng else np.zeros(len(rows), np.int64)
        positions = np.ascontiguousarray(rows["position"])
        compiled_planes(game).write_planes(game.start(), positions, picks, planes)
    return Examples(game, np.ascontiguousarray(rows["inputs"]), planes)


def estimates(layers: Sequence[Layer], examples: Examples) -> Floats:
    found: Floats = squashed(_forward(layers, examples)[-1][:, 0])
    return found


def gradients(layers: Sequence[Layer], examples: Examples, labels: Floats) -> list[Layer]:
    """The loss is the one that matches the squashing, as cross-entropy does the logistic function.

    So its gradient at the output is the error itself, also where the squashing is flat.
    """
    *hidden, outputs = _forward(layers, examples)
    errors = (squashed(outputs) - labels[:, None]) / len(labels)
    found = []
    for layer, units in zip(layers[:0:-1], hidden[::-1], strict=True):
        found.append(Layer(units.T @ errors, errors.sum(axis=0)))
        errors = np.dot(errors, layer.weights.T)
        errors *= units > 0
    first, count = np.zeros_like(layers[0].weights), examples.inputs.shape[1]
    first[:count] = examples.inputs.T @ errors
    if examples.planes.size:
        compiled_planes(examples.game).add_gradients(examples.planes, errors, first[count:])
    return [Layer(first, errors.sum(axis=0)), *reversed(found)]


def _forward(layers: Sequence[Layer], examples: Examples) -> list[Floats]:
    """Return each hidden layer's units, and then the output before squashing."""
    (weights, biases), count = layers[0], examples.inputs.shape[1]
    units = [examples.inputs @ weights[:count]]
    units[0] += biases
    if examples.planes.size:
        compiled_planes(examples.game).add_weights(examples.planes, weights[count:], units[0])
    for weights, biases in layers[1:]:
        np.maximum(units[-1], 0, out=units[-1])
        units.append(units[-1] @ weights + biases)
    return units


@cache
def compiled_planes(game: Game[Any]) -> Any:
    from plyground_agents.engine.loading import compiled_for, kernel_for  # Numba loads slowly.

    source = Path(__file__).with_name("compiled_planes.py")
    return compiled_for(game, source, RULES=kernel_for(game).rules)
