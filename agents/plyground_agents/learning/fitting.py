"""Fits a network to labelled positions with scikit-learn, and measures it on others."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from plyground_agents.search.models import Floats, Layer, Network, bits_of

Rows = NDArray[Any]  # An array of `labelling.row_type`.

_HELD_OUT_EVERY = 10  # One match in this many is held out.
_ROWS_AT_ONCE = 8192
_BATCH, _LEARNING_RATE, _DECAY = 256, 0.002, 0.02
_MEASURED_ROWS = 20_000


class Split(NamedTuple):
    training: Rows
    held_out: Rows


@dataclass(frozen=True)
class Errors:
    """Root mean square errors, on the labels' scale of ±1."""

    training: float
    held_out: float


def split(rows: Rows) -> Split:
    """Split by match. Only the latest of symmetric positions is kept, so none is in both sets."""
    _, latest = np.unique(rows["key"][::-1], return_index=True)
    distinct = rows[::-1][np.sort(latest)]
    is_held_out = distinct["match"] % _HELD_OUT_EVERY == 0
    return Split(distinct[~is_held_out], distinct[is_held_out])


def fit(
    data: Split, hidden: Sequence[int], epochs: int, seed: int
) -> Iterator[tuple[Network, Errors]]:
    """Yield the network and its errors after each epoch."""
    rows, rng = data.training, np.random.default_rng(seed)
    spread = np.sqrt(np.mean(np.square(rows["inputs"]), axis=0))
    bits = bits_of(np.bitwise_or.reduce(rows["planes"], axis=(0, 1)))
    # Features are normalized, and inputs that are always 0 are left out.
    scale = np.concatenate([0.5 / np.where(spread, spread, np.inf), bits], dtype=np.float32)
    used = np.flatnonzero(scale)
    learner = MLPRegressor(
        hidden_layer_sizes=tuple(hidden),
        learning_rate_init=_LEARNING_RATE,
        alpha=_DECAY,
        shuffle=False,
        random_state=np.random.RandomState(seed),
    )
    parts = max(1, len(rows) // _ROWS_AT_ONCE)
    mean: list[Floats] = []
    samples = [side[:: len(side) // _MEASURED_ROWS + 1] for side in data]  # Of all generations.
    with threadpool_limits(1):  # Sums come out the same, whatever the number of cores.
        for _ in range(epochs):
            for part in np.array_split(rng.permutation(len(rows)), parts):
                images = rng.integers(rows["planes"].shape[1], size=len(part))
                table = _table(rows["inputs"][part], rows["planes"][part, images])
                _learn(learner, table[:, used] * scale[used], rows["label"][part])
                # A running mean of the weights is steadier than the last step's.
                latest = [*learner.coefs_, *learner.intercepts_]
                mean = [m + (w - m) / parts for m, w in zip(mean or latest, latest, strict=True)]
            network = _network(mean, scale, rows["planes"].shape[2])
            yield network, Errors(*(error(predictions(network, some), some) for some in samples))


def predictions(network: Network, rows: Rows) -> Floats:
    parts = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
    return np.concatenate([network.predict(_table(p["inputs"], p["planes"][:, 0])) for p in parts])


def hand_written_predictions(data: Split) -> Floats:
    """The game's own evaluation of the held-out rows, calibrated on the training rows."""
    own, labels = data.training["own"][:100_000], data.training["label"][:100_000]

    def calibration(half: float) -> tuple[float, float, float]:
        squashed = own / (abs(own) + half)
        gain = max(1e-6, float(squashed @ labels / (squashed @ squashed or 1)))  # Never flipped.
        return float(np.mean(np.square(gain * squashed - labels))), gain, half

    _, gain, half = min(map(calibration, (abs(own).mean() or 1) * np.geomspace(0.01, 100, 41)))
    estimates: Floats = gain * data.held_out["own"] / (abs(data.held_out["own"]) + half)
    return estimates


def error(estimates: Floats, rows: Rows) -> float:
    return float(np.sqrt(np.mean(np.square(estimates - rows["label"]))))


def _table(inputs: Floats, planes: NDArray[np.int64]) -> Floats:
    return np.concatenate([inputs, bits_of(planes)], axis=1, dtype=np.float32)


def _learn(learner: MLPRegressor, table: Floats, labels: Floats) -> None:
    learner.batch_size = min(_BATCH, max(1, len(table) // 32))
    with warnings.catch_warnings():  # scikit-learn would turn Ctrl-C into a warning, and go on.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            learner.partial_fit(table, labels)
        except UserWarning:
            raise KeyboardInterrupt from None


def _network(parameters: list[Floats], scale: Floats, planes: int) -> Network:
    """Build the network, with the normalization folded into its first layer."""
    weights, biases = parameters[: len(parameters) // 2], parameters[len(parameters) // 2 :]
    first = np.zeros((len(scale), weights[0].shape[1]), np.float32)
    first[scale != 0] = weights[0]
    return Network(list(map(Layer, [first * scale[:, None], *weights[1:]], biases)), planes)
