"""Runs code that nobody has read: without our searches, or in containers."""

from dataclasses import dataclass, replace
from typing import Any

from plyground_agents.spec.kinds import AgentSpec, CommandSpec, ImageSpec, PythonSpec, StoredSpec
from plyground_agents.spec.python_source import imports
from plyground_agents.spec.snapshots import take_snapshot
from plyground_agents.withholding import WITHHELD, is_withheld
from plyground_games import Game
from plyground_games.catalogue import rules_files
from plyground_server.errors import Refusal
from plyground_server.host import Host
from plyground_server.identity import Program
from plyground_server.launch.docker import OUR_IMAGE, image_id
from plyground_server.launch.machine import Launch
from plyground_server.launch.probe import code_digest
from plyground_server.settings import Checked

OWN_RIGHTS = (
    "Warning: submissions run with your own rights, and can read and change your files. "
    "--isolate keeps each in a container."
)


_NO_FILES = take_snapshot({}, b"").archive


class Confinement(Checked):
    """For all agents but references and the built-in ones."""

    isolate: bool = False
    image: str | None = None  # Implies the above.
    unaided: bool = False

    @property
    def is_isolated(self) -> bool:
        return self.isolate or self.image is not None

    def check(self, spec: AgentSpec) -> None:
        is_loose = isinstance(spec, CommandSpec) and not spec.is_folder
        if self.is_isolated and is_loose:
            raise Refusal(f"To isolate {spec.name}, make it a folder with an agent.toml.")
        if isinstance(spec, ImageSpec) and self.unaided:
            raise Refusal(
                f"Nothing can be withheld from {spec.name}, which is an image of its own."
            )
        if isinstance(spec, StoredSpec) and (self.is_isolated or self.unaided):
            raise Refusal(f"{spec.name}@{spec.label} runs as it was stored. Enter its files.")

    async def set_up(self, host: Host, game: Game[Any]) -> "Cell":
        """Tries the image first, so that its faults are blamed on nobody."""
        if not self.is_isolated:
            return Cell(is_unaided=self.unaided)
        image = await image_id(name := self.image or OUR_IMAGE)
        command = ("{python}", "-m", "plyground_server.launch.probe", game.spec)
        launch = Launch(Program(command, _NO_FILES, image=image), rules=rules_files(game))
        async with host.referee.roster.launcher.machine.run(launch) as probe:
            exit, output = await probe.wait(), probe.output.take().strip()
        digest, _, folder = output.rpartition("\n")[2].partition(" ")
        if exit.status:
            raise Refusal(f"The image {name} cannot run agents for {game}: {output[-500:]}")
        if digest != code_digest():
            raise Refusal(f"The image {name} holds another version of Plyground. Build it again.")
        masked = tuple(f"{folder}/{package}" for package in WITHHELD if self.unaided)
        return Cell(image, self.unaided, masked)


@dataclass(frozen=True)
class Cell:
    """A confinement that is ready for use."""

    image: str = ""
    is_unaided: bool = False
    masked: tuple[str, ...] = ()

    @staticmethod
    def of(program: Program | None) -> "Cell":
        if not program or not program.command:
            return NO_CELL
        return Cell(program.image, program.is_unaided, program.masked)

    def confine(self, label: str, program: Program) -> tuple[str, Program]:
        """The same code may fare differently in it, and so is another version."""
        label += "+unaided" * self.is_unaided
        label += f"+in-{self.image.removeprefix('sha256:')[:8]}" * bool(self.image)
        return label, replace(program, **vars(self))


NO_CELL = Cell()


def image_program(image: str) -> tuple[str, Program]:
    """The label and program of an image's own command, from the image's id."""
    return image.removeprefix("sha256:")[:10], Program((), _NO_FILES, image=image)


def withheld_imports(spec: AgentSpec) -> list[str]:
    """Sentences that say which of its files import what is withheld."""
    files = spec.files if isinstance(spec, PythonSpec | CommandSpec) else {}
    found = {
        (name, ".".join(module.split(".")[:2]))
        for name, path in files.items()
        if path.suffix == ".py"
        for module in filter(is_withheld, imports(path))
    }
    return [f"{name} imports our {module}." for name, module in sorted(found)]
