"""Plays varied matches, and labels each position by search."""

import hashlib
import random
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground_agents.learning.model import Model, count_planes, inputs
from plyground_agents.learning.searchers import after_chance, searcher_for, shuffled_moves
from plyground_agents.search import Budget
from plyground_games import Game, Mover

_LONGEST_OPENING = 10  # Of random plies.
_STRAY_SHARE = 0.08  # Of later moves, which are random too: a search meets bad positions as well.
# An estimate is mixed with the label of the position that its best move led to. So it sees as far
# as the rest of the match did, and takes in the exact values near the end.
_FORESIGHT = 0.85
_TYPICAL_MARGIN = 10


class Batch(NamedTuple):
    game: Game[Any]
    model: Model | None  # What the search evaluates with.
    positions: int
    nodes: int
    seed: str


class _Step(NamedTuple):
    position: Any
    value: float  # For the first seat.
    is_exact: bool
    is_followed: bool  # Whether the search's move was the one played.


def row_type(game: Game[Any]) -> np.dtype[Any]:
    """`label` and `own`, which is the game's own evaluation, are for the mover."""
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
            plain = inputs(game, step.position)
            alike = sorted(game.symmetries(step.position), key=repr)
            bits = [image.planes() if planes else () for image in islice(cycle(alike), images)]
            # Positions that differ only in a counter are the same to a network that has planes.
            seen = repr((min(bits), plain[-1]) if planes else alike[0])
            key = int.from_bytes(hashlib.blake2b(seen.encode(), digest_size=8).digest())
            own = plain[-1] * game.evaluate(step.position)
            rows.append((match, key, plain[-1] * label, step.is_exact, own, plain, bits))
    return np.array(rows[: batch.positions], kind)


def _play(batch: Batch, rng: random.Random) -> list[_Step]:
    game, steps = batch.game, list[_Step]()
    (searcher := searcher_for(game)).start(batch.model)
    position, opening = game.start(), rng.randint(0, _LONGEST_OPENING)
    for ply in range(game.traits.max_moves):
        position = after_chance(game, position, rng)
        if not (moves := shuffled_moves(position, rng)):
            break
        move = moves[0]
        if ply >= opening:
            verdict = searcher.judge(position, moves, Budget(nodes=batch.nodes))
            move = move if rng.random() < _STRAY_SHARE else verdict.move
            value = verdict.value if verdict.margin is None else _worth(verdict.margin)
            side = 1 if position.mover() is Mover.FIRST else -1
            is_exact = verdict.margin is not None
            steps.append(_Step(position, side * value, is_exact, move == verdict.move))
        position = position.play(move)
    return steps


def _worth(margin: float) -> float:
    """From 0.6 for the narrowest win towards 0.9, so that a wide one is preferred."""
    return float(np.sign(margin)) * 0.6 + 0.3 * margin / (abs(margin) + _TYPICAL_MARGIN)


def _labels(steps: list[_Step]) -> list[float]:
    labels: list[float] = []
    for step in reversed(steps):
        share = _FORESIGHT if labels and step.is_followed and not step.is_exact else 0
        labels.append(step.value + share * (labels[-1] - step.value) if share else step.value)
    return labels[::-1]
