"""Prepares an agent to play from this process, for `agent` and `play`."""

import contextlib
import os
from collections.abc import Callable
from typing import Any

from plyground_agents import Agent
from plyground_agents.adapters.bridges import bridge_to
from plyground_agents.failures import describe_failure
from plyground_agents.spec.kinds import BuiltInSpec, CommandSpec, LocalSpec
from plyground_app.hosting.settings import SandboxSettings
from plyground_games import Game, SpecError
from plyground_games.catalogue import share_rules


def starts_processes(spec: LocalSpec, options: SandboxSettings) -> bool:
    """Whether the agent runs in child processes, which only an orderly exit ends."""
    return isinstance(spec, CommandSpec) or bool(options.sandbox)


def agent_maker(
    spec: LocalSpec, options: SandboxSettings, game: Game[Any] | None = None
) -> contextlib.AbstractContextManager[Callable[[], Agent]]:
    """Load an agent. The context gives a function that makes an instance for each match.

    A folder's agent or a program runs in its own folder, so this may change the working directory.
    """
    if options.env and not options.sandbox:
        raise SpecError("--env needs --sandbox here. Without it, the agent gets all variables.")
    if options.sandbox and not isinstance(spec, BuiltInSpec):
        from plyground_app.playing.sandboxing import sandboxed

        return sandboxed(spec, options, game)
    share_rules(game)
    return contextlib.nullcontext(_load(spec))


def _load(spec: LocalSpec) -> Callable[[], Agent]:
    if isinstance(spec, CommandSpec):
        os.chdir(spec.folder)
        return bridge_to(spec.kind, spec.words, spec.options, knows_seats=spec.max_seats > 2)
    try:
        return spec.load()
    except (Exception, SystemExit) as error:
        raise SpecError(f"{spec.name} cannot be loaded.\n{describe_failure(error)}") from None
