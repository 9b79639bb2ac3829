"""Plays varied matches, and labels each position by search."""

import random
from typing import Any, NamedTuple

import numpy as np

from plyground_agents.learning.rows import Rows, row_type
from plyground_agents.learning.searchers import Plan, searcher_for
from plyground_agents.search.models import Floats, Model, as_floats
from plyground_games import Game

_LONGEST_OPENING = 12  # In random plies.
_RANDOM_MOVE_SHARE = 0.08  # Some later moves are random, because searches meet bad positions too.
_FEWEST_PLANNED, _MOST_PLANNED = 300, 5000  # In plies. A match ends when its plan does.
# An estimate is mixed with the label of the position that its best move led to, as in TD(λ).
# That carries the exact values near the end of a match back to its earlier positions.
_NEXT_LABEL_SHARE = 0.85
_NARROWEST_WIN, _WIDEST_WIN = 0.8, 1.0
_TYPICAL_MARGIN = 10


class Batch(NamedTuple):
    game: Game[Any]
    model: Model | None  # The search's evaluation. None for the game's own.
    positions: int
    nodes: int
    seed: str


def label_batch(batch: Batch) -> Rows:
    rng = np.random.default_rng(random.Random(batch.seed).getrandbits(64))
    searcher = searcher_for(batch.game)
    searcher.start(batch.model, may_reduce=True)
    plies = max(_FEWEST_PLANNED, min(_MOST_PLANNED, batch.game.traits.max_moves))
    rows, count = np.zeros(batch.positions + plies, row_type(batch.game)), 0
    while count < batch.positions:
        written = searcher.play(_plan(plies, batch.nodes, rng), rows[count:])
        if written:
            rows["match"][count : count + written] = rng.integers(2**63)
            rows["is_followed"][count + written - 1] = False
        count += written
    rows["label"] = np.where(rows["is_exact"], _proven_labels(rows["label"]), rows["label"])
    _carry_labels_back(rows[:count])
    return rows[: batch.positions]


def _plan(plies: int, nodes: int, rng: np.random.Generator) -> Plan:
    opening = int(rng.integers(_LONGEST_OPENING + 1))
    picks, chances = rng.random((2, plies))
    picks[opening:][chances[opening:] >= _RANDOM_MOVE_SHARE] = -1
    return Plan(opening, picks, nodes, seed=int(rng.integers(2**63)))


def _proven_labels(margins: Floats) -> Floats:
    """A win's label rises with its margin, so that wide wins are preferred."""
    width = margins / (abs(margins) + _TYPICAL_MARGIN)
    return as_floats(np.sign(margins) * _NARROWEST_WIN + (_WIDEST_WIN - _NARROWEST_WIN) * width)


def _carry_labels_back(rows: Rows) -> None:
    sides = rows["inputs"][:, -1]
    labels = (rows["label"] * sides).tolist()  # For the first seat.
    for index in np.flatnonzero(rows["is_followed"] & ~rows["is_exact"])[::-1].tolist():
        labels[index] += _NEXT_LABEL_SHARE * (labels[index + 1] - labels[index])
    rows["label"] = labels * sides
