"""The process that a referee starts for an agent.

python -m plyground_agents built-in KIND[:OPTIONS]
python -m plyground_agents python FILE
python -m plyground_agents stdio COMMAND…
python -m plyground_agents uci OPTIONS COMMAND…
"""

import gc
import os
import random
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import TracebackType

from plyground.v1.agents_pb2 import Hello
from plyground_agents.agent import Agent
from plyground_agents.bridges import bridge_to
from plyground_agents.link import Link
from plyground_agents.loading import load_agent_class
from plyground_agents.player import Player
from plyground_agents.wire import Address


def main(how: str, *words: str) -> None:
    address, token = Address(os.environ["PLYGROUND_SERVER"]), os.environ["PLYGROUND_TOKEN"]
    sys.argv = list(words[:1])  # As if the user's file had been run by itself.
    # With the shared generator seeded, at import and at each match, any code can be rerun.
    random.seed(0)
    gc.freeze()  # The collector would go through the SDK on the agent's clock, and again at exit.
    bridge = None
    if how in ("stdio", "uci"):
        bridge = bridge_to(how, words[1:], words[0]) if how == "uci" else bridge_to(how, words)
    player = Player(bridge or _load(how, words), random.seed)
    Link(address, token, Hello(), reconnects=False).play(player)
    if bridge:
        bridge.close()


def _load(how: str, words: tuple[str, ...]) -> Callable[[], Agent]:
    if how == "built-in":
        from plyground_agents.builtin import built_in  # It may be withheld.

        return partial(replace, built_in(words[0]))
    try:
        return load_agent_class(Path(words[0]))
    except (Exception, SystemExit) as error:
        return partial(_fail, error, error.__traceback__)


def _fail(error: BaseException, frames: TracebackType | None) -> Agent:
    """Code that cannot be loaded loses each match with the reason why."""
    raise error.with_traceback(frames)


if __name__ == "__main__":
    main(*sys.argv[1:])
