"""What `train` and `evolve` share: their files, and going on after an interruption."""

import contextlib
import shlex
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from plyground_agents.learning.files import model_text
from plyground_agents.learning.model import Model
from plyground_agents.learning.searchers import searcher_for
from plyground_agents.learning.workers import Workers, local_workers
from plyground_agents.learning.workshop import Workshop, open_workshop
from plyground_app.events import COMPILING, notify, notify_if_slow, progress
from plyground_app.inputs.game_files import open_game
from plyground_app.learning.ray_workers import ray_workers
from plyground_app.learning.settings import LearningSettings
from plyground_app.saving import save
from plyground_games import Game, SpecError
from plyground_server.settings import count_cores


@dataclass(frozen=True)
class Run:
    game: Game[Any]
    shop: Workshop
    command: str
    output: Path

    def finish(self, model: Model, plot: str) -> dict[str, str]:
        """Writes both, and gives their names."""
        save(picture := self.output.with_suffix(".svg"), plot)
        save(self.output, model_text(model, self.game, self.command))
        return {"game": self.game.spec, "model": str(self.output), "plot": str(picture)}


@contextlib.contextmanager
def learning(verb: str, options: LearningSettings, settings: Mapping[str, Any]) -> Iterator[Run]:
    game, output = open_game(options.game), options.output
    folder = output.with_name(f"{output.name}.work") if output.name else output
    if output.suffix.lower() != ".json" or "," in output.name:
        raise SpecError("End the model's name with .json, and put no comma in it.")
    if output.exists() or (output.with_suffix(".svg").exists() and not folder.exists()):
        taken = output if output.exists() else output.with_suffix(".svg")
        raise SpecError(f"{taken} is there already. Name another --output.")
    if not output.parent.is_dir():
        raise SpecError(f"There is no folder {output.parent} to keep {output.name} in.")
    given = {"game": game.spec, **settings, "seed": options.seed, "output": output.name}
    flags = (word for key, value in given.items() for word in (f"--{key}", str(value)))
    command = shlex.join(["plyground", verb, *flags])
    with notify_if_slow(COMPILING, seconds=2):
        searcher_for(game)  # Once here, and not in every worker.
    was_begun = folder.exists()
    try:
        with (
            _workers(options, game) as workers,
            open_workshop(folder, command, workers, progress) as shop,
        ):
            if was_begun:
                notify(f"Going on from the work in {folder}.")
            yield Run(game, shop, command, output)
    except KeyboardInterrupt:
        notify(f"Interrupted. The work so far is in {folder}: run the same command to go on.")
        raise typer.Exit(130) from None
    agent, spec = shlex.quote(f"alphabeta:eval={output}"), shlex.quote(game.spec)
    notify(f"Next: plyground compare {agent} alphabeta --game {spec}")


def _workers(options: LearningSettings, game: Game[Any]) -> AbstractContextManager[Workers]:
    if options.ray is None:
        return local_workers(options.cores or count_cores())
    if options.cores:
        raise SpecError("Give --cores or --ray, not both: a cluster lends all that it has free.")
    return ray_workers(options.ray, game)
