"""`train`: labels positions and fits a network, in generations that each search with the last."""

import io
import json
import math
import random
import shutil
from dataclasses import dataclass, replace

import numpy as np

from plyground_agents.learning import fitting
from plyground_agents.learning.fitting import Errors, Rows
from plyground_agents.learning.labelling import Batch, label_batch
from plyground_agents.search.models import Floats, Model, Network
from plyground_agents.search.models.files import HIDDEN_LIMITS, fits_engine, load_model, model_text
from plyground_app.drawing.chart import Panel, chart
from plyground_app.events import progress
from plyground_app.learning.runs import Learned, LearningRun, learning_run
from plyground_app.learning.settings import TrainSettings
from plyground_games import SpecError

_BATCH_POSITIONS = 500


@dataclass(frozen=True)
class Accuracy:
    """How well an evaluation does on the held-out positions."""

    error: float
    winners_named: float | None  # The share of proven winners that it favours. None if none are.


@dataclass(frozen=True)
class Trained(Learned):
    positions: int  # The distinct positions that the network was fitted to.
    held_out: int
    network: Accuracy
    hand_written: Accuracy
    curve: list[Errors]  # The errors after each epoch of the last generation.


def train(settings: TrainSettings) -> Trained:
    hidden = [int(n) if n.strip().isdecimal() else 0 for n in settings.hidden[:20].split(",")]
    if not fits_engine(hidden):
        given = repr(settings.hidden)
        raise SpecError(f"A network has {HIDDEN_LIMITS}. Write --hidden 64,32, not {given}.")
    settings = replace(settings, hidden=",".join(map(str, hidden)))
    with learning_run("train", settings) as run:
        model, data = _Trainer(run, settings, hidden).train()
        held_out = data.held_out
        network = _accuracy(fitting.predictions(model, held_out), held_out)
        own = _accuracy(fitting.hand_written_predictions(data), held_out)
        curve = [Errors(*pair) for pair in json.loads((run.folder / "curve.json").read_bytes())]
        plot = chart(f"Learning {run.game.spec}", [_panel(curve, own, len(data.training))])
        files = run.save(model, plot)
    return Trained(*files, len(data.training), len(held_out), network, own, curve)


@dataclass(frozen=True)
class _Trainer:
    """Each step skips the work for which there is already a checkpoint."""

    run: LearningRun
    settings: TrainSettings
    hidden: list[int]

    def train(self) -> tuple[Network, fitting.Split]:
        model: Model | None = None
        rows: list[Rows] = []
        for generation in range(1, self.settings.generations + 1):
            rows += self._label(model, generation)
            data = fitting.split(np.concatenate(rows))
            if not (len(data.held_out) and len(data.training)):
                shutil.rmtree(self.run.folder)  # Resuming would fail in the same way.
                raise SpecError(
                    "There are too few distinct positions to hold some out. Ask for more "
                    "--positions; or, if the game is small, let a search solve it."
                )
            file = self.run.folder / f"model-{generation}.json"
            if not file.exists():
                self._fit(data, generation, file.name)
            model = load_model(str(file), self.run.game)  # Rounded, as a resumed run would get it.
        assert isinstance(model, Network)
        return model, data

    def _label(self, model: Model | None, generation: int) -> list[Rows]:
        run, settings = self.run, self.settings
        total, batches = settings.positions // settings.generations, {}
        for start in range(0, total, _BATCH_POSITIONS):
            size = min(_BATCH_POSITIONS, total - start)
            seed = f"{settings.seed} {generation} {start}"
            name = f"labels-{generation}-{start}.npy"
            batches[name] = Batch(run.game, model, size, settings.nodes, seed)
        if missing := {name: b for name, b in batches.items() if not (run.folder / name).exists()}:
            positions = sum(batch.positions for batch in missing.values())
            with progress(self._title(generation, "labelling"), positions, "positions") as advance:
                labelled = run.map(label_batch, missing.values())
                for name, rows in zip(missing, labelled, strict=True):
                    stored = io.BytesIO()
                    np.save(stored, rows)
                    run.checkpoint(name, stored.getvalue())
                    advance(len(rows))
        return [np.load(run.folder / name) for name in batches]

    def _fit(self, data: fitting.Split, generation: int, name: str) -> None:
        epochs, curve = self.settings.epochs, []
        if generation < self.settings.generations:
            epochs = math.ceil(epochs / 3)  # This network only guides the next one's searches.
        seed = random.Random(self.settings.seed).getrandbits(32)
        with progress(self._title(generation, "fitting"), epochs, "epochs") as advance:
            for network, errors in fitting.fit(data, self.hidden, epochs, seed):  # noqa: B007
                curve.append((errors.training, errors.held_out))
                advance(1)
        self.run.checkpoint("curve.json", json.dumps(curve).encode())
        self.run.checkpoint(name, model_text(network, self.run.game, "").encode())

    def _title(self, generation: int, step: str) -> str:
        return f"Generation {generation} of {self.settings.generations}, {step}"


def _accuracy(estimates: Floats, rows: Rows) -> Accuracy:
    won = rows["is_exact"] & (rows["label"] != 0)
    named = (1 + np.sign(estimates[won] * rows["label"][won])) / 2
    return Accuracy(fitting.error(estimates, rows), float(named.mean()) if won.any() else None)


def _panel(curve: list[Errors], hand_written: Accuracy, positions: int) -> Panel:
    lines = {
        "network, held out": [errors.held_out for errors in curve],
        "network, training": [errors.training for errors in curve],
        "hand-written, held out": [hand_written.error] * len(curve),
    }
    epochs = range(1, len(curve) + 1)
    return Panel(f"{positions:,} positions", "epoch", "root mean square error", epochs, lines)
