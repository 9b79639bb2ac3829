"""How much of the clock a search may spend on one move."""

from plyground_agents.agent import Turn

# The time that a search leaves on the clock, to allow for the network and a busy machine.
_RESERVE_SECONDS = 0.05
_RESERVE_SHARE = 0.1
# On a match clock, a search spends as if it always had this many moves to go.
_MOVES_TO_GO = 20


def thinking_time(turn: Turn) -> float:
    left = turn.time_left
    usable = left - min(left / 2, _RESERVE_SECONDS + _RESERVE_SHARE * left)
    if turn.cpu_time_left is not None:
        usable = min(usable, turn.cpu_time_left / _MOVES_TO_GO)
    if turn.match_time_left is None:
        return usable
    return min(usable, turn.match_time_left / _MOVES_TO_GO + turn.increment / 2)


def has_only_match_clock(turn: Turn) -> bool:
    """Whether the match clock is the only limit, so that an engine may manage its own time."""
    clock = turn.match_time_left
    return clock is not None and turn.time_left >= clock - 0.05 and turn.cpu_time_left is None
