"""The process that a referee starts for an agent. Its environment says how to run the agent.

python -m plyground_agents built-in KIND[:OPTIONS] REVISION
python -m plyground_agents python FILE [ADAPTER [OPTIONS_AS_JSON]]
python -m plyground_agents stdio [--seats] COMMAND…
python -m plyground_agents uci OPTIONS COMMAND…
python -m plyground_agents gtp COMMAND…
python -m plyground_agents cmd COMMAND…        (only in a sandbox)
python -m plyground_agents watch WORDS…        (answers probes of the agent that the words name)
"""

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from plyground_agents.asking import rules_of
from plyground_agents.runner import code
from plyground_agents.transport.wire import Address
from plyground_games.match_rules import Wants
from plyground_sandbox.policy import (
    FAULT_FILE,
    GAME_VARIABLE,
    POLICY_VARIABLE,
    RESTORED_FOLDER_VARIABLE,
    Policy,
    SandboxUnavailable,
)

_SIGNAL_EXIT_BASE = 128  # A shell adds this to the number of the signal that ended a process.


def main(*words: str) -> None:
    referee = Address(os.environ["PLYGROUND_SERVER"])
    token = os.environ.pop("PLYGROUND_TOKEN")  # Removed, so that child processes do not inherit it.
    game = os.environ.pop(GAME_VARIABLE, "")
    folder = os.environ.pop(RESTORED_FOLDER_VARIABLE, "")  # Set if each match needs a new process.
    policy = _policy(game)
    if words[0] == "watch":
        from plyground_agents.runner.probing import answer_probes

        answer_probes(referee, token, words[1:], game, Path(folder), policy, on_death=_exit_as)
    elif policy and words[0] == "cmd":
        from plyground_agents.transport.relay import run_program

        _exit_as(run_program(words[1:], policy, referee, token))
    elif policy or (folder and sys.platform == "linux"):
        _play_in_forks(referee, token, words, game, policy.folder if policy else folder, policy)
    else:
        from plyground_agents.transport.launched import play

        with code.loaded(words, game) as make_agent:
            # Forking is safe only on Linux. Elsewhere, this process exits after one match.
            can_play_again = (lambda: False) if folder else None
            play(referee, token, make_agent, can_play_again, _wants_of(words, game))


def _wants_of(words: Sequence[str], game: str) -> Wants:
    """No built-in agent reads the view, and `random` reads no state.

    With a user's own rules they ask for both, so that a trial with them shows any fault in either.
    """
    rules = rules_of(game) if game and words[0] == "built-in" else None
    if not rules or rules.rules_hash:
        return Wants()
    return Wants(view=False, state=words[1] != "random")


def _policy(game: str) -> Policy | None:
    if text := os.environ.pop(POLICY_VARIABLE, ""):
        from plyground_agents.runner.policies import for_agent

        return for_agent(Policy.from_json(text), game)
    return None


def _play_in_forks(
    referee: Address,
    token: str,
    words: Sequence[str],
    game: str,
    folder: str,
    policy: Policy | None,
) -> None:
    from plyground_agents.runner.bridge import ForkingBridge
    from plyground_agents.runner.template import Template

    if game:
        rules_of(game)
    template = Template(words, game, Path(folder), policy, on_death=_exit_as)
    from plyground_agents.transport import launched  # Import gRPC only after the fork.

    with contextlib.closing(template):
        template.wait_until_loaded()
        bridge = ForkingBridge(lambda: template)
        launched.play(referee, token, bridge, lambda: not template.is_closed, Wants())


def _exit_as(status: int) -> NoReturn:
    """Exit with the status or signal of the agent's process, so that the referee sees it."""
    if status < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(OSError):
            os.kill(os.getpid(), -status)
    os._exit(_SIGNAL_EXIT_BASE - status if status < 0 else status)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (SandboxUnavailable, code.OtherRevision) as error:
        # This file makes the referee void the match. Any other exit would forfeit it.
        Path(FAULT_FILE).write_text(str(error), encoding="utf-8")
        sys.exit(1)
