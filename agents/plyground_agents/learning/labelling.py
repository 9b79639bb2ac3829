"""Plays varied matches, and labels each position by search."""

import hashlib
import random
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground_agents.learning.searchers import searcher_for, shuffled_moves
from plyground_agents.search import Budget
from plyground_agents.search.models import Model, count_planes, inputs
from plyground_games import Game, Mover
from plyground_games.untimed_match import UntimedMatch

_LONGEST_OPENING = 10  # In random plies.
_RANDOM_MOVE_SHARE = 0.08  # Some later moves are random, because searches meet bad positions too.
# An estimate is mixed with the label of the position that its best move led to, as in TD(λ).
# That carries the exact values near the end of a match back to its earlier positions.
_NEXT_LABEL_SHARE = 0.85
_TYPICAL_MARGIN = 10


class Batch(NamedTuple):
    game: Game[Any]
    model: Model | None  # The search's evaluation. None for the game's own.
    positions: int
    nodes: int
    seed: str


class _Step(NamedTuple):
    position: Any
    value: float  # For the first seat.
    is_exact: bool
    is_followed: bool  # Whether the search's move was the one played.


def row_type(game: Game[Any]) -> np.dtype[Any]:
    """A labelled position's type. `label` and `own`, the game's evaluation, are the mover's."""
    rng, position, images = random.Random(0), game.start(), 1
    for _ in range(_LONGEST_OPENING):
        if moves := position.moves():
            position = position.play(rng.choice(moves))
            images = max(images, len(list(game.symmetries(position))))
    return np.dtype(
        [
            ("match", "<u8"),
            ("key", "<u8"),  # The same for symmetric positions.
            ("label", "<f4"),
            ("is_exact", "?"),
            ("own", "<f4"),
            ("inputs", "<f4", (len(game.weights) + 1,)),
            ("planes", "<i8", (images, count_planes(game))),
        ]
    )


def label_batch(batch: Batch) -> NDArray[Any]:
    game, rng, rows = batch.game, random.Random(batch.seed), list[tuple[Any, ...]]()
    kind = row_type(game)
    images, planes = kind["planes"].shape
    while len(rows) < batch.positions:
        match, steps = rng.getrandbits(64), _play(batch, rng)
        for step, label in zip(steps, _labels(steps), strict=True):
            row_inputs = inputs(game, step.position)
            side = row_inputs[-1]
            alike = sorted(game.symmetries(step.position), key=_fields_text)
            bits = [image.planes() if planes else () for image in islice(cycle(alike), images)]
            # Positions that differ only in a counter are the same to a network that has planes.
            seen = repr((min(bits), side)) if planes else _fields_text(alike[0])
            key = int.from_bytes(hashlib.blake2b(seen.encode(), digest_size=8).digest())
            own = side * game.evaluate(step.position)
            rows.append((match, key, side * label, step.is_exact, own, row_inputs, bits))
    return np.array(rows[: batch.positions], kind)


def _fields_text(position: Any) -> str:
    """A position's own repr is for people: it may change, or leave out a field."""
    return repr(tuple(position) if isinstance(position, tuple) else position)


def _play(batch: Batch, rng: random.Random) -> list[_Step]:
    game, steps = batch.game, list[_Step]()
    searcher = searcher_for(game)
    searcher.start(batch.model)
    opening = rng.randint(0, _LONGEST_OPENING)
    match = UntimedMatch(game, lambda _: rng, keeps_moves=False)
    while not match.outcome:
        moves = shuffled_moves(match.position, rng)
        move = moves[0]
        if match.turn_number > opening:
            best = searcher.best_move(match.position, moves, Budget(nodes=batch.nodes))
            move = move if rng.random() < _RANDOM_MOVE_SHARE else best.move
            value = best.value if best.margin is None else _proven_label(best.margin)
            side = 1 if match.mover is Mover.FIRST else -1
            is_exact = best.margin is not None
            steps.append(_Step(match.position, side * value, is_exact, move == best.move))
        match.play(move)
    return steps


def _proven_label(margin: float) -> float:
    """A win's label rises from 0.6 towards 0.9 with its margin, so that wide wins are preferred."""
    return float(np.sign(margin)) * 0.6 + 0.3 * margin / (abs(margin) + _TYPICAL_MARGIN)


def _labels(steps: list[_Step]) -> list[float]:
    labels: list[float] = []
    for step in reversed(steps):
        label = step.value
        if labels and step.is_followed and not step.is_exact:
            label += _NEXT_LABEL_SHARE * (labels[-1] - step.value)
        labels.append(label)
    return labels[::-1]
