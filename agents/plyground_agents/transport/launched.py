"""Plays for the referee that started this process."""

import sys
from collections.abc import Callable

from plyground.v1 import agents_pb2 as pb
from plyground_agents.agent import Agent
from plyground_agents.seeding import seed_generators
from plyground_agents.transport.link import Link
from plyground_agents.transport.player import Player
from plyground_agents.transport.wire import Address
from plyground_games.match_rules import Wants


def play(
    referee: Address,
    token: str,
    make_agent: Callable[[], Agent],
    can_play_again: Callable[[], bool] | None,
    wants: Wants,
) -> None:
    """Play until the referee ends the stream.

    Give `can_play_again` if each match has its own process. The runner exits when it returns False.
    """

    def after_match(match_id: int) -> pb.AgentEvent | None:
        if can_play_again is None:
            return None
        if not can_play_again():
            sys.exit()
        return pb.AgentEvent(done=pb.Done(match_id=match_id))

    player = Player(make_agent, seed_generators, after_match)
    hello = pb.Hello(declines_view=not wants.view, declines_state=not wants.state)
    Link(referee, token, hello).play(player)
