"""Connects any kind of agent to a referee that is running elsewhere."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import typer

from plyground_agents import connect
from plyground_agents.spec.kinds import CommandSpec, LocalSpec
from plyground_agents.transport.registering import register
from plyground_agents.transport.wire import Address
from plyground_app.display import show_logs
from plyground_app.events import notify
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.playing.agent_makers import agent_maker
from plyground_games import SpecError


class Ticket(NamedTuple):
    address: Address
    join_code: str
    new_token: str


def join(
    spec: LocalSpec, ticket: Ticket, games: Sequence[str], slots: int, sandbox: SandboxSettings
) -> None:
    show_logs(everything=True)
    address = ticket.address
    if address.tls_ca:  # A folder agent runs in its folder.
        address = replace(address, tls_ca=Path(address.tls_ca).absolute())
    version = spec.snapshot().label
    if (
        isinstance(spec, CommandSpec)
        and spec.kind == "cmd"
        and not (sandbox.sandbox or sandbox.env)
    ):
        if games or slots > 1:
            raise SpecError("A cmd: program says its own games and slots, in its Hello.")
        token = register(address, spec.name, ticket.join_code, ticket.new_token)
        notify(f"Registered {spec.name}. Starting its program, which must connect over gRPC.")
        raise typer.Exit(_run_program(spec, address, token, version))
    with agent_maker(spec, sandbox) as make_agent:
        connect(
            make_agent,
            name=spec.name,
            server=address.server,
            version=version,
            join_code=ticket.join_code,
            token=ticket.new_token,
            games=games or getattr(make_agent, "games", ()) or getattr(spec, "games", ()),
            slots=slots,
            tls=address.tls,
            tls_ca=address.tls_ca,
            plaintext=address.plaintext,
        )


def _run_program(spec: CommandSpec, address: Address, token: str, version: str) -> int:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PLYGROUND_")} | {
        "PLYGROUND_SERVER": "{}:{}".format(*address.host_and_port),
        "PLYGROUND_TOKEN": token,
        "PLYGROUND_VERSION": version,
        "PLYGROUND_TLS": "1" if address.uses_tls else "",
        "PLYGROUND_TLS_CA": str(address.tls_ca or ""),
        "PLYGROUND_PLAINTEXT": "1" if address.allows_plaintext else "",
    }
    os.chdir(spec.folder)
    if os.name == "posix":  # In our place, so that a signal to us is a signal to it.
        os.execvpe(spec.words[0], spec.words, environment)
    return int(bool(subprocess.call(spec.words, env=environment)))
