"""Runs code that nobody has read: in the sandbox or in containers, and without our searches."""

import hashlib
import json
import os
import re
import tempfile
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import pydantic

from plyground_agents.spec.kinds import AgentSpec, CommandSpec, ImageSpec, PythonSpec, StoredSpec
from plyground_agents.spec.python_source import imports
from plyground_agents.spec.snapshots import take_snapshot
from plyground_agents.tokens import config_folder, keep_secret
from plyground_agents.withholding import WITHHELD, is_withheld
from plyground_games import Game
from plyground_games.catalogue import rules_files
from plyground_server.errors import Refusal
from plyground_server.host import Host
from plyground_server.identity import Program
from plyground_server.launch.docker import OUR_IMAGE, image_id
from plyground_server.launch.machine import Launch
from plyground_server.launch.probe import code_digest
from plyground_server.launch.trust import Trust, passing_key, require_sandbox
from plyground_server.settings import Capacity, Checked

_NO_FILES = take_snapshot({}, b"").archive


class Confinement(Checked):
    """How users' code is run. The first three leave references alone."""

    isolate: bool = False
    image: str | None = None  # Implies the above.
    unaided: bool = False
    sandbox: bool | None = None  # None for submissions alone.
    env: list[str] = pydantic.Field(default=[])  # Each is NAME or NAME=VALUE.

    @pydantic.field_validator("env", mode="before")
    @classmethod
    def _require_list(cls, env: object) -> object:
        if not isinstance(env, list):
            raise ValueError('env must be a list of texts, like ["DEPTH=3", "API_KEY"].')
        return env

    @pydantic.field_validator("env")
    @classmethod
    def _check_env(cls, env: list[str]) -> list[str]:
        for name, has_value, value in (text.partition("=") for text in env):
            if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or "\0" in value:
                raise ValueError(f"--env takes NAME or NAME=VALUE, and {name!r} is no name.")
            if name.startswith("PLYGROUND_"):
                raise ValueError(f"--env cannot pass {name}, which is Plyground's own.")
            if not has_value and name not in os.environ:
                raise ValueError(f"--env {name}: it is not set. Set it, or write {name}=VALUE.")
        return env

    @property
    def variables(self) -> dict[str, str]:
        return dict(text.split("=", 1) for text in self.env if "=" in text)

    @property
    def passed_names(self) -> tuple[str, ...]:
        return tuple(sorted({text for text in self.env if "=" not in text}))

    @property
    def options(self) -> set[str]:
        """Those that were given, of the options that bear on results."""
        flags = {"--unaided": self.unaided, "--isolate": self.is_isolated}
        given = {flag for flag, is_given in flags.items() if is_given}
        return given | {f"--env {name}" for name in [*self.variables, *self.passed_names]}

    def trust(self) -> Trust:
        private = [Path.cwd(), config_folder(), tempfile.gettempdir()]
        return Trust(_signing_key, self.sandbox, self.passed_names, list(map(str, private)))

    def trust_for_stored_code(self) -> Trust:
        if self.variables:
            raise Refusal("A value is part of a version, so here --env takes only a NAME.")
        return self.trust()

    def cell_for_references(self) -> "Cell":
        return Cell(
            is_sandboxed=bool(self.sandbox),
            variables=self.variables,
            passed_names=self.passed_names,
        )

    def cell_for_submissions(self, cell: "Cell") -> "Cell":
        """From the cell of the user's own agents."""
        is_sandboxed = not cell.image and self.sandbox is not False
        return replace(cell, is_sandboxed=is_sandboxed, is_submission=True)

    def check_system(self, has_submissions: bool, capacity: Capacity) -> None:
        """Refuses before anything is stored. On Ray, each node checks for itself."""
        is_default = self.sandbox is None and has_submissions and not self.is_isolated
        if (self.sandbox or is_default) and not capacity.ray:
            require_sandbox()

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
        cell = replace(self.cell_for_references(), is_unaided=self.unaided)
        if not self.is_isolated:
            return cell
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
        return replace(cell, image=image, masked=masked, is_sandboxed=False)


@dataclass(frozen=True)
class Cell:
    """A confinement that is ready for use. Its fields are those of a `Program`."""

    image: str = ""
    is_unaided: bool = False
    masked: tuple[str, ...] = ()
    is_sandboxed: bool = False
    is_submission: bool = False
    variables: dict[str, str] = field(default_factory=dict)
    passed_names: tuple[str, ...] = ()

    @staticmethod
    def of(program: Program) -> "Cell":
        return Cell(**{name: getattr(program, name) for name in vars(NO_CELL)})

    def confine(self, label: str, program: Program) -> tuple[str, Program]:
        """The same code may fare differently in a cell, and so is another version."""
        if self.is_unaided:
            label += "+unaided"
        if self.image:
            label += f"+in-{self.image.removeprefix('sha256:')[:8]}"
        if self.is_sandboxed:
            label += "+sandbox"
            program = replace(program, folder="", origin="")
        return label + self.label_of_variables, replace(program, **vars(self))

    @property
    def label_of_variables(self) -> str:
        """The part of a version's label for `--env`. A passed-through value is not in it."""
        given = dict.fromkeys(self.passed_names) | self.variables
        digest = hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()
        return f"+env-{digest[:8]}" if given else ""


NO_CELL = Cell()


@cache
def _signing_key() -> str:
    try:
        return keep_secret(config_folder() / "signing-key")
    except OSError:  # With no key to keep, stored code will later count as another user's.
        return passing_key()


def image_program(image: str, cell: Cell) -> tuple[str, Program]:
    """The label and program of an image's own command, from the image's id."""
    label = image.removeprefix("sha256:")[:10] + cell.label_of_variables
    return label, Program(
        (), _NO_FILES, image=image, variables=cell.variables, passed_names=cell.passed_names
    )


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
