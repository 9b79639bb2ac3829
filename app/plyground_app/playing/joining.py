"""Connects any kind of agent to a referee that is running elsewhere."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from plyground_agents import connect
from plyground_agents.spec.kinds import CommandSpec, LocalSpec
from plyground_agents.transport.registering import register
from plyground_agents.transport.wire import Address
from plyground_app.entering.signing_in import token_to_play_with
from plyground_app.events import notify
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.inputs.game_files import open_game
from plyground_app.playing.agent_makers import agent_maker
from plyground_app.playing.join_settings import JoinSettings
from plyground_app.submissions.named import read_agent
from plyground_common.errors import SpecError
from plyground_sandbox.environment import bypassing_proxies


class GrpcProgram(NamedTuple):
    """A `cmd:` program that is registered, and will connect by itself once it is started."""

    words: tuple[str, ...]
    folder: Path
    environment: dict[str, str]


def local_agent(text: str) -> LocalSpec:
    spec = read_agent(text)
    if not isinstance(spec, LocalSpec):
        raise SpecError(f"{text} works only in `run` and `serve`. Name code or a built-in agent.")
    return spec


def join(spec: LocalSpec, settings: JoinSettings, sandbox: SandboxSettings) -> GrpcProgram | None:
    """Register an agent and play until interrupted. Return a `cmd:` program without starting it."""
    code = settings.read_join_code()
    rules = list(map(open_game, settings.games))
    games = [game.name for game in rules]
    address, version = settings.address, spec.snapshot().label
    if address.tls_ca:  # The working directory changes if the agent is a folder.
        address = replace(address, tls_ca=Path(address.tls_ca).absolute())
    is_confined = sandbox.sandbox or sandbox.env
    if isinstance(spec, CommandSpec) and spec.kind == "cmd" and not is_confined:
        if games or settings.slots > 1:
            raise SpecError("Leave out --game and --slots: a cmd: program sets them in its Hello.")
        if spec.max_seats > 2:
            notify("A cmd: program that connects by itself must give max_seats in its Hello too.")
        held = token_to_play_with(address, spec.name, settings.token, was_named=spec.was_named)
        token = register(address, spec.name, code, held)
        notify(f"Registered {spec.name}. Starting its program, which must connect over gRPC.")
        return GrpcProgram(spec.words, spec.folder, _environment(address, token, version))
    with agent_maker(spec, sandbox, rules[0] if len(rules) == 1 else None) as make_agent:
        connect(
            make_agent,
            name=spec.name,
            server=address.server,
            version=version,
            join_code=code,
            token=token_to_play_with(address, spec.name, settings.token, was_named=spec.was_named),
            games=games or getattr(make_agent, "games", ()) or getattr(spec, "games", ()),
            max_seats=getattr(make_agent, "max_seats", spec.max_seats),
            slots=settings.slots,
            tls=address.tls,
            tls_ca=address.tls_ca,
            plaintext=address.plaintext,
        )
    return None


def _environment(address: Address, token: str, version: str) -> dict[str, str]:
    """The program is to take the route by which it was registered: through a proxy, or direct."""
    server = "{}:{}".format(*address.host_and_port)
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("PLYGROUND_")}
    if proxy := address.proxy:
        inherited["grpc_proxy"] = proxy.url
    else:
        inherited = bypassing_proxies(server, inherited)
    return inherited | {
        "PLYGROUND_SERVER": server,
        "PLYGROUND_TOKEN": token,
        "PLYGROUND_VERSION": version,
        "PLYGROUND_TLS": "1" if address.uses_tls else "",
        "PLYGROUND_TLS_CA": str(address.tls_ca or ""),
        "PLYGROUND_PLAINTEXT": "1" if address.allows_plaintext else "",
    }
