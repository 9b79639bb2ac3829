"""The settings of `train` and `evolve`."""

from pathlib import Path

from plyground_common.errors import SpecError
from plyground_common.settings import REQUIRED, Settings, same_as, setting
from plyground_server.settings import TournamentSettings


class LearningSettings(Settings):
    game: str = same_as(TournamentSettings, "game")
    output: Path = setting(
        REQUIRED,
        "The model's file, like mine.json. A plot goes beside it.",
        "FILE",
        flags=("--output", "-o"),
    )
    seed: str = setting("1", "The same seed gives the same model.", "TEXT")
    cores: int | None = setting(None, "CPU cores to use.", "N", shown_default="all", ge=1, le=1024)
    ray: str | None = setting(
        None, "Work on a Ray cluster: its head's HOST:PORT, or auto.", "ADDRESS"
    )

    def check(self) -> None:
        if self.output.suffix.lower() != ".json" or "," in self.output.name:
            raise SpecError("End the model's name with .json, and put no comma in it.")
        if self.cores and self.ray is not None:
            raise SpecError("Give --cores or --ray, not both. A cluster uses all its free cores.")


class TrainSettings(LearningSettings):
    positions: int | None = setting(
        None, "Positions to label.", "N", shown_default="by the game", ge=200, le=10**8
    )
    nodes: int = setting(100, "Nodes to search for each label.", "N", ge=10, le=10**9)
    generations: int = setting(10, "Rounds of labelling and fitting.", "N", ge=1, le=100)
    epochs: int = setting(2, "Passes over the positions in each generation.", "N", ge=1, le=1000)
    hidden: str = setting("128,32", "Units in each hidden layer.", "N[,N]")


class EvolveSettings(LearningSettings):
    generations: int = setting(24, "Generations to breed.", "N", ge=1, le=10_000)
    population: int = setting(24, "Players in each generation.", "N", ge=4, le=1000)
    rounds: int = setting(4, "Pairs of matches against each of four opponents.", "N", ge=1, le=1000)
    depth: int = setting(4, "Plies that the players search.", "N", ge=1, le=20)
    hidden: int = setting(0, "Evolve a network with this many hidden units.", "N", ge=0, le=64)
