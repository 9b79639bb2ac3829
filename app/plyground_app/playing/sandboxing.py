"""Runs an agent in the sandbox without a local referee, for `agent` and `play`."""

import contextlib
import contextvars
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from plyground_agents import Agent
from plyground_agents.runner.bridge import ForkingBridge
from plyground_agents.runner.policies import for_agent
from plyground_agents.runner.template import Template
from plyground_agents.spec.kinds import LocalSpec
from plyground_app.events import notify
from plyground_app.hosting.confinement import Confinement, trust_for
from plyground_app.hosting.entrants import program_of
from plyground_app.hosting.settings import SandboxSettings
from plyground_games import Game, SpecError
from plyground_games.kept_rules import RULES_VARIABLE, data_folder, rules_folder
from plyground_sandbox import folders
from plyground_sandbox.policy import Policy
from plyground_server.identity import SDK_COMMAND
from plyground_server.launch.machine import Launch
from plyground_server.launch.trust import require_sandbox
from plyground_server.launch.workspace import Workspace

_LONGEST_LINE = 4096


@contextlib.contextmanager
def sandboxed(
    spec: LocalSpec, options: SandboxSettings, game: Game[Any] | None = None
) -> Iterator[Callable[[], Agent]]:
    """Yield a function that makes a sandboxed agent for each match."""
    require_sandbox()
    _, program = program_of(spec, Confinement.of_settings(options))
    if program.kind == "cmd":
        raise SpecError("Only a referee can sandbox a cmd: program. Enter it with run or serve.")
    launch = Launch(program, passed={name: os.environ[name] for name in program.passed_names})
    variables = launch.agent_variables() | {RULES_VARIABLE: str(data_folder())}
    scratch = Path(tempfile.mkdtemp(prefix="plyground-"))
    game_spec = game.spec if game else ""
    templates: dict[Template, Path] = {}

    def make_template() -> Template:
        for closed in [template for template in templates if template.is_closed]:
            folders.remove(templates.pop(closed))
        workspace = Workspace(launch, scratch / os.urandom(4).hex())
        readable, private = [str(rules_folder())], trust_for(options).private
        policy = Policy(
            str(workspace.bundle), workspace.allowance, readable, private, variables=variables
        )
        words = workspace.command()[len(SDK_COMMAND) :]
        policy = for_agent(policy, game_spec)
        template = Template(words, game_spec, workspace.bundle, policy, output)
        templates[template] = workspace.root
        template.wait_until_loaded()
        return template

    try:
        with _shown_output() as output:
            yield ForkingBridge(make_template)
    finally:
        for template in templates:
            template.close()
        folders.remove(scratch)


@contextlib.contextmanager
def _shown_output() -> Iterator[int]:
    """Yield a pipe whose lines become notices. Given the terminal, an agent could read keys."""

    def show() -> None:
        with open(reader, errors="backslashreplace") as lines:  # noqa: PTH123
            while line := lines.readline(_LONGEST_LINE):
                notify(line.rstrip("\n"))

    reader, writer = os.pipe()
    # The thread needs this context, which holds the listener for events.
    threading.Thread(target=contextvars.copy_context().run, args=[show], daemon=True).start()
    try:
        yield writer
    finally:
        os.close(writer)
