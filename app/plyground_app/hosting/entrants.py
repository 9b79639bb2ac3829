"""Turns the agents that a user named into versions that a referee can schedule."""

import asyncio
import contextlib
import json
import random
import sys
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy.orm import Session

from plyground_agents.adapters.uci_options import read_options, setoption_commands
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.builtin.searches import GreedyAgent, SearchAgent
from plyground_agents.engine.availability import require_numba
from plyground_agents.search.tree import NO_EVALUATION, has_evaluation
from plyground_agents.seating import KNOWS_SEATS
from plyground_agents.spec.kinds import (
    AgentSpec,
    BuiltInSpec,
    CommandSpec,
    ImageSpec,
    LocalSpec,
    PythonSpec,
    RemoteSpec,
    StoredSpec,
)
from plyground_app.compiling import showing_compilation
from plyground_app.events import notify
from plyground_app.hosting.confinement import UNCONFINED, Confinement
from plyground_common.errors import Refusal
from plyground_games import SpecError, load_game
from plyground_sandbox.environment import inherited
from plyground_server.host import Host
from plyground_server.identity import (
    LOCAL_PREFIX,
    SDK_COMMAND,
    LaunchableCode,
    Program,
    Version,
    normalized_name,
)
from plyground_server.launch.docker import image_id
from plyground_server.store import agents


async def store_versions(
    host: Host, specs: Sequence[AgentSpec], confinement: Confinement
) -> list[Version]:
    """Store the code of the agents that are launched, and wait for the remote ones to connect."""
    found: dict[int, Version] = {}
    places = list(enumerate(specs))
    if confinement.is_submission:  # Versions numbered in students' order would undo pseudonyms.
        random.SystemRandom().shuffle(places)
    for place, spec in places:
        if isinstance(spec, StoredSpec):
            found[place] = await host.referee.store.write(_stored_version, spec)
        elif not isinstance(spec, RemoteSpec):
            if isinstance(spec, CommandSpec) and spec.kind == "uci":
                await asyncio.to_thread(_check_engine_options, spec, confinement)
            found[place] = await install(host, spec, confinement)
    remote = await _wait_for_remote(host, [s.name for s in specs if isinstance(s, RemoteSpec)])
    return [found.get(place) or remote[spec.name] for place, spec in enumerate(specs)]


async def _wait_for_remote(host: Host, names: Sequence[str]) -> dict[str, Version]:
    announced: list[str] = []
    while True:
        versions = host.referee.sessions.remote_versions()
        connected = {version.agent: version for version in reversed(versions)}
        missing = [name for name in names if name not in connected]
        host.referee.awaited_agents = missing
        if not missing:
            return connected
        if missing != announced:
            notify(f"Waiting for {', '.join(missing)} to connect to {host.server.endpoint}.")
            announced = missing
        await asyncio.sleep(0.1)


async def prepare(host: Host, specs: Sequence[AgentSpec], game: str) -> None:
    """Do what must be done once for a tournament, before its agents are entered."""
    rules = load_game(game)
    host.referee.awaited_games = [rules]
    built_in = [spec.agent for spec in specs if isinstance(spec, BuiltInSpec)]
    has_search = any(isinstance(agent, SearchAgent | GreedyAgent) for agent in built_in)
    if has_search and not has_evaluation(rules):
        notify(NO_EVALUATION)
    if any(isinstance(agent, EngineAgent) for agent in built_in):
        await _compile_engine(game)


async def _compile_engine(game: str) -> None:
    """Fill the engine's cache, so that compiling counts against no agent's start-up time."""
    command = (sys.executable, "-P", "-m", "plyground_agents.engine", game)
    compiling = await asyncio.create_subprocess_exec(
        *command, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.DEVNULL
    )
    assert compiling.stdout
    try:
        with showing_compilation(load_game(game)) as advance:
            async for line in compiling.stdout:
                with contextlib.suppress(ValueError):  # A library of the rules' may print too.
                    advance(int(line))
            await compiling.wait()
    finally:
        with contextlib.suppress(ProcessLookupError):
            compiling.kill()
    if compiling.returncode:  # Otherwise a broken Numba would have the engine forfeit each match.
        await asyncio.to_thread(require_numba)


async def install(
    host: Host, spec: LocalSpec | ImageSpec, confinement: Confinement = UNCONFINED
) -> Version:
    """Store an agent's code, or its image's id, as a version that the referee can launch."""
    code = await signed_code(host, spec, confinement)
    return await host.referee.store.write(agents.add_program, spec.name, *code)


async def signed_code(
    host: Host, spec: LocalSpec | ImageSpec, confinement: Confinement = UNCONFINED
) -> LaunchableCode:
    if isinstance(spec, ImageSpec):
        label, program = confinement.apply_to_image(await image_id(spec.image), spec.arguments)
        if spec.max_seats > 2:
            label += f"+seats{spec.max_seats}"
    else:
        label, program = await asyncio.to_thread(program_of, spec, confinement)
    program = await asyncio.to_thread(host.referee.programs.trust.signed, program)
    return LaunchableCode(LOCAL_PREFIX + label, program, spec.has_fixed_budget, spec.max_seats)


def program_of(spec: LocalSpec, confinement: Confinement) -> tuple[str, Program]:
    """The label of an agent's version, and the program that starts the agent."""
    label, archive = spec.snapshot()
    program = _program(spec, archive)
    if isinstance(spec, BuiltInSpec):
        return label, program
    if isinstance(spec, PythonSpec) and spec.adapter:
        label += spec.adapter.label
    installed = Path(spec.words[0]).name if isinstance(spec, CommandSpec) else ""
    outside = [path for path in program.pinned if Path(path).name != installed]
    if confinement.is_sandboxed and outside:
        raise Refusal(
            f"{spec.name} uses {outside[0]}, which the sandbox does not allow. Put its files in "
            "a folder with an agent.toml, and enter that."
        )
    return confinement.apply(label, program)


def _check_engine_options(spec: CommandSpec, confinement: Confinement) -> None:
    """Starts a UCI engine to ask for its options, if it would run here unconfined anyway."""
    from plyground_agents.adapters.uci import ask_for_options

    settings = read_options(spec.options).settings
    if not settings or spec.is_folder or confinement.is_sandboxed or confinement.image:
        return
    variables = inherited() | confinement.given_variables()
    declared = ask_for_options(spec.words, spec.folder, variables)
    try:
        if declared is not None:
            setoption_commands(settings, declared)
    except SpecError as error:
        raise Refusal(f"{spec.name}: {error}") from None


def _stored_version(session: Session, spec: StoredSpec) -> Version:
    version = agents.find_version(session, normalized_name(spec.agent), spec.label)
    program = agents.load_program(session, version)
    if spec.name == version.agent:
        return version
    return agents.add_program(
        session, spec.name, version.label, program, version.has_fixed_budget, version.max_seats
    )


def _program(spec: LocalSpec, archive: bytes) -> Program:
    match spec:
        case BuiltInSpec():
            return Program((*SDK_COMMAND, "built-in", spec.text, str(spec.revision)), archive)
        case PythonSpec():
            arguments = spec.arguments
            if spec.options:
                arguments = (*(*arguments, "")[:2], json.dumps(spec.options))
            return Program((*SDK_COMMAND, "python", *arguments), archive)
        case CommandSpec():
            words, origin = list(spec.words), ""
            if spec.own_word is not None:
                ((name, path),) = spec.files.items()
                words[spec.own_word], origin = f"{{snapshot}}/{name}", str(path.parent)
            if spec.kind == "stdio" and spec.max_seats > 2:
                words.insert(0, KNOWS_SEATS)
            if spec.kind == "uci":
                words.insert(0, spec.options)
            command = tuple(words) if spec.kind == "cmd" else (*SDK_COMMAND, spec.kind, *words)
            folder = "" if spec.is_folder else str(spec.folder)
            return Program(command, archive, folder, origin, pinned=spec.pinned)
