"""The process that a referee starts for an agent. Its environment says how to run the agent.

python -m plyground_agents built-in KIND[:OPTIONS]
python -m plyground_agents python FILE
python -m plyground_agents stdio COMMAND…
python -m plyground_agents uci OPTIONS COMMAND…
python -m plyground_agents cmd COMMAND…        (only for a sandbox)
"""

import contextlib
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from plyground.v1 import agents_pb2 as pb
from plyground_agents.agent import Agent
from plyground_agents.asking import rules_of
from plyground_agents.link import Link
from plyground_agents.player import Player
from plyground_agents.runner import code
from plyground_agents.seeding import seed_generators
from plyground_agents.wire import Address
from plyground_sandbox import policy as policies
from plyground_sandbox.policy import Policy, SandboxUnavailable

_SIGNALLED = 128  # A shell adds this to the number of the signal that ended a process.


def main(*words: str) -> None:
    address, token = Address(os.environ["PLYGROUND_SERVER"]), os.environ["PLYGROUND_TOKEN"]
    link = Link(address, token, pb.Hello(), reconnects=False)
    game = os.environ.pop(policies.GAME_VARIABLE, "")
    policy = _policy(game)
    folder = os.environ.pop(policies.AFRESH_VARIABLE, "")
    if policy or (folder and sys.platform == "linux"):
        del os.environ["PLYGROUND_TOKEN"]
        if policy and words[0] == "cmd":
            from plyground_agents.runner.relay import run_program

            _exit_as(run_program(words[1:], policy, address, token))
        _play_in_forks(link, words, game, Path(policy.folder if policy else folder), policy)
        return
    with code.loaded(words, game) as make_agent:
        if folder:  # Forking is not safe here, so this process plays one match.
            _play_afresh(link, make_agent, can_play_again=lambda: False)
        else:
            link.play(Player(make_agent, seed_generators))


def _policy(game: str) -> Policy | None:
    if text := os.environ.pop(policies.POLICY_VARIABLE, ""):
        from plyground_agents.runner.policies import for_agent

        return for_agent(Policy.from_json(text), game)
    return None


def _play_in_forks(
    link: Link, words: Sequence[str], game: str, folder: Path, policy: Policy | None
) -> None:
    from plyground_agents.runner.bridge import ForkingBridge
    from plyground_agents.runner.template import Template

    bridge = ForkingBridge(lambda: Template(words, game, folder, policy, on_death=_exit_as))
    with contextlib.closing(bridge):
        bridge.idle.append(bridge.make_template())
        if game:
            rules_of(game)
        _play_afresh(link, bridge, can_play_again=lambda: bool(bridge.idle))


def _play_afresh(
    link: Link, make_agent: Callable[[], Agent], can_play_again: Callable[[], bool]
) -> None:
    """After each match, tells the referee that it is done, or else exits."""

    def after_match(match_id: int) -> pb.AgentEvent:
        if not can_play_again():
            sys.exit()
        return pb.AgentEvent(done=pb.Done(match_id=match_id))

    link.play(Player(make_agent, seed_generators, after_match))


def _exit_as(status: int) -> NoReturn:
    """Ends this process as the agent's own ended, which is how the referee learns of that."""
    if status < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(OSError):
            os.kill(os.getpid(), -status)
    os._exit(_SIGNALLED - status if status < 0 else status)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except SandboxUnavailable as error:
        Path(policies.FAULT_FILE).write_text(f"There is no sandbox here: {error}", encoding="utf-8")
        sys.exit(1)
