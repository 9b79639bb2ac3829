"""Decides how an agent's code is run: in the sandbox or a container, and with or without our AI."""

import hashlib
import json
import os
import tempfile
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from plyground_agents.bundles.snapshots import take_snapshot
from plyground_agents.spec.kinds import AgentSpec, CommandSpec, ImageSpec, StoredSpec
from plyground_agents.transport.tokens import config_folder, keep_secret
from plyground_agents.unaided import WITHHELD
from plyground_app.hosting.settings import IsolationSettings, SandboxSettings
from plyground_common.errors import Refusal
from plyground_games import Game
from plyground_games.catalogue import rules_files
from plyground_server.host import Host
from plyground_server.identity import ENTRY_POINT, Program
from plyground_server.launch.docker import OUR_IMAGE, image_id
from plyground_server.launch.machine import Launch
from plyground_server.launch.probe import code_digest
from plyground_server.launch.ray.connection import token_files
from plyground_server.launch.trust import Trust, require_sandbox, temporary_key
from plyground_server.settings import Capacity

NO_FILES = take_snapshot({}, b"").archive


@dataclass(frozen=True)
class Confinement:
    """How one agent's code is run. The fields are stored with its `Program`."""

    image: str = ""
    is_unaided: bool = False
    masked: tuple[str, ...] = ()
    is_sandboxed: bool = False
    is_submission: bool = False
    variables: dict[str, str] = field(default_factory=dict)
    passed_names: tuple[str, ...] = ()

    @classmethod
    def of_program(cls, program: Program) -> Self:
        return cls(**{field.name: getattr(program, field.name) for field in fields(cls)})

    @classmethod
    def of_settings(cls, settings: SandboxSettings) -> Self:
        """The confinement of a reference, or of an agent that is neither isolated nor unaided."""
        return cls(
            is_sandboxed=bool(settings.sandbox),
            variables=settings.variables,
            passed_names=settings.passed_names,
        )

    def for_submissions(self, settings: SandboxSettings) -> Self:
        """Unlike a named agent, a submission is in the sandbox by default."""
        is_sandboxed = not self.image and settings.sandbox is not False
        return replace(self, is_sandboxed=is_sandboxed, is_submission=True)

    def given_variables(self) -> dict[str, str]:
        """The variables that --env gives the agent, with their values as they are now."""
        return {name: os.environ[name] for name in self.passed_names} | self.variables

    def apply(self, label: str, program: Program) -> tuple[str, Program]:
        """The same code may play differently when confined, so its version gets another label."""
        if self.is_unaided:
            label += "+unaided"
        if self.image:
            label += f"+in-{self.image.removeprefix('sha256:')[:8]}"
        if self.is_sandboxed:
            label += "+sandbox"
            program = replace(program, folder="", origin="")
        return label + self._label_of_variables(), replace(program, **vars(self))

    def apply_to_image(self, image: str, arguments: tuple[str, ...] = ()) -> tuple[str, Program]:
        """The label and the program of an image's own command, from the image's id."""
        label = image.removeprefix("sha256:")[:10] + self._label_of_variables()
        program = Program(
            (), NO_FILES, image=image, variables=self.variables, passed_names=self.passed_names
        )
        if not arguments:
            return label, program
        digest = hashlib.sha256(json.dumps(arguments).encode()).hexdigest()
        return f"{label}+with-{digest[:8]}", replace(program, command=(ENTRY_POINT, *arguments))

    def _label_of_variables(self) -> str:
        """Covers the names of all variables, but only the values that were given."""
        given = dict.fromkeys(self.passed_names) | self.variables
        digest = hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()
        return f"+env-{digest[:8]}" if given else ""


UNCONFINED = Confinement()


async def confinement_for_agents(
    host: Host, settings: IsolationSettings, game: Game[Any]
) -> Confinement:
    """Tries any image first, so that a fault in the image is blamed on no agent."""
    confinement = replace(Confinement.of_settings(settings), is_unaided=settings.unaided)
    if not settings.is_isolated:
        return confinement
    name = settings.image or OUR_IMAGE
    image = await image_id(name)
    command = ("{python}", "-m", "plyground_server.launch.probe", game.spec)
    launch = Launch(Program(command, NO_FILES, image=image), rules=rules_files(game))
    async with host.machines.run(launch) as probe:
        exit = await probe.wait()
        output = probe.output.take().strip()
    if exit.status:
        raise Refusal(f"The image {name} cannot run agents for {game}: {output[-500:]}")
    digest, _, sdk_folder = output.rpartition("\n")[2].partition(" ")
    if digest != code_digest():
        raise Refusal(f"The image {name} holds another version of Plyground. Build it again.")
    masked = tuple(f"{sdk_folder}/{package}" for package in WITHHELD if settings.unaided)
    return replace(confinement, image=image, masked=masked, is_sandboxed=False)


def trust_for(settings: SandboxSettings) -> Trust:
    """How a referee treats stored code, and which folders it hides from the sandbox."""
    private = [Path.cwd(), config_folder(), tempfile.gettempdir(), *token_files()]
    return Trust(_signing_key, settings.sandbox, settings.passed_names, list(map(str, private)))


def trust_for_stored_code(settings: SandboxSettings) -> Trust:
    if settings.variables:
        raise Refusal("A variable's value is part of a version, so here --env takes only a NAME.")
    return trust_for(settings)


@cache
def _signing_key() -> str:
    try:
        return keep_secret(config_folder() / "signing-key")
    except OSError:  # With no key to keep, stored code will later count as another user's.
        return temporary_key()


def check_sandbox(settings: IsolationSettings, capacity: Capacity, has_submissions: bool) -> None:
    """Refuse if the sandbox is needed and unavailable. On Ray, each node checks for itself."""
    is_default = settings.sandbox is None and has_submissions and not settings.is_isolated
    if (settings.sandbox or is_default) and not capacity.ray:
        require_sandbox()


def check_confinable(spec: AgentSpec, settings: IsolationSettings) -> None:
    if settings.is_isolated and isinstance(spec, CommandSpec) and not spec.is_folder:
        raise Refusal(f"To isolate {spec.name}, make it a folder with an agent.toml.")
    if settings.unaided and isinstance(spec, ImageSpec):
        raise Refusal(f"Nothing can be withheld from {spec.name}, which is an image of its own.")
    if (settings.is_isolated or settings.unaided) and isinstance(spec, StoredSpec):
        raise Refusal(f"{spec.name}@{spec.label} runs as it was stored. Enter its files.")
