"""What `train` and `evolve` share: workers, output files, and checkpoints to resume from."""

import contextlib
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock

from plyground_agents.learning.searchers import searcher_for
from plyground_agents.learning.workers import ParallelMap, local_workers
from plyground_agents.search.models import Model
from plyground_agents.search.models.files import model_text
from plyground_app.events import COMPILING, notify, notify_if_slow
from plyground_app.inputs.game_files import open_game
from plyground_app.learning.ray_workers import ray_workers
from plyground_app.learning.settings import LearningSettings
from plyground_app.saving import save
from plyground_common.files import replacing
from plyground_games import Game, SpecError
from plyground_server.settings import count_cores

_COMMAND_FILE = "command.txt"


@dataclass(frozen=True)
class Learned:
    game: str
    model: str  # The file that holds the model.
    plot: str


@dataclass(frozen=True)
class LearningRun:
    game: Game[Any]
    command: str
    output: Path
    folder: Path  # It holds the checkpoints.
    map: ParallelMap

    def checkpoint(self, name: str, content: bytes) -> None:
        with replacing(self.folder / name) as draft:
            draft.write_bytes(content)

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
    folder = output.with_name(f"{output.name}.work")
    is_resuming = folder.exists()
    for path in [output] if is_resuming else [output, output.with_suffix(".svg")]:
        if path.exists():
            raise SpecError(f"{path} is there already. Name another --output.")
    if not output.parent.is_dir():
        raise SpecError(f"There is no folder {output.parent} to keep {output.name} in.")
    with notify_if_slow(COMPILING, seconds=2):
        searcher_for(game)  # Compile once here, and not in every worker.
    if settings.ray is None:
        pool = local_workers(settings.cores or count_cores())
    else:
        pool = ray_workers(settings.ray, game)
    try:
        with pool as parallel_map, _locked(folder):
            run = LearningRun(game, _command(verb, game, settings), output, folder, parallel_map)
            _claim_folder(run)
            if is_resuming:
                notify(f"Resuming from the work in {folder}.")
            yield run
    except KeyboardInterrupt:
        notify(f"Interrupted. The work so far is in {folder}: run the same command to resume.")
        raise
    shutil.rmtree(folder)


def _command(verb: str, game: Game[Any], settings: LearningSettings) -> str:
    """The command that makes the same model. It is stored in the model and with the checkpoints."""
    shared = LearningSettings.declarations()
    own = {name: value for name, value in settings.values().items() if name not in shared}
    options = {"game": game.spec, **own, "seed": settings.seed, "output": settings.output.name}
    words = (word for name, value in options.items() for word in (f"--{name}", str(value)))
    return shlex.join(["plyground", verb, *words])


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    folder.mkdir(exist_ok=True)
    names = {path.name for path in folder.iterdir() if not path.name.startswith(".draft-")}
    if _COMMAND_FILE not in names and names - {"lock"}:
        raise SpecError(f"The work would be kept in {folder}, which holds other files.")
    try:
        with filelock.FileLock(folder / "lock", blocking=False):
            yield
    except filelock.Timeout:
        raise SpecError(f"Another command is working in {folder}.") from None


def _claim_folder(run: LearningRun) -> None:
    """Record the run's command in its folder, or refuse a folder that holds another's work."""
    file = run.folder / _COMMAND_FILE
    if not file.exists():
        run.checkpoint(_COMMAND_FILE, run.command.encode())
    earlier = file.read_bytes().decode(errors="replace")
    if earlier != run.command:
        raise SpecError(
            f"{run.folder} holds an unfinished run. Delete it, or finish it by running this "
            f"beside it: {earlier}"
        )
