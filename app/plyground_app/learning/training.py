"""`train`: labels positions and fits a network, in generations that each search with the last."""

import io
import random
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from plyground_agents.learning.accuracy import (
    Accuracy,
    accuracy,
    hand_written_predictions,
    has_proven_winner,
    predictions,
)
from plyground_agents.learning.backpropagation import compiled_planes
from plyground_agents.learning.fitting import Learner
from plyground_agents.learning.labelling import Batch, label_batch
from plyground_agents.learning.rows import Rows, Split, Splitter, distinct
from plyground_agents.learning.searchers import compiled_self_play
from plyground_agents.search.models import Network, count_planes
from plyground_agents.search.models.files import HIDDEN_LIMITS, fits_engine
from plyground_app.compiling import showing_compilation
from plyground_app.drawing.chart import Panel, chart
from plyground_app.events import progress
from plyground_app.inputs.game_files import open_game
from plyground_app.learning.runs import Learned, LearningRun, learning_run
from plyground_app.learning.settings import TrainSettings
from plyground_games import Game, SpecError

_COMPILED_POSITIONS, _PLAIN_POSITIONS = 4_000_000, 40_000  # Either takes a few minutes.
_SMALLEST_BATCH, _LARGEST_BATCH, _USUAL_BATCHES = 500, 20_000, 32  # In one generation.
_FITTED_GENERATIONS = 4  # Older labels are dropped, since weaker networks made them.
_FEWEST_ROWS, _MEASURED_ROWS = 5, 20_000


@dataclass(frozen=True)
class Errors:
    """Root mean square errors, on the labels' scale of ±1."""

    training: float
    held_out: float


@dataclass(frozen=True)
class Trained(Learned):
    positions: int  # The distinct positions that the network was fitted to.
    held_out: int
    proven: int  # The held-out positions that have a proven winner.
    network: Accuracy
    hand_written: Accuracy
    curve: list[Errors]  # The errors after each epoch.


def train(settings: TrainSettings) -> Trained:
    hidden = [int(n) if n.strip().isdecimal() else 0 for n in settings.hidden[:20].split(",")]
    if not fits_engine(hidden):
        given = repr(settings.hidden)
        raise SpecError(f"A network has {HIDDEN_LIMITS}. Write --hidden 128,32, not {given}.")
    usual = _COMPILED_POSITIONS if open_game(settings.game).compiles else _PLAIN_POSITIONS
    positions = settings.positions or usual
    settings = replace(settings, positions=positions, hidden=",".join(map(str, hidden)))
    with learning_run("train", settings) as run:
        _compile(run.game)
        trainer = _Trainer(run, settings, positions // settings.generations, hidden)
        model, data = trainer.train()
        held_out, fitted = data.held_out, len(trainer.splitter.training_keys)
        network = accuracy(predictions(run.game, model, held_out), held_out)
        own = accuracy(hand_written_predictions(data), held_out)
        plot = chart(f"Learning {run.game.spec}", [_panel(trainer.curve, own, fitted)])
        files = run.save(model, plot)
    proven = int(has_proven_winner(held_out).sum())
    return Trained(*files, fitted, len(held_out), proven, network, own, trainer.curve)


def _compile(game: Game[Any]) -> None:
    """Compile ahead of the workers, which could not explain the wait."""
    with showing_compilation(game):
        if game.compiles:
            compiled_self_play(game)
        if count_planes(game):
            compiled_planes(game)


class _Trainer:
    """Each step skips the work for which there is already a checkpoint."""

    def __init__(
        self, run: LearningRun, settings: TrainSettings, positions: int, hidden: list[int]
    ) -> None:
        self._run, self._settings, self._hidden = run, settings, hidden
        self._positions = positions  # In each generation.
        self.splitter, self.curve = Splitter(), list[Errors]()

    def train(self) -> tuple[Network, Split]:
        """Return the network, and the rows of the last generations."""
        learner, recent, data = None, list[Split](), None
        for generation in range(1, self._settings.generations + 1):
            rows = self._label(learner.network() if learner else None, generation)
            recent = [*recent, self.splitter.split(rows)][-_FITTED_GENERATIONS:]
            training, held_out = map(np.concatenate, zip(*recent, strict=True))
            # Tiny generations may hold nothing out. The first always does.
            data = Split(
                training, data.held_out if data and not len(held_out) else distinct(held_out)
            )
            if len(training) < _FEWEST_ROWS:
                shutil.rmtree(self._run.folder)  # Resuming would fail in the same way.
                raise SpecError(
                    "There are too few distinct positions to hold some out. Ask for more "
                    "--positions; or, if the game is small, let a search solve it."
                )
            file = self._run.folder / f"learner-{generation}.npz"
            learner = self._resume(file) if file.exists() else self._fit(learner, data, generation)
        assert learner
        assert data
        return learner.network(), data

    def _label(self, model: Network | None, generation: int) -> Rows:
        run, settings, total = self._run, self._settings, self._positions
        size = max(_SMALLEST_BATCH, min(_LARGEST_BATCH, total // _USUAL_BATCHES))
        batches = {}
        for start in range(0, total, size):
            seed = f"{settings.seed} {generation} {start}"
            batch = Batch(run.game, model, min(size, total - start), settings.nodes, seed)
            batches[f"rows-{generation}-{start}.npy"] = batch
        if missing := {name: b for name, b in batches.items() if not (run.folder / name).exists()}:
            positions = sum(batch.positions for batch in missing.values())
            with progress(self._title(generation, "labelling"), positions, "positions") as advance:
                labelled = run.map(label_batch, missing.values())
                for name, rows in zip(missing, labelled, strict=True):
                    stored = io.BytesIO()
                    np.save(stored, rows)
                    run.checkpoint(name, stored.getvalue())
                    advance(len(rows))
        return np.concatenate([np.load(run.folder / name) for name in batches])

    def _fit(self, learner: Learner | None, data: Split, generation: int) -> Learner:
        game, epochs = self._run.game, self._settings.epochs
        seed = random.Random(f"{self._settings.seed} {generation}").getrandbits(64)
        rng, all_epochs = np.random.default_rng(seed), epochs * self._settings.generations
        learner = learner or Learner.start(game, data.training, self._hidden, rng)
        samples = [side[:: len(side) // _MEASURED_ROWS + 1] for side in data]
        with progress(self._title(generation, "fitting"), epochs, "epochs") as advance:
            for _ in range(epochs):
                done = len(self.curve)
                learner.fit(game, data.training, (done / all_epochs, (done + 1) / all_epochs), rng)
                network = learner.network()
                errors = (accuracy(predictions(game, network, r), r).error for r in samples)
                self.curve.append(Errors(*errors))
                advance(1)
        stored, curve = io.BytesIO(), [(e.training, e.held_out) for e in self.curve]
        np.savez(stored, curve=curve, **vars(learner))
        self._run.checkpoint(f"learner-{generation}.npz", stored.getvalue())
        return learner

    def _resume(self, file: Path) -> Learner:
        with np.load(file) as stored:
            arrays = dict(stored)
        self.curve = [Errors(*pair) for pair in arrays.pop("curve").tolist()]
        return Learner(**arrays)

    def _title(self, generation: int, step: str) -> str:
        return f"Generation {generation} of {self._settings.generations}, {step}"


def _panel(curve: list[Errors], hand_written: Accuracy, positions: int) -> Panel:
    lines = {
        "network, held out": [errors.held_out for errors in curve],
        "network, training": [errors.training for errors in curve],
        "hand-written, held out": [hand_written.error] * len(curve),
    }
    epochs = range(1, len(curve) + 1)
    return Panel(f"{positions:,} positions", "epoch", "root mean square error", epochs, lines)
