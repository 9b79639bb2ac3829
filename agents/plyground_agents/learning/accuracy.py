"""Measures a network, and the game's own evaluation, on labelled positions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from plyground_agents.learning.backpropagation import estimates, examples_of
from plyground_agents.learning.rows import Rows, Split
from plyground_agents.search.models import Floats, Network
from plyground_games import Game

_ROWS_AT_ONCE = 8192
_CALIBRATING_ROWS = 100_000


@dataclass(frozen=True)
class Accuracy:
    error: float  # The root mean square, on the labels' scale of ±1.
    winners_named: float | None  # The share of proven winners that it favours. None if none are.


def accuracy(found: Floats, rows: Rows) -> Accuracy:
    won = has_proven_winner(rows)
    named = (1 + np.sign(found[won] * rows["label"][won])) / 2
    error = float(np.sqrt(np.mean(np.square(found - rows["label"]))))
    return Accuracy(error, float(named.mean()) if won.any() else None)


def has_proven_winner(rows: Rows) -> Any:
    return rows["is_exact"] & (rows["label"] != 0)


def predictions(game: Game[Any], network: Network, rows: Rows) -> Floats:
    parts = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
    with threadpool_limits(1):
        return np.concatenate([estimates(network.layers, examples_of(game, p)) for p in parts])


def hand_written_predictions(data: Split) -> Floats:
    """The game's own evaluation of the held-out rows, calibrated on the training rows."""
    sample = data.training[:: len(data.training) // _CALIBRATING_ROWS + 1]
    own, labels = sample["own"], sample["label"]

    def calibration(half: float) -> tuple[float, float, float]:
        squashed = own / (abs(own) + half)
        gain = max(1e-6, float(squashed @ labels / (squashed @ squashed or 1)))  # Never flipped.
        return float(np.mean(np.square(gain * squashed - labels))), gain, half

    _, gain, half = min(map(calibration, (abs(own).mean() or 1) * np.geomspace(0.01, 100, 41)))
    found: Floats = gain * data.held_out["own"] / (abs(data.held_out["own"]) + half)
    return found
