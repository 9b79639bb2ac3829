"""What `train` and `evolve` share: workers, output files, and checkpoints to resume from."""

import contextlib
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plyground_agents.learning.searchers import searcher_for
from plyground_agents.learning.workers import ParallelMap, local_workers
from plyground_agents.search.models import Model
from plyground_agents.search.models.files import model_text
from plyground_app.compiling import showing_compilation
from plyground_app.inputs.game_files import open_game
from plyground_app.learning.ray_workers import ray_workers
from plyground_app.learning.settings import LearningSettings
from plyground_app.learning.work_folders import WorkFolder, work_folder_for, working_in
from plyground_app.saving import save
from plyground_games import Game, SpecError
from plyground_server.settings import count_cores


@dataclass(frozen=True)
class Learned:
    game: str
    model: str  # The file that holds the model.
    plot: str


@dataclass(frozen=True)
class LearningRun(WorkFolder):
    game: Game[Any]
    command: str
    output: Path
    map: ParallelMap

    def save(self, model: Model, plot: str) -> tuple[str, str, str]:
        """Write the model and its plot, and return the fields of `Learned`."""
        plot_file = self.output.with_suffix(".svg")
        save(plot_file, plot)
        save(self.output, model_text(model, self.game, self.command))
        return self.game.spec, str(self.output), str(plot_file)


@contextlib.contextmanager
def learning_run(verb: str, settings: LearningSettings) -> Iterator[LearningRun]:
    """The checkpoints are removed if the block succeeds. If not, the same settings resume."""
    game, output = open_game(settings.game), settings.output
    folder = work_folder_for(output)
    for path in [output] if folder.exists() else [output, output.with_suffix(".svg")]:
        if path.exists():
            raise SpecError(f"{path} is there already. Name another --output.")
    with showing_compilation(game):
        searcher_for(game)  # Compile the engine here, where the wait can be explained.
    if settings.ray is None:
        pool = local_workers(settings.cores or count_cores())
    else:
        pool = ray_workers(settings.ray, game)
    command = _command(verb, game, settings)
    with pool as parallel_map, working_in(folder, command):
        yield LearningRun(folder, game, command, output, parallel_map)


def _command(verb: str, game: Game[Any], settings: LearningSettings) -> str:
    """The command that makes the same model. It is stored in the model and with the checkpoints."""
    shared = LearningSettings.declarations()
    own = {name: value for name, value in settings.values().items() if name not in shared}
    options = {"game": game.spec, **own, "seed": settings.seed, "output": settings.output.name}
    words = (word for name, value in options.items() for word in (f"--{name}", str(value)))
    return shlex.join(["plyground", verb, *words])  # A model's text is the same on every system.
