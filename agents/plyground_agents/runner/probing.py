"""The runner of an agent whose search is checked. It passes each probe to a new process.

The runner connects when the agent is loaded, and sends its token. Each answer then has an
`observation` or a `failure`, and `can_go_on` if the runner can take another probe.
"""

import contextlib
import socket
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from plyground_agents.asking import rules_of
from plyground_agents.runner import code
from plyground_agents.runner.channel import LONGEST_OBSERVATION, Channel
from plyground_agents.runner.template import Template
from plyground_agents.runner.worker import Worker
from plyground_agents.transport.wire import Address
from plyground_sandbox.policy import Policy


def answer_probes(
    checker: Address,
    token: str,
    words: Sequence[str],
    game: str,
    folder: Path,
    policy: Policy | None,
    on_death: Callable[[int], None],
) -> None:
    if sys.platform != "linux":  # Forking is safe only on Linux, so this process takes one probe.
        with code.loaded(words, game) as make_agent:
            Worker(make_agent).serve(_connect(checker, token))
        return
    if game:
        rules_of(game)
    with contextlib.closing(Template(words, game, folder, policy, on_death=on_death)) as template:
        template.wait_until_loaded(may_repeat_draws=True)
        requests = _connect(checker, token)
        while request := requests.receive():
            requests.send(_answer(template, request))


def _connect(checker: Address, token: str) -> Channel:
    connection = socket.create_connection(checker.host_and_port)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    connection.sendall(f"{token}\n".encode())
    return Channel(connection)


def _answer(template: Template, request: dict[str, Any]) -> dict[str, Any]:
    worker = template.begin_match()
    template.resume()
    worker.send(request)
    answer = worker.receive(LONGEST_OBSERVATION)
    if answer is None:
        return {"failure": template.explain_missing_answer()}
    return answer | {"can_go_on": template.end_match()}
