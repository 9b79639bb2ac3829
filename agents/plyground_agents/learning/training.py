"""`train`: labelling and fitting, in generations that each search with the last one's network."""

import io
import json
import random
import shutil
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from plyground_agents.learning import fitting
from plyground_agents.learning.files import load_model, model_text
from plyground_agents.learning.fitting import Errors, Rows
from plyground_agents.learning.labelling import Batch, label_batch
from plyground_agents.learning.model import Floats, Model, Network
from plyground_agents.learning.workshop import Workshop
from plyground_games import Game, SpecError

_BATCH_POSITIONS = 500


@dataclass(frozen=True)
class Training:
    positions: int
    nodes: int
    generations: int
    epochs: int
    hidden: list[int]
    seed: str


class Accuracy(NamedTuple):
    """On held-out positions."""

    error: float
    # Of those whose winner is proven, the share for which it favours the winner. None with none.
    winners_named: float | None


class Trained(NamedTuple):
    model: Network
    positions: int  # Distinct ones that it was fitted to.
    held_out: int
    network: Accuracy
    own: Accuracy
    curve: list[Errors]  # After each epoch of the last generation.


def train(game: Game[Any], plan: Training, shop: Workshop) -> Trained:
    model: Model | None = None
    rows: list[Rows] = []
    for generation in range(1, plan.generations + 1):
        title = f"Generation {generation} of {plan.generations}"
        rows += _labelled(game, model, plan, generation, shop, f"{title}, labelling")
        data = fitting.split(np.concatenate(rows))
        if not (len(data.held_out) and len(data.training)):
            shutil.rmtree(shop.folder)  # There is nothing to go on from.
            raise SpecError(
                "There are too few distinct positions to hold some out. Ask for more --positions; "
                "or, if the game is small, let a search solve it."
            )
        if not shop.has(name := f"model-{generation}.json"):
            # An earlier generation's network has only to guide the next one's searches.
            epochs = plan.epochs if generation == plan.generations else -(-plan.epochs // 3)
            network, curve = _fit(data, plan, epochs, shop, f"{title}, fitting")
            shop.keep("curve.json", json.dumps(curve).encode())
            shop.keep(name, model_text(network, game, "").encode())
        model = load_model(str(shop.folder / name), game)  # Rounded, as a resumed run would get it.
    assert isinstance(model, Network)
    return Trained(
        model,
        len(data.training),
        len(data.held_out),
        _accuracy(fitting.predictions(model, data.held_out), data.held_out),
        _accuracy(fitting.own_predictions(data), data.held_out),
        [Errors(*errors) for errors in json.loads(shop.read("curve.json"))],
    )


def _labelled(
    game: Game[Any],
    model: Model | None,
    plan: Training,
    generation: int,
    shop: Workshop,
    title: str,
) -> list[Rows]:
    total = plan.positions // plan.generations
    batches = {
        f"labels-{generation}-{start}.npy": Batch(
            game,
            model,
            min(_BATCH_POSITIONS, total - start),
            plan.nodes,
            f"{plan.seed} {generation} {start}",
        )
        for start in range(0, total, _BATCH_POSITIONS)
    }
    if missing := {name: batch for name, batch in batches.items() if not shop.has(name)}:
        with shop.progress(
            title, sum(b.positions for b in missing.values()), "positions"
        ) as advance:
            for name, rows in zip(
                missing, shop.workers.map(label_batch, missing.values()), strict=True
            ):
                np.save(stored := io.BytesIO(), rows)
                shop.keep(name, stored.getvalue())
                advance(len(rows))
    return [np.load(io.BytesIO(shop.read(name))) for name in batches]


def _fit(
    data: fitting.Split, plan: Training, epochs: int, shop: Workshop, title: str
) -> tuple[Network, list[Errors]]:
    curve, seed = list[Errors](), random.Random(plan.seed).getrandbits(32)
    with shop.progress(title, epochs, "epochs") as advance:

        def note(errors: Errors) -> None:
            curve.append(errors)
            advance(1)

        return fitting.fit(data, plan.hidden, epochs, seed, note), curve


def _accuracy(estimates: Floats, rows: Rows) -> Accuracy:
    won = rows["is_exact"] & (rows["label"] != 0)
    named = (1 + np.sign(estimates[won] * rows["label"][won])) / 2
    return Accuracy(fitting.error(estimates, rows), float(named.mean()) if won.any() else None)
